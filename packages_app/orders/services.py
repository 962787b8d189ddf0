"""Which service each row is sent by: its own, else its shipping method's, else the batch's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from labels.models import Provider, Quote
from labels.rates import Rate
from labels.shipment import Address, Shipment
from packages_app.models import MethodService
from packages_app.orders.rows import Row
from packages_app.validation import clean_text

BATCH_SERVICE = "*"
LATEST_QUOTES = 200  # Enough lanes to have met the services in use.


@dataclass(slots=True)
class ShippingMethod:
    """A shop's shipping method, in orders that name no service."""

    key: str
    name: str
    service: str  # Empty until someone has decided.
    orders: int = 0


def method_key(name: str) -> str:
    return clean_text(name).casefold()[:200].strip()


def known_services(provider: Provider) -> list[str]:
    quotes = Quote.objects.filter(provider=provider).order_by("-at").values_list("rates", flat=True)[:LATEST_QUOTES]
    quoted = {Rate.from_json(rate).name for rates in quotes for rate in rates}
    return sorted(quoted | set(provider.estimates.values_list("service", flat=True)))


def has_rates(provider: Provider, service: str = "") -> bool:
    """An in-house system is known to have them once it has given some, or is asked to choose by them."""
    if provider.adapter.offline:
        return False
    parcel = Shipment(reference="", sender=Address(), recipient=Address(), weight_g=1, service=service)
    return (
        provider.adapter.needs_draft(provider, parcel)
        or provider.adapter.declares_rates(provider)
        or any(model.objects.filter(provider=provider).exists() for model in (Quote, MethodService))
        or provider.estimates.exists()
    )


def assign(
    rows: Sequence[Row], provider: Provider, service: str, chosen: Mapping[str, str] | None = None
) -> list[ShippingMethod]:
    """Give the rows their services, and return the methods that had a say. `chosen` overrides what is remembered."""
    decided = dict(MethodService.objects.filter(provider=provider).values_list("method", "service")) | dict(
        chosen or {}
    )
    methods_count = has_rates(provider, service)
    undecided = _("No service is chosen for the shipping method “%(method)s” yet.")
    methods: dict[str, ShippingMethod] = {}
    for row in rows:
        if row.shipment_input.service:
            continue
        own = BATCH_SERVICE
        if methods_count and (key := method_key(row.shipping_method)):
            method = methods.setdefault(key, ShippingMethod(key, row.shipping_method, decided.get(key, "")))
            method.orders += 1
            if not (own := method.service):
                row.problems["service"] = undecided % {"method": method.name[:200]}
        row.shipment_input.service = service if own == BATCH_SERVICE else own
    return sorted(methods.values(), key=lambda method: (bool(method.service), -method.orders))


def remember(provider: Provider, methods: Sequence[ShippingMethod]) -> None:
    MethodService.objects.bulk_create(
        [MethodService(provider=provider, method=each.key, service=each.service) for each in methods if each.service],
        update_conflicts=True,
        unique_fields=["provider", "method"],
        update_fields=["service"],
    )
