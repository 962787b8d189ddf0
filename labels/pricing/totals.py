"""The expected cost of many shipments, from stored prices and a sample of live ones."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from labels.chunking import chunked
from labels.models import Provider, Quote
from labels.money import CENT, Money, totals_by_currency
from labels.pricing.offers import Offer, Source, StoredPrices, lane_of, refresh_offers
from labels.rates import choose
from labels.resilience.reads import DEADLINE_S
from labels.shipment import Shipment

MAX_RATE_REQUESTS = 40  # In a minute, from all pages together: a fifth of the strictest carrier's limit.
MAX_FOR_VISIBLE = 30  # The rest sample the whole, so that a list sorted by weight does not skew its total.
MIN_REQUEST_TIME_S = 1.5


@dataclass(frozen=True, slots=True)
class Price:
    amount: Money | None = None
    source: Source = Source.NONE

    @property
    def quoted(self) -> Money | None:
        """The amount, if it is the provider's own."""
        return self.amount if self.source in (Source.LIVE, Source.EARLIER) else None


def prices_for(shipments: Sequence[Shipment], provider: Provider, visible: int = 0) -> list[Price]:
    """Takes a few seconds at most. The first `visible` shipments are on someone's screen, and are asked about first."""
    stored = StoredPrices(provider, shipments)
    lanes = list(map(lane_of, shipments))
    by_lane = dict(zip(lanes, shipments, strict=True))
    offers = {lane: stored.offer(shipment) for lane, shipment in by_lane.items()}

    recent = Quote.objects.filter(provider=provider, at__gt=timezone.now() - timedelta(minutes=1)).count()
    deadline = time.monotonic() + DEADLINE_S + MIN_REQUEST_TIME_S
    for wave in chunked(_to_ask(offers, set(lanes[:visible]), MAX_RATE_REQUESTS - recent), provider.max_concurrency):
        if (remaining_s := deadline - time.monotonic()) < MIN_REQUEST_TIME_S:
            break
        pairs = [(provider, by_lane[lane]) for lane in wave]
        offers.update(zip(wave, refresh_offers(pairs, [offers[lane] for lane in wave], remaining_s), strict=True))

    rates = [choose(offers[lane].rates, shipment.service) for lane, shipment in zip(lanes, shipments, strict=True)]
    return [
        Price(rate.price, offers[lane].source) if rate else Price() for lane, rate in zip(lanes, rates, strict=True)
    ]


def _to_ask(offers: dict[str, Offer], visible: set[str], limit: int) -> list[str]:
    """Lanes that were never quoted come before those with an old quote."""
    never = [lane for lane, offer in offers.items() if offer.at is None]
    first = [lane for lane in never if lane in visible][:MAX_FOR_VISIBLE]
    rest = [lane for lane in never if lane not in first]
    sample = rest[:: math.ceil(len(rest) / max(1, limit - len(first))) or 1]
    old = [lane for lane, offer in offers.items() if offer.source == Source.EARLIER]
    return list(dict.fromkeys(first + sample + rest + old))[: max(0, limit)]


def split_quote(total: Money, boxes: Sequence[Shipment], provider: Provider) -> list[Money]:
    """Each box's share of a price that was shown for all of them, by its own stored price. The shares add up to it."""
    if len(boxes) == 1:
        return [total]
    stored = StoredPrices(provider, boxes)
    rates = [choose(stored.offer(box).rates, box.service) for box in boxes]
    parts = [rate.price.amount for rate in rates if rate and rate.price.amount]
    if len(parts) < len(boxes):
        parts = [Decimal(1)] * len(boxes)
    shares = [(total.amount * part / sum(parts)).quantize(CENT) for part in parts[:-1]]
    return [Money(share, total.currency) for share in (*shares, total.amount - sum(shares))]


def highest_prices(prices: Sequence[Price]) -> list[Money]:
    """One for each currency."""
    ascending = sorted((price.amount for price in prices if price.amount), key=lambda each: each.amount)
    return list({each.currency: each for each in ascending}.values())


def expected_total(prices: Sequence[Price], count: int) -> list[Money]:
    """For `count` parcels, by currency. Those with no price count at the average of the others."""
    known = [price.amount for price in prices if price.amount]
    totals = totals_by_currency(known)
    return [Money((total.amount * count / len(known)).quantize(CENT), total.currency) for total in totals]
