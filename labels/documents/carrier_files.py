"""Validate a carrier's label file, and draw pictures of forms as PDF pages."""

import io
import logging
import re

from django.utils.translation import gettext as _
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from labels.documents import pdfium_program
from labels.documents.errors import BadFile, TooSlowToDraw
from labels.documents.label_detection import is_blank
from labels.documents.pdfium_process import Crashed, TooSlow, process_for
from labels.documents.rendering import Renderer

logger = logging.getLogger(__name__)

INSPECT_LIMIT_S = 10
BLANK_CHECK_LIMIT_S = 1
MAX_PAGES = 50
MAX_PIXELS = 16_000_000  # Enough for a 4x6 in label at 600 dpi, or a Letter page at 400.
_FORMATS = ("PNG", "JPEG", "GIF")
_BLANK_CHECK_PIXELS = (400, 600)


def check_file(content: bytes, source: str = "upload") -> None:
    """Raises BadFile. PDFs from one `source` are checked in turn, and never wait for those of another."""
    if is_pdf(content):
        try:
            _check_pdf(content, source)
        except OSError:  # The fault is this machine's, and the file may be the only copy of a paid label.
            logger.exception("A PDF was accepted without a check.")
    elif is_blank(to_grayscale(decode_image(content))):
        raise BadFile(_("The picture is blank."))


def is_pdf(content: bytes) -> bool:
    return b"%PDF-" in content[:1024]  # PDF readers accept stray bytes before the header.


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


def _check_pdf(content: bytes, source: str) -> None:
    process = process_for(f"checking {source}")
    try:
        finding = process.run(pdfium_program.inspect, content, MAX_PAGES, limit_s=INSPECT_LIMIT_S)
    except TooSlow as error:
        raise BadFile(_("The PDF takes too long to open.")) from error
    except Crashed:
        finding = "unreadable"
    match finding:
        case "locked":
            raise BadFile(_("The PDF is locked with a password."))
        case "unreadable":
            raise BadFile(_("The PDF is damaged or has no pages."))
        case "too_many_pages":
            raise BadFile(_("The PDF has more than %(limit)d pages.") % {"limit": MAX_PAGES})
        case "damaged_content":
            raise BadFile(_("The PDF's content is damaged, so it would not print whole."))
        case "no_evident_ink" if _renders_blank(content, source):
            raise BadFile(_("The PDF's first page prints blank: it is empty, or its content is damaged."))


def _renders_blank(content: bytes, source: str) -> bool:
    """A page that is slow to draw is not known to be blank, so its label is kept."""
    try:
        return is_blank(Renderer(f"blank pages of {source}", BLANK_CHECK_LIMIT_S).render(content, _BLANK_CHECK_PIXELS))
    except TooSlowToDraw:
        return False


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
