"""An exact amount in one currency."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import get_territory_currencies

from labels.serialization import Serializable

CENT = Decimal("0.01")


@dataclass(frozen=True, slots=True)
class Money(Serializable):
    amount: Decimal  # A string in JSON, so that it stays exact.
    currency: str

    def __str__(self) -> str:
        return f"{self.amount} {self.currency}"


def floor_to_cent(number: float) -> Decimal:
    """Prices are whole cents, so a cap that is rounded down allows exactly the same ones."""
    return math.floor(Decimal(str(number)) / CENT) * CENT


def currency_of(country: str) -> str:
    """Empty for a country that is unknown or has none."""
    return next(iter(get_territory_currencies(country)), "")


def totals_by_currency(prices: Iterable[Money]) -> list[Money]:
    """One total for each currency, to the cent, in alphabetical order."""
    sums = defaultdict[str, Decimal](Decimal)
    for price in prices:
        sums[price.currency] += price.amount
    return [Money(sums[currency].quantize(CENT), currency) for currency in sorted(sums)]
