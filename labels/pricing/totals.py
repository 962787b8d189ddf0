"""What many shipments are expected to cost, without asking the provider about each of thousands."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from labels.models import Provider
from labels.money import CENT, Money
from labels.pricing.offers import PriceBook, Source, lane_of, refreshed
from labels.rates import choose
from labels.resilience.reads import DEADLINE_S
from labels.shipment import Shipment

MAX_ASKED = 40  # A fifth of a minute's calls at the strictest carrier.
MIN_TIME_S = 1.5


@dataclass(frozen=True)
class ExpectedCost:
    quoted: list[Money | None]  # For each shipment, where a quote gives its own price.
    totals: list[Money]  # By currency. Shipments with no price count at the average of the others.
    sources: Counter[Source]  # How many shipments have a price from where.


def expected_cost(shipments: Sequence[Shipment], provider: Provider) -> ExpectedCost:
    book = PriceBook(provider, shipments)
    by_lane = {lane_of(shipment): shipment for shipment in shipments}
    offers = {lane: book.offer(shipment) for lane, shipment in by_lane.items()}

    stale = [lane for lane, offer in offers.items() if offer.source != Source.LIVE]
    sample, give_up_at = stale[:: -(-len(stale) // MAX_ASKED) or 1], time.monotonic() + DEADLINE_S + MIN_TIME_S
    for start in range(0, len(sample), provider.max_concurrency):
        if (left_s := give_up_at - time.monotonic()) < MIN_TIME_S:
            break
        lanes = sample[start : start + provider.max_concurrency]
        asked = refreshed([(provider, by_lane[lane]) for lane in lanes], [offers[lane] for lane in lanes], left_s)
        offers.update(zip(lanes, asked, strict=True))

    quoted: list[Money | None] = []
    sums, sources = defaultdict[str, Decimal](Decimal), Counter[Source]()
    for shipment in shipments:
        offer = offers[lane_of(shipment)]
        rate = choose(offer.rates, shipment.service)
        sources[offer.source if rate else Source.NONE] += 1
        quoted.append(rate.price if rate and offer.at else None)
        if rate:
            sums[rate.currency] += rate.amount
    priced = len(shipments) - sources[Source.NONE]
    totals = [Money((total * len(shipments) / priced).quantize(CENT), currency) for currency, total in sums.items()]
    return ExpectedCost(quoted, totals, sources)
