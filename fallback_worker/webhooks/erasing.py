"""Erasing a package also takes what may be personal out of its stored events."""

from collections.abc import Sequence
from typing import Any

from fallback_worker.models import WebhookDelivery


def on_packages_erased(package_ids: Sequence[int], **signal: Any) -> None:
    deliveries = list(WebhookDelivery.objects.filter(package_id__in=package_ids).only("payload"))
    for delivery in deliveries:
        delivery.payload["data"] |= {"metadata": {}, "tracking_url": None}
    WebhookDelivery.objects.bulk_update(deliveries, ["payload"], batch_size=200)
