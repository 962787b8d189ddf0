"""The shipping methods that have no service yet, and the services that they can be given."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from labels.models import Provider
from labels.pricing.offers import offers_for
from labels.shipment import Shipment
from packages_app.models import MethodService, Order
from packages_app.orders.resolving.checking import validate
from packages_app.orders.resolving.resolver import ResolvedOrder
from packages_app.orders.resolving.services import method_key
from packages_app.orders.steps.scope import MAX_EXAMINED, resolved, with_problem

MAX_QUOTED_COUNTRIES = 2


@dataclass(slots=True)
class Method:
    provider: Provider
    name: str
    service: str = ""
    orders: int = 0

    @property
    def field_name(self) -> str:
        return f"method-{self.provider.pk}-{method_key(self.name)}"


def without_service(orders: QuerySet[Order], limit: int = MAX_EXAMINED) -> Iterator[ResolvedOrder]:
    return (each for each in resolved(with_problem(orders, "service"), limit) if "service" in each.problems)


def undecided(orders: QuerySet[Order]) -> list[Method]:
    """The most used come first."""
    found: dict[str, Method] = {}
    for each in without_service(orders):
        method = Method(each.provider, each.details.shipping_method)
        found.setdefault(method.field_name, method).orders += 1
    return sorted(found.values(), key=lambda method: -method.orders)


def decided() -> list[Method]:
    saved = MethodService.objects.filter(provider__in=Provider.objects.in_use()).select_related("provider")
    return [Method(each.provider, each.method, each.service) for each in saved.order_by("provider", "method")]


def learn_services(provider: Provider, orders: QuerySet[Order]) -> None:
    """A quote tells which services there are, at home and abroad. It can take a few seconds."""
    samples: dict[str, Shipment] = {}
    for each in map(validate, without_service(orders, limit=100)):
        if each.resolved.provider == provider and each.problems.keys() == {"service"}:
            samples.setdefault(each.shipments[0].recipient.country, each.shipments[0])
    for shipment in list(samples.values())[:MAX_QUOTED_COUNTRIES]:
        offers_for(shipment, [provider])
