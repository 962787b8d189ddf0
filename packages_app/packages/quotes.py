"""Prices as the form offers them. A chosen one counts only for the parcel, provider and service it was shown for."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.core import signing

from labels.models import Provider
from labels.money import Money
from labels.pricing.offers import Offer, lane_of, offers_for
from labels.rates import Rate, choose
from labels.shipment import CHEAPEST, FASTEST, Shipment

SALT = "packages_app.quotes"


@dataclass(frozen=True, slots=True)
class Option:
    service: str
    rate: Rate
    quote: str  # Empty for an estimate, which no provider has to keep to.


@dataclass(frozen=True, slots=True)
class Menu:
    offer: Offer
    named: list[Option]
    rules: list[Option]  # The cheapest and the fastest, where there is a choice.


def menus_for(shipment: Shipment, providers: Sequence[Provider]) -> list[Menu]:
    """For the providers that have something to say. One that is known to refuse is not asked."""
    unfit = {provider: " ".join(provider.adapter.check_shipment(shipment).values()) for provider in providers}
    offers = offers_for(shipment, [provider for provider in providers if not unfit[provider]])
    offers += [Offer(provider, refusal=words) for provider, words in unfit.items() if words]
    return [_menu(offer, shipment) for offer in offers if offer.rates or offer.refusal]


def _menu(offer: Offer, shipment: Shipment) -> Menu:
    def option(service: str) -> Option | None:
        if (rate := choose(offer.rates, service)) is None:
            return None
        price = rate.price
        return Option(service, rate, sign(shipment, offer.provider.pk, service, price) if offer.at else "")

    names = dict.fromkeys(rate.name for rate in offer.rates)
    rules = (CHEAPEST, FASTEST) if len(names) > 1 else ()
    return Menu(offer, list(filter(None, map(option, names))), list(filter(None, map(option, rules))))


def sign(shipment: Shipment, provider_id: int, service: str, price: Money) -> str:
    return _signer(shipment, provider_id, service).sign_object([str(price.amount), price.currency])


def quoted(signed: str, shipment: Shipment, provider_id: int) -> Money | None:
    try:
        amount, currency = _signer(shipment, provider_id, shipment.service).unsign_object(signed)
    except signing.BadSignature:
        return None
    return Money(Decimal(amount), currency)


def _signer(shipment: Shipment, provider_id: int, service: str) -> signing.Signer:
    return signing.Signer(salt=repr((SALT, lane_of(shipment), provider_id, service.casefold())))
