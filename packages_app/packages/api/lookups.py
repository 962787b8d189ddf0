"""Rates and tracking. Neither fails when a provider does."""

from datetime import datetime
from decimal import Decimal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router
from ninja.decorators import decorate_view
from pydantic import BaseModel, Field

from labels import tracking
from labels.models import Provider, Tracking, TrackingStage
from labels.pricing.offers import Source
from labels.providers.shipment_checks import option_problems
from packages_app.api.errors import body_limit
from packages_app.api.schemas import Error
from packages_app.models import Package
from packages_app.packages import quotes
from packages_app.packages.api.packages import MAX_BODY_BYTES, get_provider, get_sender
from packages_app.packages.api.schemas import RateRequest
from packages_app.packages.shipments import build_shipment

router = Router(tags=["Rates and tracking"])


class Rate(BaseModel):
    service: str = Field(description="Send it as a package's `service` to buy this one.")
    carrier: str
    amount: Decimal
    currency: str
    days: int | None


class Offer(BaseModel):
    provider: str
    source: Source = Field(description="`live`, an `earlier` quote, an admin's `estimate`, or `none` with a refusal.")
    at: datetime | None
    rates: list[Rate]
    refusal: str | None = Field(description="Why it will not carry the package.")


class Offers(BaseModel):
    offers: list[Offer]


class Scan(BaseModel):
    at: str | None
    description: str
    place: str


class TrackingInfo(BaseModel):
    tracking_number: str | None
    stage: TrackingStage
    scans: list[Scan] = Field(description="Newest first.")
    checked_at: datetime | None = Field(description="The provider's last answer.")


@router.post(
    "/rates",
    summary="Compare prices",
    operation_id="get_rates",
    response={200: Offers, frozenset({400, 401, 413, 422}): Error},
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def get_rates(request: HttpRequest, body: RateRequest) -> Offers:
    """Of the named provider, or else of all that have prices. Buys nothing."""
    given, default = body.to_input(), get_provider(body.provider)
    providers = [default] if body.provider else list(Provider.objects.in_use())
    able = (provider for provider in providers if not option_problems(provider, given.options.in_use))
    price_lists = quotes.price_lists_for(build_shipment(given, get_sender(body.sender), next(able, default)), providers)
    return Offers(offers=[_offer(price_list) for price_list in price_lists])


def _offer(price_list: quotes.PriceList) -> Offer:
    offer = price_list.offer
    rates = [Rate.model_validate(option.rate.to_json() | {"service": option.service}) for option in price_list.services]
    return Offer(
        provider=offer.provider.name, source=offer.source, at=offer.at, rates=rates, refusal=offer.refusal or None
    )


@router.get(
    "/packages/{int:id}/tracking",
    summary="See where it is",
    operation_id="get_tracking",
    response={200: TrackingInfo, frozenset({401, 404}): Error},
)
def get_tracking(request: HttpRequest, id: int) -> TrackingInfo:
    """The stored tracking. If it is old, the provider is asked in the background."""
    label = get_object_or_404(Package.objects.select_related("label"), pk=id).label
    stored = Tracking()
    if label:
        tracking.refresh_soon(label)
        stored = Tracking.objects.filter(label=label).first() or stored
    number = (label and label.tracking_number) or None
    return TrackingInfo(
        tracking_number=number, stage=TrackingStage(stored.stage), scans=stored.scans, checked_at=stored.checked_at
    )
