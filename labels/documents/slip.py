"""The packing slip: what is in the box, without prices."""

from collections.abc import Iterable
from typing import NamedTuple

from reportlab.pdfgen.canvas import Canvas

from labels.documents.fonts import replace_unprintable
from labels.documents.layout import address_text, bold_text
from labels.documents.localization import format_page_number, format_piece_count
from labels.documents.localization import gettext as _
from labels.documents.page import INNER_WIDTH, MARGIN, Page, new_canvas
from labels.documents.typesetting import LEADING, Box, TextBlock, fit_or_truncate, wrap
from labels.items import Item
from labels.pages import Slip

_TITLE = Box(MARGIN, MARGIN, 520, 52, max_size=42, min_size=17)
_PIECE = Box(564, MARGIN, 220, 52, max_size=42, min_size=17)
_REFERENCE = Box(MARGIN, 82, INNER_WIDTH, 62, max_size=34, min_size=17)
_SENDER = Box(MARGIN, 188, 340, 190, max_size=22, min_size=17)
_RECIPIENT = Box(392, 188, 392, 190, max_size=26, min_size=17)
_QUANTITY = Box(MARGIN, 0, 76, 34, max_size=28, min_size=17)
_FOOTER = Box(MARGIN, 1164, INNER_WIDTH, 28, max_size=21, min_size=17)
_ITEM_LEFT, _ITEM_WIDTH = 128, 656
_NAME_SIZE, _SKU_SIZE = 26, 21
_FIRST_TABLE_TOP, _LATER_TABLE_TOP, _TABLE_HEADER_HEIGHT, _TABLE_END = 386, 150, 42, 1152
_PADDING = 9


class _Row(NamedTuple):
    quantity: str
    name: TextBlock
    sku: TextBlock

    @property
    def height(self) -> int:
        return max(_height(self.name) + _height(self.sku), _QUANTITY.height) + 2 * _PADDING


def slips_pdf(slips: Iterable[Slip]) -> bytes:
    """One or more 4x6 in pages for each. Unprintable text is replaced, never refused."""
    canvas = new_canvas(_("Packing slips"), compress=True)
    for slip in slips:
        draw_slip(canvas, slip)
    return canvas.getpdfdata()


def draw_slip(canvas: Canvas, slip: Slip) -> None:
    rows = [_row(item) for item in slip.items]
    units = sum(int(row.quantity) for row in rows if row.quantity.isdecimal())
    pages = _paginate(rows)
    for number, on_page in enumerate(pages, 1):
        page = Page(canvas)
        _header(page, slip)
        if number == 1:
            _addresses(page, slip)
        _table(page, on_page, _FIRST_TABLE_TOP if number == 1 else _LATER_TABLE_TOP)
        page.rule(_TABLE_END + 2)
        page.write(_("Package %(number)s") % {"number": slip.number}, _FOOTER)
        if units:
            page.write(_("Items in all: %(count)d") % {"count": units}, _FOOTER, "centre", bold=True)
        page.write(format_page_number(number, len(pages)), _FOOTER, "right")
        page.finish()


def _row(item: Item) -> _Row:
    name, sku = replace_unprintable(item.description), replace_unprintable(item.sku)
    return _Row(
        str(item.quantity)[:20],
        wrap(name or sku, _ITEM_WIDTH, _NAME_SIZE, max_lines=6),
        wrap(sku if name else "", _ITEM_WIDTH, _SKU_SIZE, max_lines=2),
    )


def _height(block: TextBlock) -> int:
    return round(len(block.lines) * block.size * LEADING)


def _paginate(rows: list[_Row]) -> list[list[_Row]]:
    pages: list[list[_Row]] = [[]]
    top = _FIRST_TABLE_TOP + _TABLE_HEADER_HEIGHT
    for row in rows:
        if top + row.height > _TABLE_END:
            pages.append([])
            top = _LATER_TABLE_TOP + _TABLE_HEADER_HEIGHT
        pages[-1].append(row)
        top += row.height
    return pages


def _header(page: Page, slip: Slip) -> None:
    page.write(_("PACKING SLIP"), _TITLE, bold=True)
    if slip.pieces > 1:
        page.write(format_piece_count(slip.piece, slip.pieces), _PIECE, "right", bold=True)
    page.block(fit_or_truncate(bold_text(slip.reference), _REFERENCE), _REFERENCE, middle=True)


def _addresses(page: Page, slip: Slip) -> None:
    page.rule(_LATER_TABLE_TOP)
    page.heading(_SENDER.left, 180, _("FROM"))
    page.block(fit_or_truncate(address_text(slip.sender, slip.recipient.country, emphasis=False), _SENDER), _SENDER)
    page.heading(_RECIPIENT.left, 180, _("SHIP TO"))
    page.block(fit_or_truncate(address_text(slip.recipient, slip.sender.country), _RECIPIENT), _RECIPIENT)


def _table(page: Page, rows: list[_Row], top: int) -> None:
    page.rule(top)
    page.write(_("QTY"), _QUANTITY._replace(top=top + 6, max_size=17), "right", bold=True)
    page.heading(_ITEM_LEFT, top + 29, _("ITEM"))
    top += _TABLE_HEADER_HEIGHT
    for row in rows:
        page.rule(top, 1)
        page.write(row.quantity, _QUANTITY._replace(top=top + _PADDING - 2), "right", bold=True)
        box = Box(_ITEM_LEFT, top + _PADDING, _ITEM_WIDTH, row.height, _NAME_SIZE, _SKU_SIZE)
        page.block(row.name, box)
        page.block(row.sku, box._replace(top=box.top + _height(row.name)))
        top += row.height
