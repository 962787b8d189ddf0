"""Cleaning and validating a customs declaration."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from babel.numbers import is_currency
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BeforeValidator

from labels.money import CENT
from labels.shipment import Customs, CustomsLine
from labels.units import format_weight
from packages_app.validation.countries import country_code
from packages_app.validation.measures import MAX_WEIGHT_G, plain_decimal
from packages_app.validation.text import clean_text

CONTENTS = {
    "merchandise": gettext_lazy("Merchandise"),
    "gift": gettext_lazy("Gift"),
    "documents": gettext_lazy("Documents"),
    "sample": gettext_lazy("Sample"),
    "returned_goods": gettext_lazy("Returned goods"),
}
MAX_LINES = 100
MAX_QUANTITY = 99_999
MAX_TEXT = 200
AMOUNT = re.compile(r"[0-9]{1,9}(\.[0-9]{1,2}0*)?")
HS_CODE = re.compile(r"[0-9]{6,14}")


@dataclass(frozen=True, slots=True, kw_only=True)
class CustomsLineInput:
    description: str | None = None
    quantity: int | None = None
    unit_value: str | int | float | None = None  # As it was written; the API also takes a JSON number.
    unit_weight_g: int | None = None
    origin_country: str | None = None
    hs_code: str | None = None
    sku: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CustomsInput:
    """A declaration before validation. Any part may be missing."""

    contents: str | None = None
    currency: str | None = None
    lines: tuple[CustomsLineInput, ...] = ()
    drafted: bool = False  # Labelkeep made it from an order's items; nobody asked for it.


def clean_customs(given: CustomsInput, weight_g: int | None) -> tuple[Customs, dict[str, str]]:
    """The declaration and its problems. An invalid declaration is returned too, so that a person can complete it."""
    problems = {}
    contents, currency = _text(given.contents) or "merchandise", _text(given.currency).upper()
    if contents not in CONTENTS:
        problems["customs.contents"] = _("Use one of: %(choices)s.") % {"choices": ", ".join(CONTENTS)}
    if not is_currency(currency):
        problems["customs.currency"] = _("Give the values' currency as three letters, such as USD or EUR.")

    lines, given_lines = [], given.lines
    for index, given_line in enumerate(given_lines[:MAX_LINES]):
        line, line_problems = _clean_line(given_line)
        lines.append(line)
        problems |= {f"customs.lines.{index}.{field}": message for field, message in line_problems.items()}

    total_g = sum(line.quantity * line.unit_weight_g for line in lines)
    if not lines:
        problems = {"customs": _("This package goes through customs. List what is in it.")}
    elif len(given_lines) > MAX_LINES:
        problems["customs"] = _("Use at most %(limit)s lines.") % {"limit": MAX_LINES}
    elif weight_g and total_g > weight_g:
        message = _("The items weigh %(items)s, which is more than the package's %(package)s.")
        problems["customs"] = message % {"items": format_weight(total_g), "package": format_weight(weight_g)}
    return Customs(lines=tuple(lines), currency=currency, contents=contents), problems


def _clean_line(given: CustomsLineInput) -> tuple[CustomsLine, dict[str, str]]:
    value, origin, hs_code = _text(given.unit_value), _text(given.origin_country), _text(given.hs_code)
    amount, country, digits = read_amount(value), country_code(origin), re.sub(r"[. -]", "", hs_code)
    line = CustomsLine(
        description=_text(given.description),
        quantity=given.quantity or 0,
        unit_value=(amount or Decimal(0)).quantize(CENT),
        invalid_value=None if amount else value,
        unit_weight_g=given.unit_weight_g or 0,
        origin_country=country or origin,
        hs_code=digits if HS_CODE.fullmatch(digits) else hs_code,
        sku=_text(given.sku),
    )
    problems = {}
    if not line.description:
        problems["description"] = _("Say what the item is.")
    for field in ("description", "sku"):
        if len(getattr(line, field)) > MAX_TEXT:
            problems[field] = _("Use at most %(limit)s characters.") % {"limit": MAX_TEXT}
    if not 0 < line.quantity <= MAX_QUANTITY:
        problems["quantity"] = _("Give a quantity from 1 to %(limit)s.") % {"limit": MAX_QUANTITY}
    if not amount:
        problems["unit_value"] = _("Give the value of one, above zero, such as 12.50.")
    if not 0 < line.unit_weight_g <= MAX_WEIGHT_G:
        problems["unit_weight_g"] = _("Give the weight of one.")
    if not country:
        problems["origin_country"] = _("Give the country where it was made.")
    if hs_code and not HS_CODE.fullmatch(digits):
        problems["hs_code"] = _("A tariff code has 6 to 14 digits.")
    return line, problems


def read_amount(text: str) -> Decimal | None:
    """`12.50` or `12,50`, to the cent."""
    try:
        plain = plain_decimal(text[:40], None)
    except ValueError:
        return None
    return Decimal(plain) if plain and AMOUNT.fullmatch(plain) else None


def _set_invalid_values_aside(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    lines = [
        line if read_amount(line["unit_value"]) else line | {"unit_value": 0, "invalid_value": line["unit_value"]}
        for line in stored["lines"]
    ]
    return stored | {"lines": lines}


# What `clean_customs` returned, as it is read back from JSON, where a line's value may be any text.
UncheckedCustoms = Annotated[Customs, BeforeValidator(_set_invalid_values_aside)]


def _text(value: str | float | None) -> str:
    return "" if value is None else clean_text(str(value))
