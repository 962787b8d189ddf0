"""The boxes for a shipment's own text, and the lines that go in them. The fit check and the drawing share both."""

from labels.documents.addresses import format_address
from labels.documents.fonts import replace_unprintable
from labels.documents.page import INNER_WIDTH, MARGIN
from labels.documents.typesetting import Box, Line
from labels.shipment import Address, Shipment

# 17 dots are 6 pt, the least that a thermal printer keeps legible; the recipient gets 8 pt or more.
SENDER = Box(MARGIN, 48, 520, 166, max_size=25, min_size=17)
SERVICE = Box(MARGIN, 228, 520, 80, max_size=56, min_size=17)
RECIPIENT = Box(MARGIN + 24, 352, INNER_WIDTH - 24, 298, max_size=48, min_size=23)
REFERENCE = Box(MARGIN, 766, 560, 62, max_size=40, min_size=17)
INVOICE = Box(MARGIN, 718, 580, 28, max_size=23, min_size=17)
LOGO = Box(368, MARGIN, 180, 180, max_size=0, min_size=0)
SENDER_BESIDE_LOGO = SENDER._replace(width=328)
_SERVICE_OF_RETURN = SERVICE._replace(left=268, width=280)
_ACCESS_KEY_DIGITS = 44

PRINTED_FIELDS = (
    "name", "company", "street1", "number", "street2", "district", "city", "state", "postal_code", "country", "phone"
)  # fmt: skip


def address_text(address: Address, home_country: str = "", *, emphasis: bool = True) -> list[Line]:
    lines = [
        (replace_unprintable(text), emphasized and emphasis)
        for text, emphasized in format_address(address, home_country)
    ]
    if phone := replace_unprintable(address.phone):
        lines.append((f"Tel. {phone}", False))
    return lines


def service_box(shipment: Shipment) -> Box:
    return _SERVICE_OF_RETURN if shipment.is_return else SERVICE


def recipient_and_notes_boxes(count: int) -> tuple[Box, Box]:
    """Notes use the bottom of the recipient's box, which keeps room for eight lines."""
    height = min(72, 34 * count)
    notes = Box(MARGIN, RECIPIENT.top + RECIPIENT.height + 3 - height, INNER_WIDTH, height, max_size=28, min_size=17)
    return RECIPIENT._replace(height=RECIPIENT.height - height - 8), notes


def notes_text(shipment: Shipment) -> list[Line]:
    return [(text, False) for note in shipment.notes if (text := replace_unprintable(note))]


def invoice_text(shipment: Shipment) -> list[Line]:
    number = replace_unprintable(shipment.invoice_number)
    return [(group_digits(number) if len(number) == _ACCESS_KEY_DIGITS else number, True)]


def group_digits(number: str) -> str:
    """Split a long number into groups of four, so that it is easier to read and type."""
    if len(number) < 12 or not number.isdigit():
        return number
    return " ".join([number[start : start + 4] for start in range(0, len(number), 4)])


def bold_text(text: str) -> list[Line]:
    return [(replace_unprintable(text), True)]
