"""The packing slip: what is in the box, without prices."""

from collections.abc import Iterable
from dataclasses import replace

from reportlab.pdfgen.canvas import Canvas

from labels.documents import rows
from labels.documents.barcodes import code128
from labels.documents.layout import address_text, bold_text
from labels.documents.localization import format_page_number, format_piece_count
from labels.documents.localization import gettext as _
from labels.documents.page import INNER_WIDTH, MARGIN, Page, new_canvas
from labels.documents.typesetting import Box, fit_or_truncate
from labels.pages import Slip

_TITLE = Box(MARGIN, MARGIN, 390, 52, max_size=42, min_size=17)
_PIECE = Box(428, MARGIN, 160, 52, max_size=42, min_size=17)
_REFERENCE = Box(MARGIN, 82, 560, 62, max_size=46, min_size=17)
_LOGO = Box(604, MARGIN, 180, 112, max_size=0, min_size=0)
_BARS_TOP, _BARS_HEIGHT = 152, 80
_CODE = Box(MARGIN, 234, INNER_WIDTH, 26, max_size=19, min_size=17)
_SENDER = Box(MARGIN, 302, 340, 180, max_size=22, min_size=17)
_RECIPIENT = Box(392, 302, 392, 180, max_size=26, min_size=17)
_QUANTITY_HEADING = Box(MARGIN, 0, 76, 34, max_size=17, min_size=17)
_HEADER_END, _ADDRESSES_END, _TABLE_HEADER_HEIGHT = 264, 488, 42


def slips_pdf(slips: Iterable[Slip], logo: bytes | None = None) -> bytes:
    """One or more 4x6 in pages for each. Unprintable text is replaced, never refused."""
    canvas = new_canvas(_("Packing slips"), compress=True)
    for slip in slips:
        draw_slip(canvas, slip, logo)
    return canvas.getpdfdata()


def draw_slip(canvas: Canvas, slip: Slip, logo: bytes | None) -> None:
    units = sum(item.quantity for item in slip.items if item.quantity > 0)
    pages = rows.paginate(_rows(slip), _ADDRESSES_END + _TABLE_HEADER_HEIGHT, _HEADER_END + _TABLE_HEADER_HEIGHT)
    for number, on_page in enumerate(pages, 1):
        page = Page(canvas)
        _header(page, slip, logo)
        if number == 1:
            _addresses(page, slip)
        top = _ADDRESSES_END if number == 1 else _HEADER_END
        if on_page and on_page[0].quantity:
            _table_header(page, top)
            top += _TABLE_HEADER_HEIGHT
        rows.draw_rows(page, on_page, top)
        if slip.number:
            page.write(_("Package %(number)s") % {"number": slip.number}, rows.FOOT)
        if units:
            page.write(_("Items in all: %(count)d") % {"count": units}, rows.FOOT, "centre", bold=True)
        page.write(format_page_number(number, len(pages)), rows.FOOT, "right")
        page.finish()


def _rows(slip: Slip) -> list[rows.Row]:
    found = [rows.item_row(item.quantity, item.description, item.options, item.sku) for item in slip.items]
    if message := rows.paragraph_rows(slip.gift_message, 27):
        found += [rows.heading_row(_("GIFT MESSAGE"), 17), *message, rows.Row(())]
    if footer := rows.paragraph_rows(slip.footer, 21):
        found += [replace(rows.heading_row(""), padding=6), *footer]
    return found


def _header(page: Page, slip: Slip, logo: bytes | None) -> None:
    page.write(_("PACKING SLIP"), _TITLE, bold=True)
    if slip.pieces > 1:
        page.write(format_piece_count(slip.piece, slip.pieces), _PIECE, "right", bold=True)
    page.block(fit_or_truncate(bold_text(slip.reference), _REFERENCE), _REFERENCE, middle=True)
    if logo:
        page.logo(logo, _LOGO)
    if bars := code128(slip.code):
        page.bars(bars, _BARS_TOP, _BARS_HEIGHT)
        page.write(slip.code, _CODE, "centre")
    page.rule(_HEADER_END)


def _addresses(page: Page, slip: Slip) -> None:
    page.heading(_SENDER.left, _SENDER.top - 8, _("FROM"))
    page.block(fit_or_truncate(address_text(slip.sender, slip.recipient.country, emphasis=False), _SENDER), _SENDER)
    page.heading(_RECIPIENT.left, _RECIPIENT.top - 8, _("SHIP TO"))
    page.block(fit_or_truncate(address_text(slip.recipient, slip.sender.country), _RECIPIENT), _RECIPIENT)


def _table_header(page: Page, top: int) -> None:
    page.rule(top)
    page.write(_("QTY"), _QUANTITY_HEADING._replace(top=top + 6), "right", bold=True)
    page.heading(rows.ITEM_LEFT, top + 29, _("ITEM"))
