"""Weights and sizes in the site's units, for pages, papers and messages. They are stored in grams and millimeters."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.utils.formats import get_format

from labels.models import SiteSettings, Units

GRAMS_PER_OUNCE = 28.349523125
MM_PER_INCH = 25.4

_in_stored_units = ContextVar("in_stored_units", default=False)


@contextmanager
def stored_units(*, enabled: bool = True) -> Iterator[None]:
    """Word messages in grams and millimeters, which the API takes on every site."""
    token = _in_stored_units.set(enabled)
    try:
        yield
    finally:
        _in_stored_units.reset(token)


def uses_pounds() -> bool:
    return not _in_stored_units.get() and SiteSettings.current().units == Units.US


def weight_unit() -> str:
    return "lb" if uses_pounds() else "kg"


def size_unit() -> str:
    return "in" if uses_pounds() else "cm"


def format_weight(grams: int, language: str | None = None) -> str:
    """`language` gives the decimal mark, and is the reader's unless given."""
    if uses_pounds():
        return pounds_and_ounces(grams, 1 if grams > 1 else 2, language)
    return f"{grams} g" if grams < 1000 or _in_stored_units.get() else f"{_number(grams / 1000, 3, language)} kg"


def pounds_and_ounces(grams: int, decimals: int, language: str | None = None) -> str:
    pounds, ounces = divmod(round(grams / GRAMS_PER_OUNCE, decimals), 16)
    parts = [f"{pounds:.0f} lb"] if pounds else []
    if ounces or not pounds:
        parts.append(f"{_number(ounces, decimals, language)} oz")
    return " ".join(parts)


def format_size(sides_mm: Iterable[int | None], language: str | None = None) -> str:
    if _in_stored_units.get():
        return " × ".join(str(side or 0) for side in sides_mm) + " mm"
    unit = size_unit()
    return " × ".join(length_in(unit, side or 0, language) for side in sides_mm) + f" {unit}"


def length_in(unit: str, millimeters: int, language: str | None = None) -> str:
    """The shortest number that reads back as the same length."""
    if unit != "in":
        return _number(millimeters / 10, 1, language)
    inches = millimeters / MM_PER_INCH
    decimals = next(each for each in (0, 1, 2) if int(round(inches, each) * MM_PER_INCH + 0.5) == millimeters)
    return _number(inches, decimals, language)


def _number(value: float, decimals: int, language: str | None) -> str:
    digits = f"{round(value, decimals):f}".rstrip("0").rstrip(".")
    return digits.replace(".", get_format("DECIMAL_SEPARATOR", language))
