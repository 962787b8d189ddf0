"""Code 128 and Data Matrix symbols as rectangles of modules."""

import re
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import zxingcpp

QUIET_MODULES = 10
_MAX_WIDTH = 796  # In dots, with quiet zones: the label's width, less 1 mm a side for a printer's drift.
_MODULE_DOTS = (4, 3, 2)  # 0.5 mm where it fits. One dot does not scan.
_ENCODABLE = re.compile(r"[ -~]{1,66}")  # Longer text cannot fit, even when encoded as pairs of digits.
_DARK_RUN = re.compile(b"\x00+")


class Bars(NamedTuple):
    path: str  # PDF operators for its rectangles, in modules. Each is one high.
    modules: int
    module_dots: int


class Matrix(NamedTuple):
    path: str
    modules: int


def can_draw_number(tracking_number: str) -> bool:
    """Whether it makes a Code 128 that fits the label and scans at 203 dpi."""
    return code128(tracking_number) is not None


def code128(text: str, *, gs1: bool = False) -> Bars | None:
    """With `gs1`, the text has its application identifier in brackets and the symbol starts with FNC1."""
    if not _ENCODABLE.fullmatch(text) or text.isspace():
        return None
    pixels, width = _encode(text, zxingcpp.BarcodeFormat.Code128, gs1=gs1)
    dots = next((dots for dots in _MODULE_DOTS if (width + 2 * QUIET_MODULES) * dots <= _MAX_WIDTH), None)
    return Bars(_path(pixels[:width], width), width, dots) if dots else None


def data_matrix(text: str, *, gs1: bool = False) -> Matrix:
    pixels, width = _encode(text, zxingcpp.BarcodeFormat.DataMatrix, gs1=gs1, force_square=True)
    return Matrix(_path(pixels, width), width)


def _encode(text: str, kind: zxingcpp.BarcodeFormat, **options: bool) -> tuple[bytes, int]:
    chosen = {name: True for name, wanted in options.items() if wanted}
    image = zxingcpp.create_barcode(text, kind, **chosen).to_image(scale=1, add_quiet_zones=False)
    return bytes(image), image.shape[1]  # type: ignore[call-overload]  # The stubs omit the buffer protocol.


def _path(pixels: bytes, width: int) -> str:
    """One rectangle for each run of dark modules. A light one is put between the rows, to end the runs there."""
    rows = b"\xff".join([pixels[start : start + width] for start in range(0, len(pixels), width)])
    return "".join(map(_rectangle, map(re.Match.span, _DARK_RUN.finditer(rows)), repeat(width + 1)))


@lru_cache(maxsize=8192)  # A page has a hundred of these, and there are few places and lengths.
def _rectangle(run: tuple[int, int], row_length: int) -> str:
    start, end = run
    return f"{start % row_length} {start // row_length} {end - start} 1 re "
