"""Send due webhooks, send them again, and forget old ones."""

from datetime import timedelta

from django.db import close_old_connections
from django.db.models import QuerySet

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.webhooks import calls, events
from fallback_worker.webhooks.sender import Sender
from labels import clock
from labels.jobs.runner import run_per_destination

State = WebhookDelivery.State

GIVE_UP_AFTER = timedelta(days=5)  # Outlasts a long weekend.
KEEP_FOR = {State.DELIVERED: timedelta(days=7), State.FAILED: timedelta(days=30)}
CLEAN_UP_LIMIT = 5000  # Keeps the write lock short.


def send_due() -> int:
    return run_per_destination(WebhookDelivery.objects.filter(endpoint__enabled=True), "endpoint", _send)


def _send(deliveries: QuerySet[WebhookDelivery]) -> int:
    """`deliveries` are those of one endpoint."""
    endpoint_ids = deliveries.filter(due_at__isnull=False).values_list("endpoint", flat=True)[:1]
    return sum(Sender(pk).run() for pk in endpoint_ids)


def send_test(endpoint: Endpoint) -> None:
    """Send a test event now, without storing a delivery. Raises NotDelivered."""
    delivery = WebhookDelivery(payload=events.payload("test", {}, clock.now()))
    close_old_connections()  # No connection is held during a call.
    calls.post(endpoint, delivery)


def resend(deliveries: QuerySet[WebhookDelivery]) -> int:
    """Each delivery keeps its message id, and its retry period starts again."""
    now = clock.now()
    return deliveries.exclude(state=State.HELD).update(state=State.WAITING, created_at=now, due_at=now, lease=None)


def clean_up() -> None:
    if overdue := _ids_older_than(State.WAITING, GIVE_UP_AFTER):
        still_waiting = WebhookDelivery.objects.filter(pk__in=overdue, state=State.WAITING)
        still_waiting.update(state=State.FAILED, due_at=None, lease=None)
    for state, age in KEEP_FOR.items():
        if expired := _ids_older_than(state, age):
            WebhookDelivery.objects.filter(pk__in=expired, state=state).delete()


def _ids_older_than(state: str, age: timedelta) -> list[int]:
    old = WebhookDelivery.objects.filter(state=state, created_at__lt=clock.now() - age)
    return list(old.values_list("pk", flat=True)[:CLEAN_UP_LIMIT])
