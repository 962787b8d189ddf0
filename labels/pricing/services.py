"""The services that people choose from."""

from labels.models import Provider, Quote
from labels.rates import Rate

LATEST_QUOTES = 200  # Enough lanes to have met the services in use.


def known_services(provider: Provider) -> list[str]:
    """Those that it has quoted, or until then those that its kind usually sells, and the admin's estimates."""
    quotes = Quote.objects.filter(provider=provider).order_by("-at").values_list("rates", flat=True)[:LATEST_QUOTES]
    distinct = {(rate["carrier"], rate["service"]): rate for rates in quotes for rate in rates}
    names = {Rate.from_json(rate).name for rate in distinct.values()} or set(provider.adapter.usual_services)
    return sorted(names | set(provider.estimates.values_list("service", flat=True)))
