"""Make a PDF page of a carrier's picture. PDF can hold a PNG's compressed pixels, so most are copied as they are."""

import io
import struct
import zlib
from collections import defaultdict
from typing import NamedTuple

import pypdfium2
from PIL import Image

from labels.documents.carrier_files import decode_image, to_grayscale
from labels.documents.label_detection import rotation_to_upright
from labels.documents.localization import gettext as _
from labels.documents.normalize import has_label_shape, normalize_image
from labels.documents.page import PAGE_POINTS
from labels.documents.pdf_writer import PdfWriter

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_GRAY, _RGB, _PALETTE = 0, 2, 3  # PNG's color types that have no alpha channel.


class _Pixels(NamedTuple):
    size: tuple[int, int]
    encoding: bytes  # Entries of a PDF image's dictionary.
    compressed: bytes


def picture_pdf(content: bytes) -> bytes:
    """One 4x6 page with the label upright."""
    gray = to_grayscale(decode_image(content))
    if not has_label_shape(gray.size):
        return _page_pdf(_compress(normalize_image(gray)), 0)
    return _page_pdf(_png_pixels(content) or _compress(gray), rotation_to_upright(gray))


def _page_pdf(pixels: _Pixels, rotation: int) -> bytes:
    centered = pypdfium2.PdfMatrix().translate(-0.5, -0.5)
    matrix = centered.rotate(rotation).translate(0.5, 0.5).scale(*PAGE_POINTS)
    file = io.BytesIO()
    writer = PdfWriter(file)
    image = writer.add_image(pixels.size, pixels.encoding, pixels.compressed)
    writer.finish([writer.add_sheet(PAGE_POINTS, [(image, matrix.get())])], _("Labels"))
    return file.getvalue()


def _compress(gray: Image.Image) -> _Pixels:
    return _Pixels(gray.size, b"/ColorSpace/DeviceGray/BitsPerComponent 8", zlib.compress(gray.tobytes(), 3))


def _png_pixels(content: bytes) -> _Pixels | None:
    """None unless it is an undamaged PNG that is opaque and not interlaced."""
    chunks = _png_chunks(content)
    if not chunks.keys() >= {b"IHDR", b"IDAT", b"IEND"} or b"tRNS" in chunks:
        return None
    width, height, bits, color_type, is_interlaced = struct.unpack_from(">IIBBxxB", chunks[b"IHDR"])
    palette = chunks.get(b"PLTE", b"")
    color_spaces = {
        _GRAY: b"/DeviceGray",
        _RGB: b"/DeviceRGB",
        _PALETTE: b"[/Indexed/DeviceRGB %d<%s>]" % (len(palette) // 3 - 1, palette.hex().encode()),
    }
    if is_interlaced or bits > 8 or color_type not in color_spaces:
        return None
    depth, colors = b"/BitsPerComponent %d" % bits, 3 if color_type == _RGB else 1
    predictor = b"/DecodeParms<</Predictor 15/Colors %d/Columns %d%s>>" % (colors, width, depth)
    return _Pixels(
        (width, height), b"/ColorSpace" + color_spaces[color_type] + depth + predictor, bytes(chunks[b"IDAT"])
    )


def _png_chunks(content: bytes) -> dict[bytes, bytearray]:
    """Their data by type, up to the first that is damaged."""
    chunks: dict[bytes, bytearray] = defaultdict(bytearray)
    start = len(_PNG_SIGNATURE)
    while content.startswith(_PNG_SIGNATURE) and start < len(content):
        end = start + 8 + int.from_bytes(content[start : start + 4])
        if zlib.crc32(content[start + 4 : end]).to_bytes(4) != content[end : end + 4]:
            break
        chunks[content[start + 4 : start + 8]] += content[start + 8 : end]
        start = end + 4
    return chunks
