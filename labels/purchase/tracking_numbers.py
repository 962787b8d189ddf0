"""Notice a tracking number that a provider gives for two labels, which would send two boxes as one parcel."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import QuerySet

from labels.compiled_queries import compiled
from labels.models import Label, Provider
from labels.providers.base import Purchase

REUSED_AFTER = timedelta(days=90)  # Carriers issue old numbers again after some months.


@compiled
def _with_numbers(numbers: list[str]) -> QuerySet[Label]:
    """It filters by nothing else, so that the database can only choose the index of numbers."""
    labels = Label.objects.filter(tracking_number__in=numbers)
    return labels.only("provider_id", "tracking_number", "reference", "bought_at")


class TrackingNumbers:
    """Use it within one dispatch cycle: the cycle's lock makes the check exact across processes."""

    def __init__(self, provider: Provider, numbers: Collection[str], now: datetime) -> None:
        self.provider = provider
        found = _with_numbers(given) if (given := [number for number in numbers if number]) else []
        self._holders = {
            label.tracking_number: label
            for label in found
            if label.provider_id == provider.pk and now - (label.bought_at or now) < REUSED_AFTER
        }

    def take(self, label: Label, purchase: Purchase) -> Label | None:
        """Reserve the purchase's number for the label. Returns the other label if one has it already."""
        if not purchase.tracking_number:
            return None
        holder = self._holders.setdefault(purchase.tracking_number, label)
        # The test modes of postage providers give the same made-up number for every label.
        if holder.pk == label.pk or purchase.test or self.provider.adapter.is_test_key(self.provider.api_key):
            return None
        return holder
