"""The prices that a page showed. It sends them back with Buy, so that each order is held to its own."""

from dataclasses import dataclass, field
from typing import Self

from django.core import signing
from django.core.exceptions import BadRequest
from django.http import QueryDict

from labels.money import Money
from labels.serialization import Serializable
from packages_app.common.views import version_of

SALT = "orders.quotes"


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownPrices(Serializable):
    quotes: dict[str, Money] = field(default_factory=dict)  # By `quote_key`.
    totals: dict[str, list[Money]] = field(default_factory=dict)  # By `total_key`.
    highest: dict[str, list[Money]] = field(default_factory=dict)  # In each of those totals.

    @classmethod
    def from_form(cls, data: QueryDict) -> Self:
        merged = cls()
        for token in data.getlist("prices"):
            try:
                part = cls.from_json(signing.Signer(salt=SALT).unsign_object(token))
            except signing.BadSignature as error:
                raise BadRequest from error
            merged.quotes.update(part.quotes)
            merged.totals.update(part.totals)
            merged.highest.update(part.highest)
        return merged

    @property
    def token(self) -> str:
        return signing.Signer(salt=SALT).sign_object(self.to_json(), compress=True)


def quote_key(order_id: int, version: int) -> str:
    return f"{order_id}.{version}"


def total_key(versions: dict[int, int]) -> str:
    """A total holds only for exactly the orders that it was worked out for."""
    return version_of(versions)
