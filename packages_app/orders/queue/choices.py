"""What the list's filters and menus offer."""

from dataclasses import dataclass
from typing import Self

from django.utils.translation import gettext as _

from labels.models import Provider
from labels.pricing.services import known_services
from packages_app.models import BoxPreset, Sender, Shop
from packages_app.models.order import API, FILE
from packages_app.orders.resolving.services import BY_RATE, service_name
from packages_app.packages.address_check import checks_addresses


def source_names() -> dict[str, str]:
    return Shop.names_by_source() | {FILE: _("File"), API: _("API")}


@dataclass(frozen=True, slots=True)
class Choices:
    """The mappings give a title for each value."""

    sources: dict[str, str]
    services: dict[str, str]
    boxes: dict[int, str]
    providers: dict[int, str]
    senders: dict[int, str]
    checks_addresses: bool
    has_options: bool

    @classmethod
    def load(cls) -> Self:
        providers = list(Provider.objects.in_use())
        services = sorted({service for provider in providers for service in known_services(provider)})
        return cls(
            sources=source_names(),
            services={each: service_name(each) for each in ([*BY_RATE, *services] if services else [])},
            boxes=dict(BoxPreset.objects.values_list("pk", "name")),
            providers={provider.pk: str(provider) for provider in providers},
            senders=dict(Sender.objects.values_list("pk", "title")),
            checks_addresses=any(map(checks_addresses, providers)),
            has_options=any(provider.adapter.supported_options(provider) for provider in providers),
        )
