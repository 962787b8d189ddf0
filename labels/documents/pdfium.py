"""Locked access to PDFium, which crashes when two threads use it at once, even on separate documents.

Purchases never take this lock, and pages are rendered elsewhere: see `pdfium_process.py`.
"""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2

PDFIUM_LOCK = threading.RLock()


@contextmanager
def open_locked(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    """Hold the lock while the document is open. It is closed here, since the garbage collector would not lock."""
    with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(content)) as document:
        yield document


@contextmanager
def open_unlocked(content: bytes) -> Iterator[tuple[pypdfium2.PdfDocument, int]]:
    """Yield the document and its page count without the lock. For long work, which locks for each step."""
    with PDFIUM_LOCK:
        document = pypdfium2.PdfDocument(content)
        count = len(document)
    try:
        yield document, count
    finally:
        with PDFIUM_LOCK:
            document.close()
