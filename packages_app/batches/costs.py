"""What a batch has cost, and the prices in it that need approval."""

import hashlib
from dataclasses import dataclass

from django.db.models import Count, Sum

from labels.models import Label, Provider, Reason, Status
from labels.money import Money, totals_by_currency
from labels.purchase import actions, waiting
from packages_app.models import Batch


@dataclass(frozen=True, slots=True)
class Cost:
    bought: list[Money]
    voided: list[Money]  # Still paid for, until the carrier refunds them.
    unknown: int  # Labels in use whose provider gave no price. House labels cost nothing.


@dataclass(frozen=True, slots=True)
class Approval:
    prices: list[tuple[int, Money]]  # Each label's id and price, ordered by id.

    @property
    def totals(self) -> list[Money]:
        return totals_by_currency(price for _pk, price in self.prices)

    @property
    def token(self) -> str:
        return hashlib.sha256(repr(self.prices).encode()).hexdigest()


def cost_of(batch: Batch) -> Cost:
    charged = batch.packages.filter(label__bought_at__isnull=False, label__pay_on_use=False)
    paid = charged.filter(label__price__isnull=False)
    sums = list(paid.values_list("status", "label__currency").annotate(Sum("label__price")))
    unpriced = charged.filter(label__price=None).exclude(status=Status.VOIDED)
    counts = dict(unpriced.values_list("label__provider").annotate(count=Count("*")))
    return Cost(
        unknown=sum(counts[each.pk] for each in Provider.objects.filter(pk__in=counts) if not each.adapter.offline),
        bought=totals_by_currency(
            Money(total, currency) for status, currency, total in sums if status != Status.VOIDED
        ),
        voided=totals_by_currency(
            Money(total, currency) for status, currency, total in sums if status == Status.VOIDED
        ),
    )


def awaiting_approval(batch: Batch) -> Approval:
    held = batch.packages.filter(status=Status.NEEDS_ATTENTION, label__reason_code=Reason.PRICE)
    prices = held.order_by("label").values_list("label", "label__price", "label__currency")
    return Approval([(pk, Money(price, currency)) for pk, price, currency in prices if price is not None])


def approve(batch: Batch, token: str, count: int, actor: str) -> bool:
    """Approve the first `count` held prices. Returns False, and approves none, if they no longer match `token`."""
    shown = Approval(awaiting_approval(batch).prices[:count])
    if shown.token != token:
        return False
    labels = Label.objects.filter(package__batch=batch)
    actions.approve_prices(
        labels.filter(reason_code=Reason.PRICE), {pk: price.amount for pk, price in shown.prices}, actor
    )
    waiting.start_and_wait(labels)
    return True
