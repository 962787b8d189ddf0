"""What a batch has cost, and the prices in it that wait for a person."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Sum

from labels.models import Label, Reason, Status
from labels.purchase import actions, waiting
from labels.shipment import Money
from packages_app.models import Batch


@dataclass(frozen=True, slots=True)
class Cost:
    bought: list[Money]
    voided: list[Money]  # Paid too, until the carrier refunds it.


@dataclass(frozen=True, slots=True)
class Approval:
    prices: list[tuple[int, Decimal, str]]  # Label, price and currency, by label.

    @property
    def totals(self) -> list[Money]:
        return _totals((currency, price) for _pk, price, currency in self.prices)

    @property
    def token(self) -> str:
        return hashlib.sha256(repr(self.prices).encode()).hexdigest()


def _totals(amounts: Iterable[tuple[str, Decimal]]) -> list[Money]:
    sums = defaultdict[str, Decimal](Decimal)
    for currency, amount in amounts:
        sums[currency] += amount
    return [Money(round(sums[currency], 2), currency) for currency in sorted(sums)]


def cost_of(batch: Batch) -> Cost:
    paid = batch.packages.filter(label__bought_at__isnull=False, label__price__isnull=False)
    sums = list(paid.values_list("status", "label__currency").annotate(Sum("label__price")))
    return Cost(
        bought=_totals((currency, total) for status, currency, total in sums if status != Status.VOIDED),
        voided=_totals((currency, total) for status, currency, total in sums if status == Status.VOIDED),
    )


def awaiting_approval(batch: Batch) -> Approval:
    held = batch.packages.filter(status=Status.NEEDS_ATTENTION, label__reason_code=Reason.PRICE)
    prices = held.order_by("label").values_list("label", "label__price", "label__currency")
    return Approval([(pk, price, currency) for pk, price, currency in prices if price is not None])


def approve(batch: Batch, token: str, count: int, actor: str) -> bool:
    """False, and nothing is approved, unless the first `count` that wait are those that `token` was shown for."""
    shown = Approval(awaiting_approval(batch).prices[:count])
    if shown.token != token:
        return False
    labels = Label.objects.filter(package__batch=batch)
    actions.approve_prices(labels.filter(reason_code=Reason.PRICE), {pk: price for pk, price, _ in shown.prices}, actor)
    waiting.start_and_wait(labels)
    return True
