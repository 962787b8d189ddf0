"""The program of a `PdfiumProcess`: it inspects and renders PDFs, and ends itself when one takes too long.

It is run by its path and imports nothing of Labelkeep, so that it starts quickly and stays small.
"""

import ctypes
import faulthandler
import pickle
import re
import signal
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, Literal

import pypdfium2
from pypdfium2 import raw

Finding = Literal["locked", "unreadable", "too_many_pages", "damaged_content", "no_evident_ink", "ink"]
Rect = tuple[float, float, float, float]  # Left, bottom, right and top, in points.

_DARK = 128
_OBJECTS_SAMPLED = 50
_MAX_INFLATED_BYTES = 64_000_000
_STREAM_START = re.compile(rb">>\s*stream\r?\n")
_FLATE = re.compile(rb"/Filter\s*\[?\s*/FlateDecode")
_DRAWING = re.compile(rb"/Subtype\s*/(Image|Form)\b")
_NOT_PAGE_CONTENT = re.compile(rb"/(Type|Subtype|Length1|N)\b")  # Fonts, color profiles, metadata and the like.
_FLUSH_MARKER = b"\0\0\xff\xff"  # Some writers end a whole stream with this, and leave out the checksum.


def inspect(content: bytes, max_pages: int) -> Finding:
    """What can be told without rendering. Only the first page is searched for ink, since it holds the label."""
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > max_pages:
                return "too_many_pages"
            is_encrypted = raw.FPDF_GetSecurityHandlerRevision(document) != -1
            if not is_encrypted and not all(map(_inflates, _compressed_drawings(content))):
                return "damaged_content"
            for index in range(1, len(document)):
                document[index].close()  # A page that never finishes loading must be met here, not when printing.
            with closing(document[0]) as page:
                objects = (raw.FPDFPage_GetObject(page, index) for index in _top_down(raw.FPDFPage_CountObjects(page)))
                return "ink" if _has_evident_ink(objects, page.get_bbox()) else "no_evident_ink"
    except pypdfium2.PdfiumError as error:
        return "locked" if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) else "unreadable"


def render(content: bytes, size: tuple[int, int], area: tuple[int, int, int, int]) -> bytes:
    """One gray byte for each pixel of `size`, with the first page drawn at `area`: left, top, width and height."""
    with (
        closing(pypdfium2.PdfDocument(content)) as document,
        closing(document[0]) as page,
        closing(pypdfium2.PdfBitmap.new_native(*size, raw.FPDFBitmap_Gray)) as bitmap,
    ):
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
        raw.FPDF_RenderPageBitmap(bitmap, page, *area, 0, raw.FPDF_ANNOT | raw.FPDF_GRAYSCALE)
        return bytes(bitmap.buffer)


def _compressed_drawings(content: bytes) -> Iterator[bytes]:
    """PDFium draws what it can of a corrupt stream and reports nothing, so streams are read from the file itself."""
    end = 0
    while start := _STREAM_START.search(content, end):
        dictionary = content[end : start.start()].rpartition(b" obj")[2]
        if (end := content.find(b"endstream", start.end())) < 0:
            return
        if _FLATE.search(dictionary) and (_DRAWING.search(dictionary) or not _NOT_PAGE_CONTENT.search(dictionary)):
            yield content[start.end() : end]


def _inflates(stream: bytes) -> bool:
    trimmed, inflater = stream.rstrip(b"\r\n"), zlib.decompressobj()
    is_unterminated = not trimmed or trimmed.endswith(_FLUSH_MARKER)
    try:
        inflater.decompress(trimmed if is_unterminated else stream, _MAX_INFLATED_BYTES)
    except zlib.error:
        return False
    return inflater.eof or is_unterminated or bool(inflater.unconsumed_tail)


def _top_down(count: int) -> Iterator[int]:
    return islice(reversed(range(count)), _OBJECTS_SAMPLED)


def _has_evident_ink(objects: Iterable[Any], paper: Rect | None) -> bool:
    """Whether dark text or a dark shape lies on the paper, with nothing drawn over all of it."""
    above: list[Rect] = []
    for drawn in objects:
        left, bottom, right, top = bounds = _bounds(drawn)
        on_paper = not paper or (left < paper[2] and right > paper[0] and bottom < paper[3] and top > paper[1])
        covered = any(over[0] <= left and over[1] <= bottom and over[2] >= right and over[3] >= top for over in above)
        if left < right and bottom < top and on_paper and not covered and _is_dark(drawn):
            return True
        above.append(bounds)
    return False


def _is_dark(drawn: Any) -> bool:
    match raw.FPDFPageObj_GetType(drawn):
        case raw.FPDF_PAGEOBJ_FORM:
            indexes = _top_down(raw.FPDFFormObj_CountObjects(drawn))
            return _has_evident_ink((raw.FPDFFormObj_GetObject(drawn, index) for index in indexes), None)
        case raw.FPDF_PAGEOBJ_TEXT:
            filled = raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_FILL
        case raw.FPDF_PAGEOBJ_PATH:
            fill_mode = ctypes.c_int()
            raw.FPDFPath_GetDrawMode(drawn, fill_mode, ctypes.c_int())
            filled = fill_mode.value != raw.FPDF_FILLMODE_NONE
        case _:
            return False
    *color, alpha = channels = [ctypes.c_uint() for _ in range(4)]
    has_color = filled and raw.FPDFPageObj_GetFillColor(drawn, *channels)
    return bool(has_color) and alpha.value > _DARK and max(each.value for each in color) < _DARK


def _bounds(drawn: Any) -> Rect:
    left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(drawn, *sides)
    return left.value, bottom.value, right.value, top.value


@contextmanager
def _ending_after(limit_s: float) -> Iterator[None]:
    """Ends this process if the block takes longer. Both ways work while PDFium is running."""
    if sys.platform == "win32":  # It has no timer signal. This starts a thread each time.
        faulthandler.dump_traceback_later(limit_s, exit=True)
        yield
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)  # The parent may have passed on that it ignores it.
        signal.setitimer(signal.ITIMER_REAL, limit_s)
        yield
        signal.setitimer(signal.ITIMER_REAL, 0)


def _serve() -> None:
    """Answer requests until the parent closes the pipe. A stop signal is the parent's: it has calls to finish."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    functions: dict[str, Any] = {"inspect": inspect, "render": render}
    reply: object = "started"
    while True:
        try:
            pickle.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()
            name, arguments, limit_s = pickle.load(sys.stdin.buffer)
        except (EOFError, BrokenPipeError):
            return
        with _ending_after(limit_s):
            reply = functions[name](*arguments)


if __name__ == "__main__":
    _serve()
