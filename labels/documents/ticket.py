"""The box ticket: it marks a box whose label is still to come, and must not be mistaken for one."""

from collections.abc import Iterable
from dataclasses import dataclass

from labels.documents.barcodes import code128
from labels.documents.fonts import replace_unprintable
from labels.documents.layout import address_text, bold_text
from labels.documents.localization import gettext as _
from labels.documents.page import INNER_WIDTH, MARGIN, Page, new_canvas
from labels.documents.typesetting import Box, fit_or_truncate
from labels.shipment import Address

_WARNING = Box(MARGIN + 16, MARGIN + 16, INNER_WIDTH - 32, 68, max_size=54, min_size=17)
_TITLE = Box(MARGIN, 150, INNER_WIDTH, 40, max_size=32, min_size=17)
_NUMBER = Box(MARGIN, 180, INNER_WIDTH, 320, max_size=270, min_size=17)
_CODE = Box(MARGIN, 696, INNER_WIDTH, 40, max_size=30, min_size=17)
_REFERENCE = Box(MARGIN, 762, INNER_WIDTH, 72, max_size=52, min_size=17)
_RECIPIENT = Box(MARGIN, 846, INNER_WIDTH, 274, max_size=36, min_size=17)
_ADVICE = Box(MARGIN, 1140, INNER_WIDTH, 54, max_size=26, min_size=17)


@dataclass(frozen=True, slots=True)
class Ticket:
    number: int
    code: str
    reference: str
    recipient: Address


def tickets_pdf(tickets: Iterable[Ticket]) -> bytes:
    """A 4x6 in page for each. Rows that failed validation get tickets too, so no text is refused."""
    canvas = new_canvas(_("Box tickets"), compress=True)
    for ticket in tickets:
        _draw(Page(canvas), ticket)
    return canvas.getpdfdata()


def _draw(page: Page, ticket: Ticket) -> None:
    page.banner(fit_or_truncate(bold_text(_("NOT A SHIPPING LABEL")), _WARNING), _WARNING, padding=16)
    page.block(fit_or_truncate(bold_text(_("BOX TICKET")), _TITLE), _TITLE, "centre")
    page.block(fit_or_truncate(bold_text(str(ticket.number)), _NUMBER), _NUMBER, "centre", middle=True)
    if bars := code128(ticket.code):
        page.bars(bars, 510, 180)
    page.block(fit_or_truncate([(replace_unprintable(ticket.code), False)], _CODE), _CODE, "centre")
    page.rule(750)
    page.block(fit_or_truncate(bold_text(ticket.reference), _REFERENCE), _REFERENCE, middle=True)
    page.block(fit_or_truncate(address_text(ticket.recipient), _RECIPIENT), _RECIPIENT)
    page.rule(1130)
    advice = replace_unprintable(_("Keep this on the box. Scan it to print the box's label."))
    page.block(fit_or_truncate([(advice, False)], _ADVICE), _ADVICE, "centre", middle=True)
    page.finish()
