"""Convert a PDF to ZPL. Each page is sent as an image, so no text reaches the printer and its fonts do not matter."""

import base64
import binascii
import zlib

from PIL import Image

from labels.documents.imposition import Slot, paper_layout
from labels.documents.pdfium import PDFIUM_LOCK, open_unlocked
from labels.documents.rendering import PRINTING, single_page

ZPL_DPIS = (203, 300)
_MAX_FIELD_BYTES = 99_999  # The most that one ^GF may hold.


def to_zpl(pdf: bytes, dpi: int, paper: str = "4x6") -> bytes:
    """One format for each 4x6 page. It sets the width and length, and leaves darkness, speed and media alone."""
    size, slots = paper_layout(paper)
    if dpi not in ZPL_DPIS:
        raise ValueError("ZPL is made at 203 or 300 dpi.")
    if len(slots) > 1:
        raise ValueError("ZPL is for single labels, not for sheets.")
    width, height = (round(side * dpi / 72) for side in size)
    formats = []
    with open_unlocked(pdf) as (document, count):
        for index in range(count):
            with PDFIUM_LOCK:
                slot = slots[0].for_page(document.get_page_size(index))
            dots = _render_bitmap(single_page(document, index), slot, dpi, (width, height))
            formats.append(b"^XA^PW%d^LL%d\n%s^XZ\n" % (width, height, _graphic_fields(dots, len(dots) // height)))
    return b"".join(formats)


def _render_bitmap(page: bytes, slot: Slot, dpi: int, size: tuple[int, int]) -> bytes:
    """Eight dots to a byte, with 1 for black."""
    left, top, width, height = (round(points * dpi / 72) for points in (slot.left, slot.top, slot.width, slot.height))
    image = PRINTING.render(page, size, (left, top, left + width, top + height))
    return image.convert("1", dither=Image.Dither.NONE).tobytes("raw", "1;I")


def _graphic_fields(dots: bytes, row_bytes: int) -> bytes:
    rows = _MAX_FIELD_BYTES // row_bytes
    fields = []
    for top in range(0, len(dots) // row_bytes, rows):
        band = dots[top * row_bytes : (top + rows) * row_bytes]
        data = base64.b64encode(zlib.compress(band, 3))
        sizes = b"%d,%d,%d" % (len(band), len(band), row_bytes)
        fields.append(b"^FO0,%d^GFA,%s,:Z64:%s:%04X^FS\n" % (top, sizes, data, binascii.crc_hqx(data, 0)))
    return b"".join(fields)
