"""The expected cost of many shipments, from stored prices and a sample of live ones."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from labels.chunking import chunked
from labels.models import Provider
from labels.money import CENT, Money
from labels.pricing.offers import Source, StoredPrices, lane_of, refresh_offers
from labels.rates import choose
from labels.resilience.reads import DEADLINE_S
from labels.shipment import Shipment

MAX_RATE_REQUESTS = 40  # A fifth of the strictest carrier's limit for one minute.
MIN_REQUEST_TIME_S = 1.5


@dataclass(frozen=True)
class ExpectedCost:
    quoted: list[Money | None]  # Each shipment's quoted price, or None if it has no quote.
    totals: list[Money]  # By currency. Shipments with no price count at the average of the others.
    sources: Counter[Source]  # The number of shipments priced from each source.


def expected_cost(shipments: Sequence[Shipment], provider: Provider) -> ExpectedCost:
    stored = StoredPrices(provider, shipments)
    by_lane = {lane_of(shipment): shipment for shipment in shipments}
    offers = {lane: stored.offer(shipment) for lane, shipment in by_lane.items()}

    stale = [lane for lane, offer in offers.items() if offer.source != Source.LIVE]
    sample, deadline = (
        stale[:: math.ceil(len(stale) / MAX_RATE_REQUESTS) or 1],
        time.monotonic() + DEADLINE_S + MIN_REQUEST_TIME_S,
    )
    for lanes in chunked(sample, provider.max_concurrency):
        if (remaining_s := deadline - time.monotonic()) < MIN_REQUEST_TIME_S:
            break
        refreshed = refresh_offers(
            [(provider, by_lane[lane]) for lane in lanes], [offers[lane] for lane in lanes], remaining_s
        )
        offers.update(zip(lanes, refreshed, strict=True))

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
