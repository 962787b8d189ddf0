"""The deliveries as a queue: which go next, leased and recorded in groups."""

import logging
import uuid
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.webhooks.calls import LONGEST_BACKOFF_S, TIMEOUT_S, NotDelivered
from labels import clock
from labels.jobs.backoff import backoff
from labels.jobs.lease import LEASE
from labels.purchase.queue import prefer_index_order
from labels.signals import crashed

logger = logging.getLogger(__name__)

START_WITHIN_S = 5  # A claimed delivery that has not left by then is released, so no call outlasts its lease.


def due(endpoint: Endpoint, now: datetime) -> QuerySet[WebhookDelivery]:
    """An event waits for the earlier ones of its package, also while they are retried or in another process."""
    earlier = WebhookDelivery.objects.filter(
        package_id=OuterRef("package_id"), endpoint=endpoint, pk__lt=OuterRef("pk"), due_at__isnull=False
    )
    # A failing endpoint is probed with each event in turn, so that one which it rejects cannot keep it paused.
    order = "due_at" if endpoint.failures else "priority"
    return endpoint.deliveries.filter(~Exists(earlier), due_at__lte=now).order_by(order, "pk")


def claim(deliveries: QuerySet[WebhookDelivery], limit: int, now: datetime) -> list[WebhookDelivery]:
    lease, until = uuid.uuid4(), now + LEASE + timedelta(seconds=START_WITHIN_S + TIMEOUT_S)
    with transaction.atomic():
        prefer_index_order()
        found = deliveries.select_for_update(skip_locked=True, of=("self",))[:limit]
        claimed = [delivery for delivery in found if not _is_ahead_of_its_rows(delivery)]
        WebhookDelivery.objects.filter(pk__in=[each.pk for each in claimed]).update(lease=lease, due_at=until)
    for delivery in claimed:
        delivery.lease = lease
    return claimed


def _is_ahead_of_its_rows(delivery: WebhookDelivery) -> bool:
    """The end of a batch follows the first try of each of its rows' events."""
    if delivery.package_id is not None or delivery.payload["type"] != "batch.finished":
        return False
    untried = WebhookDelivery.objects.filter(endpoint=delivery.endpoint_id, due_at__isnull=False, tries=0)
    return untried.filter(payload__data__batch=delivery.payload["data"]["id"]).exists()


def record(
    delivered: list[WebhookDelivery], failed: dict[WebhookDelivery, BaseException], unsent: list[WebhookDelivery]
) -> None:
    tried = {"lease": None, "tries": F("tries") + 1}
    now, errors = clock.now(), {delivery: _describe(delivery, error) for delivery, error in failed.items()}
    with transaction.atomic():
        _still_leased(delivered).update(**tried, state=WebhookDelivery.State.DELIVERED, due_at=None, last_error="")
        for delivery, error in errors.items():
            retry_at = now + backoff(delivery.tries + 1, max_s=LONGEST_BACKOFF_S)
            # Each failure pauses the endpoint, so a backlog's retries go behind its untried events.
            priority = delivery.URGENT if delivery.priority == delivery.URGENT else delivery.LAST
            _still_leased([delivery]).update(**tried, due_at=retry_at, last_error=error, priority=priority)
        if unsent:
            _still_leased(unsent).update(lease=None, due_at=min(each.due_at or now for each in unsent))


def _describe(delivery: WebhookDelivery, error: BaseException) -> str:
    if isinstance(error, NotDelivered):
        return str(error)
    logger.error("WebhookDelivery %s crashed", delivery.pk, exc_info=error)
    crashed.send_robust(sender=None, place="WebhookDelivery jobs", error=error)
    return f"Labelkeep failed with {type(error).__name__}."


def _still_leased(deliveries: list[WebhookDelivery]) -> QuerySet[WebhookDelivery]:
    return WebhookDelivery.objects.filter(
        pk__in=[each.pk for each in deliveries], lease__in={each.lease for each in deliveries}
    )
