"""The prices of a scanned order that wait for the packer's approval."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from labels.models import Label
from labels.money import Money, totals_by_currency
from labels.purchase import actions
from packages_app.common.views import version_of
from packages_app.models import Package

SESSION_KEY = "price_question"


@dataclass(frozen=True, slots=True)
class PriceQuestion:
    labels: list[Label]

    @classmethod
    def about(cls, boxes: Sequence[Package]) -> Self | None:
        labels = [box.label for box in boxes if box.label and box.label.awaits_approval and not box.warning]
        return cls(labels) if labels else None

    @property
    def totals(self) -> list[Money]:
        return totals_by_currency(Money(each.price, each.currency) for each in self.labels if each.price is not None)

    @property
    def version(self) -> str:
        """An approval counts only for the labels and prices that were shown."""
        return version_of([(each.pk, str(each.price), each.currency) for each in self.labels])

    def approve(self, actor: str) -> None:
        for label in self.labels:
            with suppress(actions.NotPossible):  # Someone else has just decided.
                if label.price is not None:
                    actions.approve_price(label, label.price, actor)
