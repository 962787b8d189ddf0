"""Mark a test account's label in a strip at the bottom. The label is squeezed to make room, so nothing is covered."""

import ctypes
from contextlib import closing

import pypdfium2
from pypdfium2 import raw
from reportlab.pdfbase.pdfmetrics import stringWidth

from labels.documents.localization import gettext as _
from labels.documents.page import PAGE_POINTS

_STRIP_POINTS = 16
_FONT, _SIZE, _BASELINE = "Helvetica-Bold", 11, 5


def _warning() -> tuple[str, float]:
    """The warning, and a font size at which it fits in any language."""
    warning = _("TEST LABEL - NOT POSTAGE - DO NOT SHIP")
    return warning, min(_SIZE, (PAGE_POINTS[0] - 20) / stringWidth(warning, _FONT, 1))


def watermark_pdf(document: pypdfium2.PdfDocument) -> None:
    warning, size = _warning()
    for index in range(len(document)):
        with closing(document[index]) as page:
            # Each matrix is worked out for the page as it is seen, whatever its rotation.
            rotated = pypdfium2.PdfMatrix().rotate(page.get_rotation())
            left, bottom, right, top = rotated.on_rect(*page.get_bbox())
            inverse = pypdfium2.PdfMatrix().translate(left, bottom).rotate(-page.get_rotation())
            squeezed = rotated.translate(-left, -bottom).scale(1, 1 - _STRIP_POINTS / (top - bottom))
            matrix = squeezed.translate(0, _STRIP_POINTS).multiply(inverse)
            clip = matrix.on_rect(*page.get_bbox())
            raw.FPDFPage_TransFormWithClip(page, matrix.to_raw(), raw.FS_RECTF(clip[0], clip[3], clip[2], clip[1]))
        with closing(document[index]) as page:
            text_object = raw.FPDFPageObj_NewTextObj(document, _FONT.encode(), size)
            encoded = ctypes.create_string_buffer(f"{warning}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(text_object, ctypes.cast(encoded, raw.FPDF_WIDESTRING))
            indent = (right - left - stringWidth(warning, _FONT, size)) / 2
            raw.FPDFPageObj_Transform(
                text_object, *pypdfium2.PdfMatrix().translate(indent, _BASELINE).multiply(inverse).get()
            )
            raw.FPDFPage_InsertObject(page, text_object)
            page.gen_content()
