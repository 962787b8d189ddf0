"""The form's price lists. A signed quote is valid only for the parcel, provider and service it was shown for."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.core import signing

from labels.models import Provider
from labels.money import Money
from labels.options import TAX_NUMBERS
from labels.pricing.offers import Offer, lane_of, offers_for
from labels.providers.shipment_checks import option_problems
from labels.rates import Rate, choose
from labels.shipment import CHEAPEST, FASTEST, Shipment

SALT = "packages_app.quotes"


@dataclass(frozen=True, slots=True)
class RateOption:
    service: str
    rate: Rate
    quote: str  # The signed price. Empty for an estimate, which does not bind the provider.


@dataclass(frozen=True, slots=True)
class PriceList:
    offer: Offer
    services: list[RateOption]
    shortcuts: list[RateOption]  # The cheapest and the fastest, when there is more than one service.


def price_lists_for(shipment: Shipment, providers: Sequence[Provider]) -> list[PriceList]:
    """One list for each provider with rates or a refusal. A provider that is known to refuse is not called."""
    refusals = {provider: _refusal(provider, shipment) for provider in providers}
    offers = offers_for(shipment, [provider for provider in providers if not refusals[provider]])
    offers += [Offer(provider, refusal=message) for provider, message in refusals.items() if message]
    return [_price_list(offer, shipment) for offer in offers if offer.rates or offer.refusal]


def _refusal(provider: Provider, shipment: Shipment) -> str:
    chosen = shipment.options.in_use - set(TAX_NUMBERS)  # Those are added for each provider when it is bought from.
    return " ".join((provider.adapter.check_shipment(shipment) | option_problems(provider, chosen)).values())


def _price_list(offer: Offer, shipment: Shipment) -> PriceList:
    def option(service: str) -> RateOption | None:
        if (rate := choose(offer.rates, service)) is None:
            return None
        price = rate.price
        return RateOption(service, rate, sign(shipment, offer.provider.pk, service, price) if offer.at else "")

    names = dict.fromkeys(rate.name for rate in offer.rates)
    shortcuts = (CHEAPEST, FASTEST) if len(names) > 1 else ()
    return PriceList(offer, list(filter(None, map(option, names))), list(filter(None, map(option, shortcuts))))


def sign(shipment: Shipment, provider_id: int, service: str, price: Money) -> str:
    return _signer(shipment, provider_id, service).sign_object([str(price.amount), price.currency])


def read_signed(signed: str, shipment: Shipment, provider_id: int) -> Money | None:
    try:
        amount, currency = _signer(shipment, provider_id, shipment.service).unsign_object(signed)
    except signing.BadSignature:
        return None
    return Money(Decimal(amount), currency)


def _signer(shipment: Shipment, provider_id: int, service: str) -> signing.Signer:
    return signing.Signer(salt=repr((SALT, lane_of(shipment), provider_id, service.casefold())))
