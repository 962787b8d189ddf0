"""What the list's filters and menus offer."""

from dataclasses import dataclass
from typing import Self

from django.forms import BoundField
from django.utils.translation import gettext as _

from labels.models import Provider
from labels.pricing.services import known_services
from packages_app.models import BoxPreset, Sender, Shop
from packages_app.models.order import API, FILE
from packages_app.orders.queue.bulk import OptionsForm
from packages_app.orders.services import BY_RATE, service_name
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
    options: list[BoundField]  # Those that a provider in use offers.

    @classmethod
    def load(cls) -> Self:
        providers = list(Provider.objects.in_use())
        services = sorted({service for provider in providers for service in known_services(provider)})
        offered = {name for provider in providers for name in provider.adapter.supported_options(provider)}
        return cls(
            sources=source_names(),
            services={each: service_name(each) for each in ([*BY_RATE, *services] if services else [])},
            boxes=dict(BoxPreset.objects.values_list("pk", "name")),
            providers={provider.pk: str(provider) for provider in providers},
            senders=dict(Sender.objects.values_list("pk", "title")),
            checks_addresses=any(map(checks_addresses, providers)),
            options=[field for field in OptionsForm(auto_id="set-%s") if field.name in offered],
        )
