"""The list of boxes that a driver signs for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from labels import units
from labels.documents.imposition import paper_layout
from labels.documents.localization import format_date, format_number, format_page_number
from labels.documents.localization import gettext as _
from labels.documents.page import DPI, Align, Page, new_canvas
from labels.documents.typesetting import Box
from labels.shipment import Address

_MARGIN = 104
_TABLE_TOP, _ROW_HEIGHT = 240, 44
_FOOTER_HEIGHT = 60
_SIGNATURES_HEIGHT = 400  # The totals and the signature lines.
_GAP = 18


@dataclass(frozen=True, slots=True)
class HandoverRow:
    number: int
    reference: str
    tracking_number: str
    carrier: str
    recipient: Address | str
    weight_g: int


class _Column(NamedTuple):
    heading: str
    box: Box
    align: Align


def handover_pdf(title: str, at: datetime, rows: Iterable[HandoverRow], paper: str = "a4") -> bytes:
    """`paper` is "a4" or "letter". Unprintable text is replaced, never refused."""
    if paper not in ("a4", "letter"):
        raise ValueError("A handover list is printed on a4 or letter.")
    size, rows = paper_layout(paper).size, list(rows)
    width, bottom = round(size[0] * DPI / 72) - 2 * _MARGIN, round(size[1] * DPI / 72) - _MARGIN - _FOOTER_HEIGHT
    at = timezone.localtime(at, timezone.get_default_timezone())
    when, columns = f"{format_date(at)} {at:%H:%M}", _columns(width)
    pages = _paginate(len(rows), bottom - _TABLE_TOP - _ROW_HEIGHT)
    canvas = new_canvas(_("Handover list"), compress=True)
    canvas.setPageSize(size)
    for number, indexes in enumerate(pages, 1):
        page = Page(canvas, size[1])
        header, footer = Box(_MARGIN, _MARGIN, width, 34, 26, 17), Box(_MARGIN, bottom + 26, width, 34, 22, 17)
        page.write(_("HANDOVER LIST"), header, bold=True)
        page.write(when, header, "right")
        page.write(title, Box(_MARGIN, _MARGIN + 40, width, 80, 56, 20), bold=True)
        end = _table(page, columns, [_cells(index + 1, rows[index]) for index in indexes], width)
        if number == len(pages):
            _totals(page, rows, end, width)
            _signatures(page, end + 170, width)
        page.write(_("Packages in all: %(count)d") % {"count": len(rows)}, footer)
        page.write(format_page_number(number, len(pages)), footer, "right")
        page.finish()
    return canvas.getpdfdata()


def _paginate(count: int, height: int) -> list[range]:
    """The last page, which has the signatures, always keeps at least one row."""
    per_page, on_last_page = height // _ROW_HEIGHT, (height - _SIGNATURES_HEIGHT) // _ROW_HEIGHT
    pages, start = [], 0
    while count - start > on_last_page:
        pages.append(range(start, min(start + per_page, count - 1)))
        start = pages[-1].stop
    return [*pages, range(start, count)]


def _columns(width: int) -> list[_Column]:
    percent_widths: list[tuple[str, int, Align]] = [
        ("#", 5, "right"),
        (_("Package"), 8, "right"),
        (_("Reference"), 16, "left"),
        (_("Tracking number"), 25, "left"),
        (_("Carrier"), 12, "left"),
        (_("Recipient"), 26, "left"),
        (units.weight_unit(), 8, "right"),
    ]
    columns, left = [], _MARGIN
    for heading, percent, align in percent_widths:
        step = (width + _GAP) * percent // 100
        columns.append(_Column(heading, Box(left, 0, step - _GAP, _ROW_HEIGHT - 2, max_size=23, min_size=17), align))
        left += step
    return columns


def _cells(index: int, row: HandoverRow) -> list[str]:
    to = row.recipient
    recipient = to if isinstance(to, str) else ", ".join(filter(None, (to.name or to.company, to.city)))
    return [
        str(index),
        str(row.number),
        row.reference,
        row.tracking_number,
        row.carrier,
        recipient,
        _weight(row.weight_g),
    ]


def _weight(grams: int) -> str:
    grams_per_unit = 16 * units.GRAMS_PER_OUNCE if units.uses_pounds() else 1000
    return format_number(f"{grams / grams_per_unit:.2f}")


def _table(page: Page, columns: list[_Column], rows: list[list[str]], width: int) -> int:
    """Returns the position of the table's bottom edge."""
    top = _TABLE_TOP
    for index, cells in enumerate([[column.heading for column in columns], *rows]):
        for text, column in zip(cells, columns, strict=True):
            page.write(text, column.box._replace(top=top + 1), column.align, bold=index == 0)
        top += _ROW_HEIGHT
        page.fill(_MARGIN, top - 1, width, 3 if index in (0, len(rows)) else 1)
    return top


def _totals(page: Page, rows: Sequence[HandoverRow], top: int, width: int) -> None:
    box = Box(_MARGIN, top + 20, width, 50, 34, 17)
    page.write(_("Packages in all: %(count)d") % {"count": len(rows)}, box, bold=True)
    total = f"{_weight(sum(row.weight_g for row in rows))} {units.weight_unit()}"
    page.write(_("Total weight: %(weight)s") % {"weight": total}, box, "right", bold=True)
    carriers = Counter(row.carrier for row in rows if row.carrier).most_common()
    page.write(" · ".join(f"{name}: {count}" for name, count in carriers), Box(_MARGIN, top + 72, width, 62, 24, 17))


def _signatures(page: Page, top: int, width: int) -> None:
    step = (width + 2 * _GAP) // 3
    lines = [
        (_("Handed over by"), _("Signature"), _("Date and time")),
        (_("Driver's name"), _("Driver's signature"), _("Vehicle")),
    ]
    for row, captions in enumerate(lines):
        for column, caption in enumerate(captions):
            box = Box(_MARGIN + column * step, top + 64 + row * 128, step - 2 * _GAP, 32, 22, 17)
            page.fill(box.left, box.top - 4, box.width, 2)
            page.write(caption, box)
