"""Notice a tracking number that a provider gives for two labels, which would send two boxes as one parcel."""

from collections.abc import Collection
from datetime import datetime, timedelta

from labels.models import Label, Provider
from labels.providers.base import Purchase

REUSED_AFTER = timedelta(days=90)  # Carriers issue old numbers again after some months.


class TrackingNumbers:
    """Use it within one dispatch cycle: the cycle's lock makes the check exact across processes."""

    def __init__(self, provider: Provider, numbers: Collection[str], now: datetime) -> None:
        self.provider = provider
        # Filtered here and not in the query, so that the database can only choose the index of numbers.
        found = Label.objects.filter(tracking_number__in=set(numbers) - {""}).only(
            "provider_id", "tracking_number", "reference", "bought_at"
        )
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
