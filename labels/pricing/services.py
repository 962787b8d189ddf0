"""The services that people choose from."""

from django.utils.translation import gettext as _

from labels.models import Provider, Quote
from labels.purchase.queue import latest_bought
from labels.rates import Rate
from labels.shipment import Address, Shipment

LATEST_QUOTES = 200  # Enough lanes to have met the services in use.


def known_services(provider: Provider) -> list[str]:
    """Those that it has quoted, or until then those that its kind usually sells, and the admin's estimates."""
    quotes = Quote.objects.filter(provider=provider).order_by("-at").values_list("rates", flat=True)[:LATEST_QUOTES]
    distinct = {(rate["carrier"], rate["service"]): rate for rates in quotes for rate in rates}
    names = {Rate.from_json(rate).name for rate in distinct.values()} or set(provider.adapter.usual_services)
    return sorted(names | set(provider.estimates.values_list("service", flat=True)))


def asks_for_rates(provider: Provider, service: str = "") -> bool:
    """Whether a purchase of this service starts with rates, whatever the parcel."""
    any_parcel = Shipment(reference="", sender=Address(), recipient=Address(), weight_g=1, service=service)
    return provider.adapter.needs_draft(provider, any_parcel)


def default_service_title(provider: Provider) -> str:
    """What a package that names no service gets, as far as that is known."""
    if asks_for_rates(provider):
        return _("Default service (the cheapest)")
    for asked, sold in latest_bought(provider.pk, "frozen_shipment__service", "service"):
        if asked == "" and sold:
            return _("Default service (last time %(service)s)") % {"service": sold}
    return _("Default service at %(provider)s") % {"provider": provider.name}
