"""Grams and millimeters as a form's text, which reads back as exactly the same value."""

from django.utils.formats import get_format

from labels import units
from packages_app.validation import parse_weight


def weight_text(grams: int, unit: str = "") -> str:
    """`unit` is the one that the form is set to, and otherwise the site's."""
    unit = unit or units.weight_unit()
    if unit in ("lb", "oz"):
        candidates = [units.pounds_and_ounces(grams, decimals) for decimals in (1, 2)]
        return candidates[0] if grams > 1 and parse_weight(candidates[0]) == grams else candidates[1]
    if unit == "kg" and grams >= 1000 and grams % 10 == 0:  # Three decimals could be read as thousands.
        return f"{grams / 1000:g} kg".replace(".", get_format("DECIMAL_SEPARATOR"))
    return f"{grams} g"


def size_text(millimeters: int, unit: str) -> str:
    return units.length_in(unit, millimeters)
