"""The service that each of a shop's shipping methods is sent by."""

from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from labels.models import Provider, Quote
from labels.pricing.services import asks_for_rates
from labels.shipment import CHEAPEST, FASTEST
from packages_app.models import MethodService
from packages_app.validation import clean_text

DEFAULT_SERVICE = "*"  # A method's choice of whatever is asked for when buying, or else the provider's usual service.
BY_RATE = {CHEAPEST: _("Cheapest"), FASTEST: _("Fastest")}  # These name no service; the rates decide.


def method_key(name: str) -> str:
    return clean_text(name).casefold()[:200].strip()


def service_name(service: str) -> str:
    return str(BY_RATE.get(service, service))


def has_rates(provider: Provider, service: str = "") -> bool:
    """An in-house system is known to have them once it has given some, or is asked to choose by them."""
    if provider.adapter.offline:
        return False
    return (
        asks_for_rates(provider, service)
        or provider.adapter.declares_rates(provider)
        or any(model.objects.filter(provider=provider).exists() for model in (Quote, MethodService))
        or provider.estimates.exists()
    )


class MethodServices:
    """The saved choices, read once for each provider."""

    def __init__(self, default_service: str) -> None:
        self._default_service = default_service
        self._by_provider: dict[int, dict[str, str] | None] = {}

    def service_for(self, provider: Provider, method: str) -> str | None:
        """None if someone must still choose, and empty if the method has no say."""
        if not (key := method_key(method)):
            return ""
        if provider.pk not in self._by_provider:
            saved = MethodService.objects.filter(provider=provider).values_list("method", "service")
            self._by_provider[provider.pk] = dict(saved) if has_rates(provider, self._default_service) else None
        chosen = self._by_provider[provider.pk]
        service = DEFAULT_SERVICE if chosen is None else chosen.get(key)
        return "" if service == DEFAULT_SERVICE else service


def remember(provider: Provider, services_by_method: Mapping[str, str]) -> None:
    chosen = {method_key(method): service for method, service in services_by_method.items() if service}
    MethodService.objects.bulk_create(
        [MethodService(provider=provider, method=method, service=service) for method, service in chosen.items()],
        update_conflicts=True,
        unique_fields=["provider", "method"],
        update_fields=["service"],
    )
