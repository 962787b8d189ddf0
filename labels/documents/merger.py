"""Merge pages drawn on a canvas with pages of other PDFs, in the order that they are added."""

import io
from functools import cached_property
from typing import IO

import pypdfium2

from labels.documents.page import new_canvas
from labels.documents.pdf_writer import PdfWriter
from labels.documents.pdfium import PDFIUM_LOCK, open_locked

_MAX_BUFFERED_PAGES = 50  # Limits PDFium's memory use.


class PdfMerger:
    """Copies each file as it is added, so PDFium's lock is held for only one file at a time."""

    def __init__(self, title: str, file: IO[bytes]) -> None:
        self.canvas = new_canvas(title, compress=False)
        self._title = title
        self._file = file
        self._buffer: pypdfium2.PdfDocument | None = None
        self._page_objects: list[int] = []
        self._positions: list[int] = []  # For each page that was added, how many drawn pages come before it.
        self._only_file: bytes | None = None

    @cached_property
    def _writer(self) -> PdfWriter:
        return PdfWriter(self._file)

    @property
    def drawn_pages(self) -> int:
        return self.canvas.getPageNumber() - 1

    def add(self, document: pypdfium2.PdfDocument, original: bytes | None) -> None:
        """Call with the lock held. Pass `original` if `document` is unmodified: a lone file is returned as it is."""
        self._only_file = None if self._positions or len(document) >= _MAX_BUFFERED_PAGES else original
        self._positions += [self.drawn_pages] * len(document)
        self._append(document)

    def finish(self) -> None:
        drawn_pages = self.drawn_pages
        if not (self._positions or drawn_pages):
            raise ValueError("A PDF needs at least one page.")
        if not self._positions:
            self._file.write(self.canvas.getpdfdata())
        elif self._only_file and not drawn_pages:
            self._file.write(self._only_file)
        else:
            self._merge(drawn_pages)

    def _merge(self, drawn_pages: int) -> None:
        if drawn_pages:
            with open_locked(self.canvas.getpdfdata()) as document:
                self._append(document)
        self._flush()
        positions = [*self._positions, *(page + 0.5 for page in range(drawn_pages))]
        in_order = sorted(zip(positions, self._page_objects, strict=True), key=lambda pair: pair[0])
        self._writer.finish((page for _, page in in_order), self._title)

    def close(self) -> None:
        if self._buffer is not None:
            with PDFIUM_LOCK:
                self._buffer.close()
            self._buffer = None

    def _append(self, document: pypdfium2.PdfDocument) -> None:
        if self._buffer is None:
            self._buffer = pypdfium2.PdfDocument.new()
        self._buffer.import_pages(document)
        if len(self._buffer) >= _MAX_BUFFERED_PAGES:
            self._flush()

    def _flush(self) -> None:
        if self._buffer is not None:
            part = io.BytesIO()
            with PDFIUM_LOCK:
                self._buffer.save(part)
            self.close()
            self._page_objects += self._writer.add(part.getvalue())
