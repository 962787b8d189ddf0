"""The pick list, and the card of barcodes that stand in for buttons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.utils import timezone

from labels.documents import rows
from labels.documents.barcodes import code128
from labels.documents.localization import format_date, format_page_number
from labels.documents.localization import gettext as _
from labels.documents.page import INNER_WIDTH, MARGIN, Page, new_canvas
from labels.documents.typesetting import Box

_TITLE = Box(MARGIN, MARGIN, INNER_WIDTH, 52, max_size=42, min_size=17)
_SUMMARY = Box(MARGIN, 82, INNER_WIDTH, 34, max_size=24, min_size=17)
_TOP = 126


@dataclass(slots=True)
class PickLine:
    """All the units of one item, over all the orders."""

    bin: str
    sku: str
    name: str
    options: str
    quantity: int = 0


class CaptionedCode(NamedTuple):
    code: str
    caption: str
    detail: str = ""


def pick_list_pdf(lines: Sequence[PickLine], orders: Sequence[CaptionedCode]) -> bytes:
    """The lines under their bins, in the order given, and then each order's barcode."""
    counts = {"orders": len(orders), "items": sum(line.quantity for line in lines)}
    summary = _("Orders: %(orders)d · Items: %(items)d") % counts
    listed = [*_line_rows(lines), rows.heading_row(_("Orders"), 30), *map(_code_row, orders)]
    return _pdf(_("Pick list"), summary, listed)


def command_card_pdf(commands: Sequence[CaptionedCode]) -> bytes:
    return _pdf(_("Scanner commands"), _("Keep this card at the bench."), list(map(_code_row, commands)))


def _line_rows(lines: Sequence[PickLine]) -> Iterator[rows.Row]:
    for name, in_bin in groupby(lines, attrgetter("bin")):
        yield rows.heading_row(_("Bin %(name)s") % {"name": name} if name else _("No bin"), 30)
        yield from (rows.item_row(line.quantity, line.name, line.options, line.sku) for line in in_bin)


def _code_row(each: CaptionedCode) -> rows.Row:
    blocks = rows.text_block(each.caption, 28, 3, bold=True), rows.text_block(each.detail, 21, 6)
    return rows.Row(blocks, bars=code128(each.code), rule=1)


def _pdf(title: str, summary: str, listed: list[rows.Row]) -> bytes:
    canvas, pages = new_canvas(title, compress=True), rows.paginate(listed, _TOP, _TOP)
    now = timezone.localtime(timezone=timezone.get_default_timezone())
    for number, on_page in enumerate(pages, 1):
        page = Page(canvas)
        page.write(title.upper(), _TITLE, bold=True)
        page.write(summary, _SUMMARY)
        rows.draw_rows(page, on_page, _TOP)
        page.write(f"{format_date(now)} {now:%H:%M}", rows.FOOT)
        page.write(format_page_number(number, len(pages)), rows.FOOT, "right")
        page.finish()
    return canvas.getpdfdata()
