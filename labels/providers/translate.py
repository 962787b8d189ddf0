"""The conversions that carriers' adapters share."""

import textwrap
from datetime import UTC, date, datetime
from decimal import ROUND_CEILING, Decimal, InvalidOperation

from django.utils import timezone
from django.utils.translation import gettext as _

from labels.carriers import carrier_key
from labels.shipment import Address, Shipment

GRAMS_PER_OUNCE = Decimal("28.349523125")
MM_PER_INCH = Decimal("25.4")
TENTH = Decimal("0.1")
MAX_AMOUNT = 10**11


def ounces(grams: int) -> Decimal:
    """Rounded up to a tenth, so that postage is never short and 1 g is never 0.

    Half a gram is subtracted first, because a weight typed as 16 oz was stored as 454 g and must not become 16.1.
    """
    return _round_up_to_tenth((grams - Decimal("0.5")) / GRAMS_PER_OUNCE)


def inches(millimetres: int) -> Decimal:
    return _round_up_to_tenth((millimetres - Decimal("0.5")) / MM_PER_INCH)


def _round_up_to_tenth(value: Decimal) -> Decimal:
    return value.quantize(TENTH, ROUND_CEILING)


def customs_ounces(shipment: Shipment) -> list[Decimal]:
    """Each customs line's total weight. USPS refuses a line of 0, and lines that together outweigh the parcel.

    Each line is rounded up, so tenths are then taken back from the lines that gained the most.
    """
    grams = [line.unit_weight_g * line.quantity for line in shipment.customs.lines] if shipment.customs else []
    weights, parcel = [ounces(each) for each in grams], parcel_ounces(shipment)
    while sum(weights) > parcel:
        reducible = (index for index, weight in enumerate(weights) if weight > TENTH)
        weights[max(reducible, key=lambda index: weights[index] - grams[index] / GRAMS_PER_OUNCE)] -= TENTH
    return weights


def parcel_ounces(shipment: Shipment) -> Decimal:
    """At least a tenth for each customs line, which is the least that a line can weigh."""
    return max(ounces(shipment.weight_g), TENTH * len(shipment.customs.lines if shipment.customs else ()))


def future_ship_date(shipment: Shipment) -> date | None:
    """None means today, which is every provider's default. Carriers refuse a day that has passed."""
    day = shipment.options.ship_date
    return day if day and day > timezone.localdate(timezone=timezone.get_default_timezone()) else None


def may_go_by_usps(shipment: Shipment) -> bool:
    packaging = shipment.options.packaging
    wanted = packaging.carrier if packaging else carrier_key(shipment.named_service)
    return shipment.sender.country == "US" and not wanted.startswith(("ups", "fedex", "dhl"))


def shop_and_customer(shipment: Shipment) -> tuple[Address, Address]:
    """From and to, for a provider that swaps a return's addresses itself. A return's sender is the customer."""
    return (shipment.recipient, shipment.sender) if shipment.is_return else (shipment.sender, shipment.recipient)


def street_lines(address: Address, limit: int) -> tuple[str, str] | None:
    """The street, number and district on a carrier's two lines. None if they cannot fit: text is never cut."""
    first = " ".join(filter(None, _street_and_number(address)))
    second = ", ".join(filter(None, [address.street2, address.district]))
    if len(first) <= limit and len(second) <= limit:
        return first, second
    lines = textwrap.wrap(", ".join(filter(None, [first, second])), limit, break_long_words=False)
    if len(lines) > 2 or any(len(line) > limit for line in lines):
        return None
    return lines[0], "".join(lines[1:])


def _street_and_number(address: Address) -> tuple[str, str]:
    number_first = address.country in ("US", "CA", "GB", "IE", "AU", "NZ", "FR")
    return (address.number, address.street1) if number_first else (address.street1, address.number)


def street_problems(shipment: Shipment, limit: int) -> dict[str, str]:
    message = _("This carrier takes two street lines of %(limit)s characters. Shorten the street.") % {"limit": limit}
    addresses = {"sender": shipment.sender, "recipient": shipment.recipient}
    return {f"{role}.street1": message for role, address in addresses.items() if street_lines(address, limit) is None}


def amount(value: object) -> Decimal | None:
    """A price from a JSON string or number. None for anything that is not one."""
    try:
        number = Decimal(str(value))
        return number.quantize(Decimal("0.01")) if 0 <= number < MAX_AMOUNT else None
    except InvalidOperation:
        return None


def moment(value: object) -> datetime | None:
    """An ISO 8601 time, taken as UTC where it names no zone."""
    try:
        parsed = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
