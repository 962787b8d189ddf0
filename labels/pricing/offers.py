"""Prices to show before buying: live, else the last quote, else an admin's estimate, else none."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from operator import methodcaller

from django.utils import timezone

from labels.chunking import chunked
from labels.models import Estimate, Provider, Quote
from labels.providers.connection import storable_rate
from labels.providers.errors import NotOffered
from labels.rates import Rate
from labels.resilience import reads
from labels.shipment import Shipment

LIVE_FOR = timedelta(minutes=10)  # So that editing a form does not repeat the same rate request.
QUOTE_RETENTION = timedelta(days=30)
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
    """One offer for each provider. Returns within a few seconds, even if a provider hangs."""
    pairs = [(provider, shipment) for provider in providers]
    return refresh_offers(pairs, [StoredPrices(provider, [shipment]).offer(shipment) for provider in providers])


def refresh_offers(
    pairs: Sequence[tuple[Provider, Shipment]], known: Sequence[Offer], deadline_s: float = reads.DEADLINE_S
) -> list[Offer]:
    """Request rates for the offers that are not live. An offer is unchanged if its provider does not answer."""
    offers = list(known)
    stale = [index for index, offer in enumerate(offers) if offer.source != Source.LIVE]
    answers = reads.read_all([(pairs[index][0], methodcaller("rates", pairs[index][1])) for index in stale], deadline_s)
    for index, answer in zip(stale, answers, strict=True):
        provider, shipment = pairs[index]
        if answer.value:
            offers[index] = _save_quote(provider, shipment, answer.value)
        elif answer.refusal and not isinstance(answer.refusal, NotOffered):
            offers[index] = Offer(provider, refusal=answer.message)
    return offers


def _save_quote(provider: Provider, shipment: Shipment, rates: list[Rate]) -> Offer:
    shown = sorted(map(_without_id, rates), key=lambda rate: rate.amount)
    quote = Quote(
        provider=provider, lane=lane_of(shipment), rates=[rate.to_json() for rate in shown], at=timezone.now()
    )
    Quote.objects.bulk_create(
        [quote], update_conflicts=True, unique_fields=["provider", "lane"], update_fields=["rates", "at"]
    )
    return Offer(provider, Source.LIVE, shown, quote.at)


def _without_id(rate: Rate) -> Rate:
    """A stored rate is only for display. Without its id, it cannot be used to buy."""
    return replace(storable_rate(rate), id="")


def lane_of(shipment: Shipment) -> str:
    """A digest of what a price depends on: origin, destination, weight, size, options and the kind of address."""
    addresses = [
        (address.country, address.postal_code or address.city) for address in (shipment.sender, shipment.recipient)
    ]
    parcel = shipment.weight_g, shipment.length_mm, shipment.width_mm, shipment.height_mm
    options = shipment.options
    asked = options.signature, options.insurance, options.packaging, options.ship_date, options.duties_paid_by
    extras = [str(value) for value in (*asked, shipment.customer_is_residential, shipment.is_return)]
    return hashlib.blake2b(repr((addresses, parcel, extras)).encode(), digest_size=16).hexdigest()


class StoredPrices:
    """A provider's stored quotes and estimates for some shipments. It makes no request."""

    def __init__(self, provider: Provider, shipments: Iterable[Shipment]) -> None:
        self.provider = provider
        self._estimates = list(provider.estimates.all())
        self._quoted: dict[str, Offer] = {}
        lanes, now = list(set(map(lane_of, shipments))), timezone.now()
        for chunk in chunked(lanes, LANES_PER_QUERY):
            for quote in Quote.objects.filter(provider=provider, lane__in=chunk):
                source = Source.LIVE if now - quote.at < LIVE_FOR else Source.EARLIER
                self._quoted[quote.lane] = Offer(provider, source, list(map(Rate.from_json, quote.rates)), quote.at)

    def offer(self, shipment: Shipment) -> Offer:
        if quoted := self._quoted.get(lane_of(shipment)):
            return quoted
        if shipment.options.insurance or shipment.options.packaging:  # A price table knows neither's price.
            return Offer(self.provider)
        matching = [estimate for estimate in self._estimates if _applies_to(estimate, shipment)]
        matching.sort(key=lambda estimate: (len(estimate.region), bool(estimate.country), -estimate.up_to_g))
        best = {estimate.service: estimate for estimate in matching}.values()
        rates = [
            Rate(
                carrier="",
                service=estimate.service,
                amount=estimate.amount,
                currency=estimate.currency,
                days=estimate.days,
            )
            for estimate in best
        ]
        return Offer(
            self.provider, Source.ESTIMATE if rates else Source.NONE, sorted(rates, key=lambda rate: rate.amount)
        )


def _applies_to(estimate: Estimate, shipment: Shipment) -> bool:
    recipient, region = shipment.recipient, estimate.region.upper()
    in_region = region == recipient.state.upper() or recipient.postal_code.startswith(region)
    return shipment.weight_g <= estimate.up_to_g and estimate.country in ("", recipient.country) and in_region


def forget_old_quotes() -> None:
    Quote.objects.filter(at__lt=timezone.now() - QUOTE_RETENTION).delete()
