"""A failure pauses the whole endpoint, so one that is down is probed with one call at a time."""

import logging
from http import HTTPStatus

from django.db.models import Value
from django.db.models.functions import Greatest, Least

from fallback_worker.models import Endpoint
from fallback_worker.webhooks.calls import NotDelivered
from labels import clock
from labels.jobs.backoff import backoff

logger = logging.getLogger(__name__)

LONGEST_PAUSE_S = 120  # Short, since new events wait for it too.
OUTAGE_AFTER_FAILURES = 3  # Failures in a row. Fewer may be the fault of one event.


def pause(endpoint: Endpoint, error: NotDelivered) -> None:
    now, failures = clock.now(), endpoint.failures + 1
    if failures == 1:
        logger.warning("webhook=%s failed, and will be tried again: %s", endpoint.pk, str(error))
    until = now + max(error.wait, backoff(failures, max_s=LONGEST_PAUSE_S))
    Endpoint.objects.filter(pk=endpoint.pk, enabled=True).update(
        failures=failures,
        failing_since=endpoint.failing_since or now,
        paused_until=Greatest("paused_until", Value(until)),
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
