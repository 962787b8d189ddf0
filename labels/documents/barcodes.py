"""Code 128 and Data Matrix symbols as rectangles of modules."""

import re
from typing import NamedTuple

import zxingcpp

QUIET_MODULES = 10
_MAX_WIDTH = 796  # In dots, with quiet zones: the label's width, less 1 mm a side for a printer's drift.
_MODULE_DOTS = (4, 3, 2)  # 0.5 mm where it fits. One dot does not scan.
_ENCODABLE = re.compile(r"[ -~]{1,66}")  # Longer text cannot fit, even when encoded as pairs of digits.
_DARK_RUN = re.compile(b"\x00+")


class Bars(NamedTuple):
    runs: list[tuple[int, int]]  # Where each bar starts and ends, in modules.
    modules: int
    module_dots: int


class Matrix(NamedTuple):
    rows: list[list[tuple[int, int]]]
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
    return Bars(_runs(pixels[:width]), width, dots) if dots else None


def data_matrix(text: str, *, gs1: bool = False) -> Matrix:
    pixels, width = _encode(text, zxingcpp.BarcodeFormat.DataMatrix, gs1=gs1, force_square=True)
    return Matrix([_runs(pixels[start : start + width]) for start in range(0, len(pixels), width)], width)


def _encode(text: str, kind: zxingcpp.BarcodeFormat, **options: bool) -> tuple[bytes, int]:
    chosen = {name: True for name, wanted in options.items() if wanted}
    image = zxingcpp.create_barcode(text, kind, **chosen).to_image(scale=1, add_quiet_zones=False)
    return bytes(image), image.shape[1]  # type: ignore[call-overload]  # The stubs omit the buffer protocol.


def _runs(row: bytes) -> list[tuple[int, int]]:
    return [run.span() for run in _DARK_RUN.finditer(row)]
