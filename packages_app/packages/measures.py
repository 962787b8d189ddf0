"""Weights, lengths and amounts as the reader writes them."""

from decimal import Decimal

from django.utils import formats

from packages_app.packages.autofill.units import weight_text


def weight(grams: int | None, unit: str = "") -> str:
    """In pounds and ounces for those who weigh in them, where that is exact."""
    if grams is None:
        return "\N{EN DASH}"
    if unit in ("lb", "oz") and (text := weight_text(grams, unit)).endswith(("lb", "oz")):
        return text
    return f"{grams} g" if grams < 1000 else f"{formats.number_format(Decimal(grams) / 1000)} kg"


def centimetres(millimetres: int) -> str:
    return formats.number_format(Decimal(millimetres) / 10)


def money(amount: Decimal, currency: str) -> str:
    return f"{formats.number_format(amount, 2, force_grouping=True)}\N{NO-BREAK SPACE}{currency}"
