"""Rows of text that run on over as many 4x6 in pages as they need."""

from collections.abc import Iterable
from dataclasses import dataclass

from labels.documents.barcodes import Bars
from labels.documents.fonts import replace_unprintable
from labels.documents.page import MARGIN, WIDTH, Page
from labels.documents.typesetting import LEADING, Box, TextBlock, wrap

END = 1152  # Below this is the page's foot.
FOOT = Box(MARGIN, 1164, WIDTH - 2 * MARGIN, 28, max_size=21, min_size=17)
ITEM_LEFT = 128
_QUANTITY = Box(MARGIN, 0, 76, 34, max_size=28, min_size=17)
_BARS_HEIGHT, _BARS_GAP = 72, 22


@dataclass(frozen=True, slots=True)
class Row:
    blocks: tuple[TextBlock, ...]
    left: int = MARGIN
    quantity: str = ""
    bars: Bars | None = None
    rule: int = 0  # The thickness of the line above it.
    padding: int = 9
    is_heading: bool = False  # It never ends a page, and is repeated on each page that its rows reach.

    @property
    def height(self) -> int:
        text = max(sum(map(_height, self.blocks)), _QUANTITY.height if self.quantity else 0)
        return text + 2 * self.padding + (_BARS_HEIGHT + 2 * _BARS_GAP if self.bars else 0)


def text_block(text: str, size: int, max_lines: int, *, left: int = MARGIN, bold: bool = False) -> TextBlock:
    return wrap(replace_unprintable(text), WIDTH - MARGIN - left, size, max_lines=max_lines, bold=bold)


def heading_row(text: str, size: int = 21) -> Row:
    return Row((text_block(text, size, 2, bold=True),), rule=3, is_heading=True)


def item_row(quantity: int, name: str, options: str, sku: str) -> Row:
    blocks = (
        text_block(name or sku, 26, 6, left=ITEM_LEFT),
        text_block(options, 23, 20, left=ITEM_LEFT, bold=True),
        text_block(sku if name else "", 21, 2, left=ITEM_LEFT),
    )
    return Row(blocks, ITEM_LEFT, str(quantity)[:20], rule=1)


def paragraph_rows(text: str, size: int) -> list[Row]:
    """A row for each line, so that a page may end anywhere. The writer's own line breaks are kept."""
    blocks = [text_block(paragraph, size, 100) for paragraph in text.splitlines()]
    return [Row((TextBlock([line], size),), padding=1) for block in blocks for line in block.lines]


def paginate(rows: Iterable[Row], first_top: int, later_top: int) -> list[list[Row]]:
    pages: list[list[Row]] = [[]]
    top, heading = first_top, None
    for row in rows:
        heading = row if row.is_heading else heading
        if top + row.height > END:
            if pages[-1] and pages[-1][-1] is heading:
                pages[-1].pop()
            carried = [heading] if heading and heading is not row else []
            pages.append(carried)
            top = later_top + sum(each.height for each in carried)
        pages[-1].append(row)
        top += row.height
    return pages


def draw_rows(page: Page, rows: Iterable[Row], top: int) -> None:
    for row in rows:
        if row.rule:
            page.rule(top, row.rule)
        if row.quantity:
            page.write(row.quantity, _QUANTITY._replace(top=top + row.padding - 2), "right", bold=True)
        below = top + row.padding
        for block in row.blocks:
            page.block(block, Box(row.left, below, WIDTH - MARGIN - row.left, row.height, block.size, block.size))
            below += _height(block)
        if row.bars:
            page.bars(row.bars, below + _BARS_GAP, _BARS_HEIGHT)
        top += row.height
    page.rule(END + 2)


def _height(block: TextBlock) -> int:
    return round(len(block.lines) * block.size * LEADING)
