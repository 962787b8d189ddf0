"""A preview's expected total. It is kept with the upload, so that Buy holds each row to the price that was shown."""

import time
from dataclasses import dataclass
from typing import Any, Self

from labels.money import Money
from labels.pricing.offers import Source, offers_for
from labels.pricing.totals import expected_cost
from labels.serialization import Serializable
from packages_app.models import Upload
from packages_app.orders.checking import CheckedRow, RowAction
from packages_app.orders.plan import Plan

FRESH_S = 120  # Paging must not use up the carrier's calls, but one that was down deserves another try.


@dataclass(frozen=True, kw_only=True)
class Pricing(Serializable):
    fingerprint: str  # Of the plan that was priced.
    at: float
    totals: list[Money]
    sources: dict[str, int]
    quotes: dict[int, Money]  # By row.

    @classmethod
    def saved_for(cls, upload: Upload, fingerprint: str) -> Self | None:
        kept: dict[str, Any] = upload.pricing or {}
        return cls.from_json(kept) if kept.get("fingerprint") == fingerprint else None

    @property
    def is_fresh(self) -> bool:
        return time.time() - self.at < FRESH_S

    @property
    def is_all_live(self) -> bool:
        return set(self.sources) == {Source.LIVE}


def price(upload: Upload, plan: Plan, fingerprint: str) -> Pricing:
    """Asks the provider, so it can take a few seconds."""
    rows = [entry.checked for entry in plan.entries]
    to_buy = [each for each in rows if each.action == RowAction.BUY]
    if not to_buy:
        _learn_services(rows)
    cost = expected_cost([each.shipment for each in to_buy], plan.provider)
    quotes = zip(to_buy, cost.quoted, strict=True)
    pricing = Pricing(
        fingerprint=fingerprint,
        at=time.time(),
        totals=cost.totals,
        sources={source.value: count for source, count in cost.sources.items()},
        quotes={each.row.number: quote for each, quote in quotes if quote},
    )
    Upload.objects.filter(pk=upload.pk).update(pricing=pricing.to_json())
    return pricing


def _learn_services(rows: list[CheckedRow]) -> None:
    """While every row waits for a service, one quote tells which there are to choose from."""
    if sample := next((each for each in rows if each.problems.keys() == {"service"}), None):
        offers_for(sample.shipment, [sample.provider])
