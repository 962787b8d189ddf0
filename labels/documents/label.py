"""Draw one shipping label."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from reportlab.pdfgen.canvas import Canvas

from labels.documents import layout
from labels.documents.barcodes import code128, data_matrix
from labels.documents.fonts import replace_unprintable
from labels.documents.layout import address_text, bold_text
from labels.documents.localization import format_date, format_piece_count, papers_language
from labels.documents.localization import gettext as _
from labels.documents.page import INNER_WIDTH, MARGIN, Page
from labels.documents.typesetting import Box, Line, TextBlock, fit, fit_or_truncate
from labels.shipment import Address, Shipment
from labels.units import format_size, format_weight, stored_units

_SIDE_LEFT, _SIDE_WIDTH = 576, 208
_WEIGHT = Box(_SIDE_LEFT, 46, _SIDE_WIDTH, 48, max_size=40, min_size=17)
_MEASURES = Box(_SIDE_LEFT, 94, _SIDE_WIDTH, 52, max_size=21, min_size=17)
_CARRIER = Box(_SIDE_LEFT, 228, _SIDE_WIDTH, 80, max_size=36, min_size=17)
_ROUTE = Box(MARGIN, 664, 560, 76, max_size=64, min_size=17)
_ROUTE_OVER_INVOICE = _ROUTE._replace(top=660, height=42)
_PIECE_WIDTH = 220
_RETURN = Box(MARGIN + 10, 242, 204, 52, max_size=44, min_size=17)
_TEST_MARK = Box(_SIDE_LEFT + 4, 320, _SIDE_WIDTH - 8, 28, max_size=23, min_size=17)
_NUMBER = Box(MARGIN, 1134, INNER_WIDTH, 42, max_size=35, min_size=17)
_NUMBER_ALONE = Box(MARGIN, 880, INNER_WIDTH, 280, max_size=56, min_size=17)
_CAPTION = Box(MARGIN, 1176, 400, 23, max_size=19, min_size=17)
_NOTICE = Box(MARGIN + 410, 1176, INNER_WIDTH - 410, 23, max_size=19, min_size=17)
_BARS_TOP, _BARS_HEIGHT = 874, 256
_SSCC_BARS_TOP, _SSCC_BARS_HEIGHT = 846, 288  # 36 mm, which is still GS1's 32 mm on Letter, 4 to a sheet.


@dataclass(frozen=True, slots=True, kw_only=True)
class LabelContent:
    """Everything that a drawn label shows."""

    shipment: Shipment
    tracking_number: str
    shipped_on: date
    carrier: str = ""
    service: str = ""
    sscc: bool = False
    test: bool = False
    house: bool = False
    caption: str = ""
    logo: bytes | None = None


def draw_label(canvas: Canvas, content: LabelContent) -> None:
    page = Page(canvas)
    _sender(page, content)
    _weight_and_date(page, content)
    page.rule(220)
    _service(page, content)
    page.rule(312, 4)
    _recipient(page, content)
    page.rule(656)
    _route_and_reference(page, content)
    page.rule(834, 8)
    _barcodes(page, content)
    _small_print(page, content)
    page.finish()


def _sender(page: Page, content: LabelContent) -> None:
    """The logo is left out if the address needs the whole width."""
    sender, destination = content.shipment.sender, content.shipment.recipient.country
    page.heading(MARGIN, 42, _("FROM"))
    if content.logo and (block := _sender_beside_logo(sender, destination)):
        page.logo(content.logo, layout.LOGO)
        page.block(block, layout.SENDER_BESIDE_LOGO)
    else:
        page.block(_sender_block(sender, destination), layout.SENDER)


@lru_cache(maxsize=64)
def _sender_beside_logo(sender: Address, destination: str) -> TextBlock | None:
    return fit(address_text(sender, destination, emphasis=False), layout.SENDER_BESIDE_LOGO)


@lru_cache(maxsize=64)
def _sender_block(sender: Address, destination: str) -> TextBlock:
    return fit_or_truncate(address_text(sender, destination, emphasis=False), layout.SENDER)


@stored_units(enabled=False)  # A label is the same when it is fetched through the API.
def _weight_and_date(page: Page, content: LabelContent) -> None:
    shipment = content.shipment
    page.fill(_SIDE_LEFT - 16, MARGIN, 3, 312 - MARGIN)
    page.heading(_SIDE_LEFT, 42, _("WEIGHT"))
    weight = format_weight(shipment.weight_g, papers_language())
    page.block(fit_or_truncate([(weight, True)], _WEIGHT), _WEIGHT)
    sides = [side for side in (shipment.length_mm, shipment.width_mm, shipment.height_mm) if side]
    measures: list[Line] = [(format_size(sides, papers_language()).replace("×", "x"), False)] if sides else []
    page.block(fit_or_truncate(measures, _MEASURES), _MEASURES)
    page.heading(_SIDE_LEFT, 174, _("DATE"))
    page.text(_SIDE_LEFT, 204, format_date(content.shipped_on), 27)


def _service(page: Page, content: LabelContent) -> None:
    if content.shipment.is_return:
        page.banner(fit_or_truncate([(_("RETURN"), True)], _RETURN), _RETURN, padding=10)
    box = layout.service_box(content.shipment)
    service, carrier = _service_blocks(
        (content.service, content.shipment.named_service, _("Parcel")), content.carrier, box
    )
    page.block(service, box, middle=True)
    page.block(carrier, _CARRIER, middle=True)


@lru_cache(maxsize=64)
def _service_blocks(names: tuple[str, ...], carrier: str, box: Box) -> tuple[TextBlock, TextBlock]:
    """Carrier and service names arrive after the purchase, so they are truncated instead of refused."""
    service = next(filter(None, map(_printable_name, names)))
    return fit_or_truncate([(service, True)], box), fit_or_truncate([(_printable_name(carrier), True)], _CARRIER)


def _printable_name(name: str) -> str:
    name = replace_unprintable(name)
    return name if name.strip("… ") else ""


def _recipient(page: Page, content: LabelContent) -> None:
    page.heading(MARGIN, 342, _("SHIP TO"))
    if content.test:
        page.banner(_one_line(_("TEST · SAMPLE"), True, _TEST_MARK), _TEST_MARK, padding=4)
    lines = address_text(content.shipment.recipient, content.shipment.sender.country)
    box = layout.RECIPIENT
    if notes := layout.notes_text(content.shipment):
        box, notes_box = layout.recipient_and_notes_boxes(len(notes))
        page.rule(notes_box.top - 4, 2)
        page.block(fit_or_truncate(notes, notes_box), notes_box, middle=True)
    page.block(fit_or_truncate(lines, box), box)


@lru_cache(maxsize=16)
def _one_line(text: str, bold: bool, box: Box) -> TextBlock:
    return fit_or_truncate([(text, bold)], box)


def _route_and_reference(page: Page, content: LabelContent) -> None:
    shipment, recipient, box = content.shipment, content.shipment.recipient, _ROUTE
    if shipment.invoice_number.strip():
        box = _ROUTE_OVER_INVOICE
        page.heading(MARGIN, 717, _("INVOICE"))
        page.block(fit_or_truncate(layout.invoice_text(shipment), layout.INVOICE), layout.INVOICE)
    if shipment.pieces > 1:
        box = box._replace(width=box.width - _PIECE_WIDTH)
        piece = box._replace(left=box.left + box.width + 20, width=_PIECE_WIDTH)
        page.write(format_piece_count(shipment.piece, shipment.pieces), piece, "right", bold=True)
    page.write(f"{recipient.country} {recipient.postal_code or recipient.city}", box, bold=True)
    page.heading(MARGIN, 762, _("REFERENCE"))
    page.block(fit_or_truncate(bold_text(shipment.reference), layout.REFERENCE), layout.REFERENCE)


def _barcodes(page: Page, content: LabelContent) -> None:
    """Both codes hold the number and nothing else, so it does not matter which one a scanner catches."""
    number = f"(00){content.tracking_number}" if content.sscc else content.tracking_number
    page.matrix(data_matrix(number, gs1=content.sscc), 640, 675, 144)
    if not content.sscc:
        page.heading(MARGIN, 865, _("TRACKING NUMBER"))
    if bars := code128(number, gs1=content.sscc):
        page.bars(bars, *((_SSCC_BARS_TOP, _SSCC_BARS_HEIGHT) if content.sscc else (_BARS_TOP, _BARS_HEIGHT)))
    box = _NUMBER if bars else _NUMBER_ALONE
    page.write(
        f"SSCC (00) {content.tracking_number}" if content.sscc else layout.group_digits(number),
        box,
        "centre",
        bold=True,
    )


def _small_print(page: Page, content: LabelContent) -> None:
    if content.caption:
        page.block(fit_or_truncate([(replace_unprintable(content.caption), False)], _CAPTION), _CAPTION)
    if content.test or content.house:
        notice = _("Test label, not postage. Do not ship.") if content.test else _("House label, not postage")
        page.block(_one_line(notice, content.test, _NOTICE), _NOTICE, "right")
