"""Turn a PDF page into pixels, within a time limit and outside this process."""

import io
import math
from contextlib import closing
from dataclasses import dataclass

import pypdfium2
from django.utils.translation import gettext as _
from PIL import Image

from labels.documents import pdfium_program
from labels.documents.errors import BadFile, TooSlowToDraw
from labels.documents.label_detection import Area
from labels.documents.pdfium import PDFIUM_LOCK
from labels.documents.pdfium_process import Crashed, TooSlow, process_for


def single_page(document: pypdfium2.PdfDocument, index: int) -> bytes:
    """A PDF of that page alone."""
    file = io.BytesIO()
    with PDFIUM_LOCK, closing(pypdfium2.PdfDocument.new()) as part:
        part.import_pages(document, [index])
        part.save(file)
    return file.getvalue()


def pixel_size(points: tuple[float, float], scale: float) -> tuple[int, int]:
    return math.ceil(points[0] * scale), math.ceil(points[1] * scale)


@dataclass
class Renderer:
    purpose: str
    limit_s: float = 5
    may_queue: bool = False

    def render(self, pdf: bytes, size: tuple[int, int], area: Area | None = None) -> Image.Image:
        """The first page in grayscale. It fills the image, or else `area`. Call without PDFium's lock."""
        left, top, right, bottom = area or (0, 0, *size)
        placement = left, top, right - left, bottom - top
        try:
            pixels = process_for(self.purpose).run(
                pdfium_program.render, pdf, size, placement, limit_s=self.limit_s, may_queue=self.may_queue
            )
        except TooSlow as error:
            raise TooSlowToDraw(_("The PDF takes too long to draw.")) from error
        except Crashed as error:
            raise BadFile(_("The PDF is damaged or has no pages.")) from error
        return Image.frombytes("L", size, pixels)


PICTURES = Renderer("pictures")
PRINTING = Renderer("printing", may_queue=True)  # A good label must not be dropped because a slow one came first.
