"""Start a web request's purchases at once, and wait only while a result is likely to come soon."""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import close_old_connections
from django.db.models import QuerySet

from labels import clock
from labels.jobs.wake_up import wake_worker
from labels.models import Health, Label
from labels.purchase import queue
from labels.purchase.dispatcher import dispatcher
from labels.purchase.outcomes import PROMPT_REPLY_S
from labels.purchase.waiting_room import Waiter, WaitingRoom
from labels.resilience.failover import Failover
from labels.resilience.guards import Guards

WAIT_S = PROMPT_REPLY_S


def start(provider_ids: Iterable[int], seconds: float = WAIT_S) -> None:
    """Dispatch these providers' labels in this process for `seconds`. After that the worker takes over."""
    dispatcher.start(provider_ids, for_s=max(seconds, WAIT_S))
    if dispatcher.is_stopping:
        wake_worker()


def start_and_wait(labels: QuerySet[Label], seconds: float = WAIT_S) -> None:
    """Call after the commit. Calls continue after the wait ends, since aborting a purchase would leave it in doubt."""
    give_up_at = time.monotonic() + seconds
    pending = labels.filter(next_attempt_at__isnull=False)
    providers = dict(pending.values_list("pk", "provider_id"))
    provider_ids = set(providers.values())
    with dispatcher.watching(set(providers)) as changed:
        start(provider_ids, seconds)
        if not seconds or not providers:
            return
        waiter = Waiter(provider_ids, changed)
        with _room.admitting(waiter) as admitted:
            if not admitted or all(map(_calls_are_overdue, provider_ids)):
                return
            while not dispatcher.is_stopping and (expected := _expected_soon(pending, limit=1)):
                close_old_connections()
                if not _room.sleep(waiter, expected.pop(), give_up_at):
                    return


def _calls_are_overdue(provider_id: int) -> bool:
    """A call has been running for over `WAIT_S`, and no call has ended promptly since it began."""
    now = clock.now()
    overdue = queue.in_flight(provider_id, now).filter(called_at__lte=now - timedelta(seconds=WAIT_S))
    began = overdue.order_by("-called_at").values_list("called_at", flat=True).first()
    return began is not None and not Health.objects.filter(pk=provider_id, prompt_at__gt=began).exists()


def _find_settled(label_ids: set[int]) -> set[int]:
    """Labels with a call in this process need no query: the dispatcher wakes their waiters."""
    elsewhere = label_ids - dispatcher.label_ids_in_flight
    if not elsewhere:
        return set()
    try:
        return elsewhere - _expected_soon(Label.objects.filter(pk__in=elsewhere), limit=len(elsewhere))
    finally:
        close_old_connections()


_room = WaitingRoom(_find_settled)


def _expected_soon(labels: QuerySet[Label], *, limit: int) -> set[int]:
    """Of the first `limit` labels that are due, the ids of those whose result is likely to come soon."""
    now = clock.now()
    due = labels.filter(next_attempt_at__lte=now + timedelta(seconds=0.05))
    first = due.select_related("provider__health").order_by("pk")[:limit]
    return {label.pk for label in first if _result_is_expected(label, now)}


def _result_is_expected(label: Label, now: datetime) -> bool:
    if label.lease_until:
        return label.lease_until > now
    return _will_be_called(label, now) or _will_fail_over(label, now)


def _will_be_called(label: Label, now: datetime) -> bool:
    guards = Guards(label.provider.health, now)
    if guards.block:
        return False
    return not guards.is_unhealthy or not queue.in_flight(label.provider_id, now).exclude(pk=label.pk).exists()


def _will_fail_over(label: Label, now: datetime) -> bool:
    provider = label.provider
    guards = Guards(provider.health, now)
    may_fail_over = guards.is_unhealthy and not guards.is_paused
    return may_fail_over and Failover(provider, now).target_for(label) is not None
