"""Send due webhooks. A failure pauses the whole endpoint, so one that is down is probed with one call at a time."""

import json
import logging
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db import close_old_connections
from django.db.models import QuerySet, Value
from django.db.models.functions import Least

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.webhooks import events, signing
from labels import clock
from labels.jobs.backoff import backoff
from labels.jobs.runner import TryAgain, run_due, run_per_destination
from labels.models import Label
from labels.providers.errors import ProviderError
from labels.providers.statuses import retry_after_s
from labels.providers.transport import Transport

logger = logging.getLogger(__name__)
State = WebhookDelivery.State

TIMEOUT_S = 15  # The least that Standard Webhooks recommends.
LONGEST_PAUSE_S = 120  # Short, since new events wait for it too.
LONGEST_BACKOFF_S = 3600
BATCH_SIZE = 20
OUTAGE_AFTER_FAILURES = 3  # Failures in a row. Fewer may be the fault of one event.
GIVE_UP_AFTER = timedelta(days=5)  # Outlasts a long weekend.
KEEP_FOR = {State.DELIVERED: timedelta(days=7), State.FAILED: timedelta(days=30)}
CLEAN_UP_LIMIT = 5000  # Keeps the write lock short.


class NotDelivered(Exception):
    def __init__(self, message: str, status: int | None = None, wait_s: float = 0) -> None:
        super().__init__(message)
        self.status, self.wait = status, timedelta(seconds=min(wait_s, LONGEST_BACKOFF_S))


def send_due() -> int:
    deliveries = WebhookDelivery.objects.filter(endpoint__enabled=True).select_related("endpoint")
    return run_per_destination(deliveries, "endpoint", _send_until_paused)


def _send_until_paused(deliveries: QuerySet[WebhookDelivery]) -> int:
    """While labels are being bought, only `BATCH_SIZE` are sent each tick, to leave CPU time for the purchases."""
    count = 0
    while True:
        now = clock.now()
        sent = run_due(
            deliveries.filter(endpoint__paused_until__lte=now),
            _deliver,
            timeout_s=lambda delivery: TIMEOUT_S,
            max_backoff_s=LONGEST_BACKOFF_S,
            limit=BATCH_SIZE,
        )
        count += sent
        if sent < BATCH_SIZE or Label.objects.filter(lease_until__gt=now).exists():
            return count


def _deliver(delivery: WebhookDelivery) -> dict[str, Any]:
    endpoint = delivery.endpoint
    try:
        _post(delivery)
    except NotDelivered as error:
        _pause(endpoint, error)
        raise TryAgain(str(error)) from None
    if endpoint.failures:
        resume(endpoint, with_backlog=endpoint.failures >= OUTAGE_AFTER_FAILURES)
    return {"state": State.DELIVERED}


def send_test(endpoint: Endpoint) -> None:
    """Send a test event now, without storing a delivery. Raises NotDelivered."""
    _post(WebhookDelivery(endpoint=endpoint, payload=events.payload("test", {}, clock.now())))


def _post(delivery: WebhookDelivery) -> None:
    """The reply's body is never kept or shown."""
    endpoint = delivery.endpoint
    if not (endpoint.url and endpoint.secret):
        raise NotDelivered("Its URL or secret was lost with the old secret key. Enter the URL and make a new secret.")
    headers = signing.headers_for(endpoint.secret, delivery.message_id, json.dumps(delivery.payload))
    close_old_connections()  # No connection is held during a call.
    try:
        reply = Transport(TIMEOUT_S).request("POST", endpoint.url, headers=headers, body=delivery.payload)
    except ProviderError as error:
        raise NotDelivered(str(error)) from None
    if not reply.ok:
        raise NotDelivered(f"The URL answered with HTTP {reply.status}.", reply.status, retry_after_s(reply) or 0)


def _pause(endpoint: Endpoint, error: NotDelivered) -> None:
    now, failures = clock.now(), endpoint.failures + 1
    if failures == 1:
        logger.warning("webhook=%s failed, and will be tried again: %s", endpoint.pk, str(error))
    Endpoint.objects.filter(pk=endpoint.pk).update(
        failures=failures,
        failing_since=endpoint.failing_since or now,
        paused_until=now + max(error.wait, backoff(failures, max_s=LONGEST_PAUSE_S)),
        last_error=str(error),
        **{"enabled": False} if error.status == HTTPStatus.GONE else {},
    )


def resume(endpoint: Endpoint, *, with_backlog: bool = True) -> None:
    now = clock.now()
    Endpoint.objects.filter(pk=endpoint.pk).update(
        failures=0, failing_since=None, paused_until=Least("paused_until", Value(now)), last_error=""
    )
    if with_backlog:
        endpoint.deliveries.filter(due_at__gt=now, lease=None).update(due_at=now)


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
