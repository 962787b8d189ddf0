"""Fit printable text into a box by shrinking and wrapping it. Lengths are in dots of a 203 dpi printer."""

from collections.abc import Sequence
from typing import NamedTuple

from labels.documents.fonts import font

LEADING = 1.18
_MAX_CHARACTERS = 2000  # More than any box holds, so longer text is refused without being measured.

Line = tuple[str, bool]  # Its text, and whether it is bold.


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int
    max_size: int  # The range of font sizes.
    min_size: int

    def has_room_for(self, line_count: int, size: float) -> bool:
        return line_count * size * LEADING <= self.height


class TextBlock(NamedTuple):
    lines: Sequence[Line]
    size: int


def fit(lines: Sequence[Line], box: Box) -> TextBlock | None:
    """The whole text, as large as it can be, or None if it does not fit at the smallest size."""
    if sum(len(text) for text, _ in lines) > _MAX_CHARACTERS:
        return None
    widest = max([font(bold).width(text) for text, bold in lines], default=0)
    size_by_height = min(box.max_size, int(box.height / LEADING / (len(lines) or 1)))
    unwrapped_size = min(size_by_height, int(box.width / (widest or 1)))
    # Lines read best unbroken, so they are wrapped only where that makes the text much larger.
    much_larger = unwrapped_size * 1.3
    if unwrapped_size >= box.min_size and (
        much_larger > size_by_height or not box.has_room_for(len(lines) + 1, much_larger)
    ):
        return TextBlock(lines, unwrapped_size)
    # If there are too many lines, join them into one paragraph.
    return _fit_wrapped(lines, box, size_by_height) or _fit_wrapped(
        [(", ".join(text for text, _ in lines), False)], box, box.max_size
    )


def fit_or_truncate(lines: Sequence[Line], box: Box) -> TextBlock:
    """Like `fit`, but text that does not fit is cut off with an ellipsis."""
    if block := fit(lines, box):
        return block
    max_width = box.width / box.min_size - font(True).width("…")
    kept = []
    for text, bold in lines:
        first, *rest = _break_line((text[:_MAX_CHARACTERS], bold), max_width)
        kept.append((first[0] + "…" * bool(rest), bold))
    return TextBlock(kept[: int(box.height / LEADING / box.min_size)], box.min_size)


def wrap(text: str, width: int, size: int, *, max_lines: int, bold: bool = False) -> TextBlock:
    """Wrap at a fixed font size. Text past `max_lines` is cut off with an ellipsis."""
    lines = _break_line((text[:_MAX_CHARACTERS], bold), width / size - font(bold).width("…")) if text else []
    if len(lines) > max_lines:
        lines[max_lines - 1 :] = [(lines[max_lines - 1][0] + "…", bold)]
    return TextBlock(lines, size)


def _fit_wrapped(lines: Sequence[Line], box: Box, max_size: int) -> TextBlock | None:
    for size in range(max_size, box.min_size - 1, -1):
        parts = [part for line in lines for part in _break_line(line, box.width / size)]
        if box.has_room_for(len(parts), size):
            return TextBlock(parts, size)
    return None


def _break_line(line: Line, max_width: float) -> list[Line]:
    """Break at spaces, and within a word only if it is wider than a line."""
    text, bold = line
    advances = font(bold).advances
    parts, start, used = [], 0, 0.0
    for index, character in enumerate(text):
        used += advances[character]
        while used > max_width and character != " ":
            space = text.rfind(" ", start, index)
            end, resume = (space, space + 1) if space > start else (index, index)
            parts.append((text[start:end], bold))
            start, used = resume, font(bold).width(text[resume : index + 1])
    return [*parts, (text[start:], bold)]
