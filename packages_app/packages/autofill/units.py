"""Formatting grams and millimetres in an operator's units, when the text parses back to exactly the same value."""

from django.utils.formats import get_format

from packages_app.validation import parse_length, parse_weight
from packages_app.validation.measures import LENGTH_UNITS, WEIGHT_UNITS


def weight_text(grams: int, unit: str) -> str:
    candidates = [f"{grams / 1000:.2f}".rstrip("0").rstrip(".") + " kg"] if unit == "kg" and grams >= 1000 else []
    if unit in ("lb", "oz") and (ounces := round(float(grams / WEIGHT_UNITS["oz"]), 1)):
        pounds, rest = divmod(ounces, 16)
        candidates = [" ".join(f"{amount:g} {word}" for amount, word in ((pounds, "lb"), (rest, "oz")) if amount)]
    return _localize(next((text for text in candidates if parse_weight(text) == grams), f"{grams} g"))


def size_text(millimetres: int, unit: str) -> str:
    """A number in `unit`, or millimetres with their unit if no such number is exact."""
    if unit != "in":
        return _localize(f"{millimetres / 10:g}")
    inches = float(millimetres / LENGTH_UNITS["in"])
    candidates = (
        f"{rounded:g}" for digits in (0, 1, 2) if (rounded := round(inches, digits)) and rounded <= inches + 0.02
    )
    return _localize(
        next((text for text in candidates if parse_length(text, unit) == millimetres), f"{millimetres} mm")
    )


def _localize(text: str) -> str:
    return text.replace(".", get_format("DECIMAL_SEPARATOR"))
