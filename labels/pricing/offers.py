"""Prices to show before buying: live, else the last quote, else an admin's estimate, else none."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from operator import methodcaller

from django.utils import timezone

from labels.models import Estimate, Provider, Quote
from labels.providers.connection import storable_rate
from labels.providers.errors import NotOffered
from labels.rates import Rate
from labels.resilience import reads
from labels.shipment import Shipment

STILL_LIVE = timedelta(minutes=10)  # Editing a form must not ask the same question again and again.
KEPT = timedelta(days=30)
LANES_PER_QUERY = 900


class Source(StrEnum):
    LIVE = "live"
    EARLIER = "earlier"
    ESTIMATE = "estimate"
    NONE = "none"


@dataclass(frozen=True)
class Offer:
    provider: Provider
    source: Source = Source.NONE
    rates: list[Rate] = field(default_factory=list)
    at: datetime | None = None
    refusal: str = ""  # Why the provider will not carry it, in its own words.


def offers_for(shipment: Shipment, providers: Sequence[Provider]) -> list[Offer]:
    """One for each provider, within a few seconds whatever they do."""
    pairs = [(provider, shipment) for provider in providers]
    return refreshed(pairs, [PriceBook(provider, [shipment]).offer(shipment) for provider in providers])


def refreshed(
    pairs: Sequence[tuple[Provider, Shipment]], known: Sequence[Offer], deadline_s: float = reads.DEADLINE_S
) -> list[Offer]:
    """Ask for those that are not live. Any that gets no answer stays as it was."""
    offers = list(known)
    stale = [place for place, offer in enumerate(offers) if offer.source != Source.LIVE]
    answers = reads.read_all([(pairs[place][0], methodcaller("rates", pairs[place][1])) for place in stale], deadline_s)
    for place, answer in zip(stale, answers, strict=True):
        provider, shipment = pairs[place]
        if answer.value:
            offers[place] = _remember(provider, shipment, answer.value)
        elif answer.refusal and not isinstance(answer.refusal, NotOffered):
            offers[place] = Offer(provider, refusal=answer.message)
    return offers


def _remember(provider: Provider, shipment: Shipment, rates: list[Rate]) -> Offer:
    shown = sorted(map(_for_showing, rates), key=lambda rate: rate.amount)
    quote = Quote(
        provider=provider, lane=lane_of(shipment), rates=[rate.to_json() for rate in shown], at=timezone.now()
    )
    Quote.objects.bulk_create(
        [quote], update_conflicts=True, unique_fields=["provider", "lane"], update_fields=["rates", "at"]
    )
    return Offer(provider, Source.LIVE, shown, quote.at)


def _for_showing(rate: Rate) -> Rate:
    """With no id, so that nothing can be bought from it."""
    return replace(storable_rate(rate), id="")


def lane_of(shipment: Shipment) -> str:
    ends = [(end.country, end.postal_code or end.city) for end in (shipment.sender, shipment.recipient)]
    parcel = shipment.weight_g, shipment.length_mm, shipment.width_mm, shipment.height_mm
    return hashlib.blake2b(repr((ends, parcel)).encode(), digest_size=16).hexdigest()


class PriceBook:
    """What is known of a provider's prices for some shipments without asking it."""

    def __init__(self, provider: Provider, shipments: Iterable[Shipment]) -> None:
        self.provider = provider
        self._estimates = list(provider.estimates.all())
        self._quoted: dict[str, Offer] = {}
        lanes, now = list(set(map(lane_of, shipments))), timezone.now()
        for start in range(0, len(lanes), LANES_PER_QUERY):
            for quote in Quote.objects.filter(provider=provider, lane__in=lanes[start : start + LANES_PER_QUERY]):
                source = Source.LIVE if now - quote.at < STILL_LIVE else Source.EARLIER
                self._quoted[quote.lane] = Offer(provider, source, list(map(Rate.from_json, quote.rates)), quote.at)

    def offer(self, shipment: Shipment) -> Offer:
        if quoted := self._quoted.get(lane_of(shipment)):
            return quoted
        fitting = [cell for cell in self._estimates if _fits(cell, shipment)]
        fitting.sort(key=lambda cell: (len(cell.region), bool(cell.country), -cell.up_to_g))
        best = {cell.service: cell for cell in fitting}.values()
        rates = [Rate(carrier="", service=c.service, amount=c.amount, currency=c.currency, days=c.days) for c in best]
        return Offer(self.provider, Source.ESTIMATE if rates else Source.NONE, sorted(rates, key=lambda r: r.amount))


def _fits(cell: Estimate, shipment: Shipment) -> bool:
    to, region = shipment.recipient, cell.region.upper()
    in_region = region == to.state.upper() or to.postal_code.startswith(region)
    return shipment.weight_g <= cell.up_to_g and cell.country in ("", to.country) and in_region


def forget_old_quotes() -> None:
    Quote.objects.filter(at__lt=timezone.now() - KEPT).delete()
