"""Lay 4x6 in pages out on other paper sizes.

A label keeps its width everywhere, because narrow bars stop scanning once they leave the printer's dot grid. Where
the paper is too short, the label is squeezed lengthwise.
"""

import io
import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import IO, NamedTuple

import pypdfium2
from pypdfium2 import raw
from reportlab.lib.pagesizes import A4, A6, LETTER
from reportlab.lib.units import mm

from labels.chunking import chunked
from labels.documents.localization import gettext as _
from labels.documents.page import PAGE_POINTS, snap_to_dots
from labels.documents.pdf_writer import PdfWriter
from labels.documents.pdfium import PDFIUM_LOCK, open_unlocked

Size = tuple[float, float]

_UNPRINTABLE_MARGIN = 4 * mm  # Of an office printer.
_PAGES_PER_CHUNK = 50


class Slot(NamedTuple):
    """Where one label goes, in points from the paper's top left corner."""

    left: float
    top: float
    width: float
    height: float
    sideways: bool = False

    def for_page(self, size: Size) -> "Slot":
        """A page of another size, such as a customs form in a carrier's file, is scaled down in proportion."""
        if math.dist(size, PAGE_POINTS) < 1:
            return self
        width, height = size[::-1] if self.sideways else size
        scale = min(self.width / width, self.height / height, 1)
        width, height = width * scale, height * scale
        left, top = self.left + (self.width - width) / 2, self.top + (self.height - height) / 2
        return Slot(left, top, width, height, self.sideways)


class PaperLayout(NamedTuple):
    size: Size
    slots: tuple[Slot, ...]


def _one_up(size: Size) -> PaperLayout:
    return PaperLayout(size, (Slot(snap_to_dots((size[0] - PAGE_POINTS[0]) / 2), 0, PAGE_POINTS[0], size[1]),))


def _four_up(size: Size) -> PaperLayout:
    width, middle = PAGE_POINTS[0], size[1] / 2
    inset = max(0, size[0] / 2 - width - _UNPRINTABLE_MARGIN)
    lefts = snap_to_dots(size[0] / 2 - inset - width), snap_to_dots(size[0] / 2 + inset)
    tops = snap_to_dots(_UNPRINTABLE_MARGIN), snap_to_dots(middle)
    return PaperLayout(
        size, tuple(Slot(left, top, width, middle - _UNPRINTABLE_MARGIN) for top in tops for left in lefts)
    )


def _two_up(size: Size) -> PaperLayout:
    height, width = PAGE_POINTS
    tops = [snap_to_dots(size[1] * middle - height / 2) for middle in (0.25, 0.75)]
    return PaperLayout(size, tuple(Slot(snap_to_dots((size[0] - width) / 2), top, width, height, True) for top in tops))


_LAYOUTS = {
    "4x6": _one_up(PAGE_POINTS),
    "100x150": _one_up((100 * mm, 150 * mm)),
    "a6": _one_up(A6),
    "a4": _four_up(A4),
    "letter": _four_up(LETTER),
    "a4-2": _two_up(A4),
    "letter-2": _two_up(LETTER),
}


def paper_layout(paper: str) -> PaperLayout:
    if paper not in _LAYOUTS:
        raise ValueError(f"The paper must be one of {', '.join(_LAYOUTS)}.")
    return _LAYOUTS[paper]


def count_pages(pdf: bytes) -> int:
    with open_unlocked(pdf) as (_document, count):
        return count


def on_paper(pdf: bytes, paper: str, *, start: int = 1) -> bytes:
    """`start` is the first free slot on the first sheet, in reading order. It is ignored for single labels."""
    if paper == "4x6":
        return pdf
    file = io.BytesIO()
    write_on_paper(file, [pdf], paper, start=start)
    return file.getvalue()


def write_on_paper(file: IO[bytes], pdfs: Iterable[bytes], paper: str, *, start: int = 1) -> None:
    """As `on_paper`, into an empty file. The PDFs follow one another without a gap, and are read one at a time."""
    size, slots = paper_layout(paper)
    if len(slots) > 1 and not 1 <= start <= len(slots):
        raise ValueError(f"The first free place must be from 1 to {len(slots)}.")
    writer = PdfWriter(file)
    sheets: list[list[tuple[int, tuple[float, ...]]]] = []
    for position, (form, page_size) in enumerate(_pages_as_xobjects(pdfs, writer), start - 1):
        if not sheets or position % len(slots) == 0:
            sheets.append([])
        slot = slots[position % len(slots)].for_page(page_size)
        sheets[-1].append((form, _matrix(page_size, slot, size[1]).get()))
    writer.finish([writer.add_sheet(size, sheet) for sheet in sheets], _("Labels"))


def _matrix(page: Size, slot: Slot, paper_height: float) -> pypdfium2.PdfMatrix:
    unit = pypdfium2.PdfMatrix().scale(1 / page[0], 1 / page[1])
    if slot.sideways:
        unit = unit.rotate(90).translate(0, 1)
    return unit.scale(slot.width, slot.height).translate(slot.left, paper_height - slot.top - slot.height)


def _pages_as_xobjects(pdfs: Iterable[bytes], writer: PdfWriter) -> Iterator[tuple[int, Size]]:
    """PDFium's own imposition makes form XObjects 30 times faster than converting pages one by one."""
    for pdf in pdfs:
        with open_unlocked(pdf) as (document, count):
            for chunk in chunked(range(count), _PAGES_PER_CHUNK):
                file = io.BytesIO()
                with PDFIUM_LOCK, closing(pypdfium2.PdfDocument.new()) as part:
                    part.import_pages(document, chunk)
                    sizes = [_flattened_size(part, index) for index in range(len(part))]
                    imposed = raw.FPDF_ImportNPagesToOne(part, *PAGE_POINTS, _PAGES_PER_CHUNK, 1)
                    with closing(pypdfium2.PdfDocument(imposed)) as sheet:
                        sheet.save(file)
                yield from zip(writer.add_forms(file.getvalue()), sizes, strict=True)


def _flattened_size(document: pypdfium2.PdfDocument, index: int) -> Size:
    with closing(document[index]) as page:
        if raw.FPDFPage_GetAnnotCount(page):  # Stamps and form fields would otherwise be lost.
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        return page.get_size()
