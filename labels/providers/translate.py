"""The conversions that carriers' adapters share."""

import textwrap
from datetime import UTC, datetime
from decimal import ROUND_CEILING, Decimal, InvalidOperation

from django.utils.translation import gettext as _

from labels.shipment import Address, Shipment

GRAMS_PER_OUNCE = Decimal("28.349523125")
MM_PER_INCH = Decimal("25.4")
MAX_AMOUNT = 10**11


def ounces(grams: int) -> Decimal:
    """Rounded up to a tenth, so that postage is never short and 1 g is never 0.

    Half a gram is subtracted first, because a weight typed as 16 oz was stored as 454 g and must not become 16.1.
    """
    return _round_up_to_tenth((grams - Decimal("0.5")) / GRAMS_PER_OUNCE)


def inches(millimetres: int) -> Decimal:
    return _round_up_to_tenth((millimetres - Decimal("0.5")) / MM_PER_INCH)


def _round_up_to_tenth(value: Decimal) -> Decimal:
    return value.quantize(Decimal("0.1"), ROUND_CEILING)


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
