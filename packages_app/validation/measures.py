"""Weights and lengths as people write them: `1,5 kg`, `2 lb 3 oz`, `1 1/2 in`."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from django.utils.translation import gettext as _

from labels.units import format_size, format_weight, uses_pounds
from packages_app.validation.text import clean_text, folded

MAX_WEIGHT_G = 2_000_000
MAX_LENGTH_MM = 10_000
MAX_CHARACTERS = 60

TERM = re.compile(r"(?:(?:([0-9]+) )?([0-9]+)/([0-9]+)|([0-9.,]*[0-9]))\s*([^\W\d_]+\.?|\")?[\s,]*")
GROUPED = {".": re.compile(r"[1-9][0-9]{0,2}(\.[0-9]{3})+"), ",": re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+")}
SMALL_THOUSANDS = re.compile(r"[1-9][0-9]?[.,][0-9]{3}")  # 350.000 g is more likely a database's 350 g than 350 kg.
SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[Ee][+-][0-9]{1,2}")
FRACTIONS = str.maketrans({"¼": " 1/4", "½": " 1/2", "¾": " 3/4"})


def _units(**spellings: tuple[str, str]) -> dict[str, Fraction]:
    return {word: Fraction(size) for unit, (size, message) in spellings.items() for word in (unit, *message.split())}


WEIGHT_UNITS = _units(
    g=("1", "gr grs gm gram gramm gramme grama gramo"),
    kg=("1000", "kilo quilo kilogram kilogramm kilogramme kilogramo quilograma"),
    oz=("28.349523125", "ounce onca onza once unze unzen"),
    lb=("453.59237", "pound libra"),
)
LENGTH_UNITS = _units(
    mm=("1", "millimeter millimetre milimetro"),
    cm=("10", "centimeter centimetre centimetro zentimeter"),
    m=("1000", "meter metre metro"),
    inch=("25.4", "in inches polegada pulgada pouce zoll"),
    ft=("304.8", "foot feet"),
)


@dataclass(frozen=True, eq=False)
class _Measure:
    units: dict[str, Fraction]
    limit: int
    metric_examples: str
    us_examples: str
    too_large: Callable[[], str]

    def unit_size(self, word: str) -> Fraction | None:
        key = "in" if word == '"' else folded(word)
        return self.units.get(key) or self.units.get(key.removesuffix("s"))


WEIGHT = _Measure(
    WEIGHT_UNITS,
    MAX_WEIGHT_G,
    "500 g, 1.5 kg",
    "12 oz, 2 lb 3 oz",
    lambda: _("That is more than %(limit)s. Check the unit.") % {"limit": format_weight(MAX_WEIGHT_G)},
)
LENGTH = _Measure(
    LENGTH_UNITS,
    MAX_LENGTH_MM,
    "30 cm",
    "12 in",
    lambda: _("That is more than %(limit)s. Check the unit.") % {"limit": format_size([MAX_LENGTH_MM])},
)


def weight_hint() -> str:
    examples = WEIGHT.us_examples if uses_pounds() else WEIGHT.metric_examples
    return _("Include the unit, such as %(examples)s.") % {"examples": examples}


def weight_unit_size(word: str) -> Fraction | None:
    return WEIGHT.unit_size(word)


def is_weight_unit(word: str) -> bool:
    return WEIGHT.unit_size(word) is not None


def is_length_unit(word: str) -> bool:
    return LENGTH.unit_size(word) is not None


def parse_weight(text: str, default_unit: str | None = None, decimal_mark: str | None = None) -> int:
    """Grams, never rounded to zero. Raises ValueError with a message for the operator."""
    return _parse(WEIGHT, text, default_unit, decimal_mark)


def parse_length(text: str, default_unit: str | None = None, decimal_mark: str | None = None) -> int:
    """Millimetres, never rounded to zero. Raises ValueError with a message for the operator."""
    return _parse(LENGTH, text, default_unit, decimal_mark)


@lru_cache(maxsize=4096)
def _parse(measure: _Measure, text: str, default_unit: str | None, decimal_mark: str | None) -> int:
    text = clean_text(unicodedata.normalize("NFKC", text[: MAX_CHARACTERS * 4].translate(FRACTIONS)))
    if SCIENTIFIC.fullmatch(text):
        text, decimal_mark = f"{Decimal(text.replace(',', '.')):f}", "."
    terms = list(TERM.finditer(text)) if len(text) <= MAX_CHARACTERS else []
    sizes = [measure.unit_size(term[5] or (default_unit if len(terms) == 1 else "") or "") for term in terms]
    known_sizes = [size for size in sizes if size]
    is_fully_parsed = terms and "".join(term[0] for term in terms) == text
    if not is_fully_parsed or len(known_sizes) < len(terms) or known_sizes != sorted(set(known_sizes), reverse=True):
        examples = measure.us_examples if uses_pounds() else measure.metric_examples
        raise ValueError(_("Give a number above zero with its unit, such as %(examples)s.") % {"examples": examples})

    total = sum(_amount(term, size, decimal_mark) * size for term, size in zip(terms, known_sizes, strict=True))
    if total <= 0:
        raise ValueError(_("It must be above zero."))
    if total > measure.limit:
        raise ValueError(measure.too_large())
    return max(1, int(total + Fraction(1, 2)))


def _amount(term: re.Match[str], unit_size: Fraction, decimal_mark: str | None) -> Fraction:
    whole, numerator, denominator, digits = term.group(1, 2, 3, 4)
    try:
        if digits is None:
            return int(whole or 0) + Fraction(int(numerator), int(denominator))
        if unit_size == 1 and decimal_mark is None and SMALL_THOUSANDS.fullmatch(digits):
            return Fraction(re.sub(r"[.,]", "", digits))  # In g or mm, 1.500 means 1500.
        plain = plain_decimal(digits, decimal_mark)
        if plain is not None:
            return Fraction(plain)
    except (ValueError, ZeroDivisionError):
        raise ValueError(_("“%(value)s” is not a number.") % {"value": term[0].strip()}) from None
    as_whole, as_decimal = re.sub(r"[.,]", "", digits), digits.rstrip("0").rstrip(".,")
    message = _("“%(value)s” could mean %(whole)s or %(decimal)s. Write it as one of those.")
    if as_decimal == digits:
        as_decimal += "0"
    raise ValueError(message % {"value": digits, "whole": as_whole, "decimal": as_decimal})


def plain_decimal(digits: str, decimal_mark: str | None) -> str | None:
    """The number with a point and no grouping, or None if its one mark could be decimal or grouping."""
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return digits
    last = marks[-1]
    if GROUPED[last].fullmatch(digits):
        if len(marks) > 1 or decimal_mark not in (None, last):
            return digits.replace(last, "")
        if decimal_mark is None:
            return None
    before, _mark, after = digits.rpartition(last)
    other = "," if last == "." else "."
    if len(marks) > 1 and not GROUPED[other].fullmatch(before):
        raise ValueError(digits)
    return f"{before.replace(other, '')}.{after}"
