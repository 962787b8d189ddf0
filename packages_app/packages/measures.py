"""Amounts of money as the reader writes them."""

from decimal import Decimal

from django.utils import formats


def money(amount: Decimal, currency: str) -> str:
    return f"{formats.number_format(amount, 2, force_grouping=True)}\N{NO-BREAK SPACE}{currency}"
