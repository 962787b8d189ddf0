"""Validate a carrier's label file, and draw image files as PDF pages."""

import io
import re

import pypdfium2
from django.utils.translation import gettext as _
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from labels.documents.normalize import normalize_image
from labels.documents.page import PAGE_POINTS
from labels.documents.pdfium import open_locked
from labels.documents.watermark import STRIP_POINTS, watermark_canvas

MAX_PAGES = 50
MAX_PIXELS = 16_000_000  # Enough for a 4x6 in label at 600 dpi, or a Letter page at 400.
_FORMATS = ("PNG", "JPEG", "GIF")


class BadFile(Exception):
    """The file would not print. The message says why, for an operator to read."""


def check_file(content: bytes) -> None:
    if is_pdf(content):
        _check_pdf(content)
    else:
        decode_image(content)


def is_pdf(content: bytes) -> bool:
    return b"%PDF-" in content[:1024]  # PDF readers accept stray bytes before the header.


def draw_label_image(canvas: Canvas, content: bytes, *, test: bool) -> None:
    """One 4x6 page with the label upright."""
    strip_height = STRIP_POINTS if test else 0
    image = normalize_image(to_grayscale(decode_image(content)))
    canvas.drawImage(ImageReader(image), 0, strip_height, PAGE_POINTS[0], PAGE_POINTS[1] - strip_height)
    if test:
        watermark_canvas(canvas)
    canvas.showPage()


def draw_form_image(canvas: Canvas, content: bytes) -> None:
    """Uses the image's own DPI if that gives a plausible paper size, and otherwise the width of a Letter page."""
    image = to_grayscale(decode_image(content))
    dpi = image.info.get("dpi", (0, 0))[0]
    if not dpi or not 3.5 <= min(image.size) / dpi <= 9:
        dpi = min(image.size) / 8.5
    size = image.width * 72 / dpi, image.height * 72 / dpi
    canvas.setPageSize(size)
    canvas.drawImage(ImageReader(image), 0, 0, *size)
    canvas.showPage()


def _describe_wrong_format(content: bytes) -> str:
    start = content[:4096].lower()
    if re.search(rb"<(!doctype html|html|head|body)\b", start):
        return _("The file is a web page (HTML), not a PDF or a picture of a label.")
    if b"^xa" in start or start.lstrip().startswith(b"~dg"):
        return _("The file is printer code (ZPL), not a PDF or a picture. Have the provider send PDF or PNG.")
    return _("The file is not a PDF, PNG, JPEG or GIF.")


def _check_pdf(content: bytes) -> None:
    try:
        with open_locked(content) as document:
            if len(document) > MAX_PAGES:
                raise BadFile(_("The PDF has more than %(limit)d pages.") % {"limit": MAX_PAGES})
            for index in range(len(document)):
                document.get_page_size(index)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise BadFile(_("The PDF is locked with a password.")) from error
        raise BadFile(_("The PDF is damaged or has no pages.")) from error


def decode_image(content: bytes) -> Image.Image:
    too_large = _("The picture has more than %(limit)d million pixels.") % {"limit": MAX_PIXELS // 1_000_000}
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise BadFile(too_large)
        image.load()
    except Image.DecompressionBombError as error:
        raise BadFile(too_large) from error
    except Image.UnidentifiedImageError as error:
        raise BadFile(_describe_wrong_format(content)) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise BadFile(_("The picture is damaged or cut short.")) from error
    return image


def to_grayscale(image: Image.Image) -> Image.Image:
    """Transparent areas become white."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("L")
