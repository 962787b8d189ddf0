"""Standby calls: claimed and committed a moment before a slot is free, so that no slot stands empty during a commit.

A crash leaves a standby purchase in doubt like one that was sent. So there are few of them, only while a healthy
provider answers quickly, and one that cannot leave soon is put back as if it had never been claimed. So is one
whose label was cancelled, or whose provider was paused, changed, throttled or moved to a mirror, while it waited.
"""

import contextlib
import threading
import uuid
from collections.abc import Sequence
from datetime import datetime

from django.db import DEFAULT_DB_ALIAS, Error, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Exists, Q, QuerySet

from labels.compiled_queries import compiled
from labels.models import CallKind, Health, Label, Provider
from labels.purchase.calls import LabelCall, Result
from labels.purchase.changes import Changes
from labels.purchase.planning import Doubt
from labels.purchase.transitions import apply_transitions
from labels.resilience.guards import Guards

LOOK_AHEAD_S = 0.12  # There is a standby call for each slot that should come free within this time.
MAX_WAIT_S = 0.5
MIN_TIMEOUT_S = 10 * MAX_WAIT_S  # The wait counts against the call's deadline.


def is_allowed(guards: Guards) -> bool:
    """Only the bulkhead holds calls back, so a call may leave whenever another has ended."""
    provider = guards.provider
    is_restrained = guards.block or guards.is_unhealthy or guards.health.ramp or provider.rate_per_second
    return not is_restrained and provider.timeout_s >= MIN_TIMEOUT_S


def most(slots: int) -> int:
    return slots // 2


def count_for(slots: int, results: Sequence[Result]) -> int:
    """How many to keep, at the pace of the calls that have just ended."""
    if not results or any(result.error for result in results):
        return 0
    slowest_s = max(LOOK_AHEAD_S, *(result.duration_s for result in results))
    return min(most(slots), int(slots * LOOK_AHEAD_S / slowest_s))


@compiled
def _as_claimed(
    provider_id: int,
    generation: int,
    url_index: int,
    claimed_at: datetime,
    label_id: int,
    lease: uuid.UUID,
    cancel_requested: bool,
) -> QuerySet[Health, tuple[int]]:
    """The generation rises when the provider's settings are saved, its circuit opens or its account is held."""
    return Health.objects.filter(
        Exists(Label.objects.filter(pk=label_id, lease=lease, cancel_requested=cancel_requested)),
        Q(throttled_until=None) | Q(throttled_until__lte=claimed_at),
        pk=provider_id,
        generation=generation,
        url_index=url_index,
        awaits_restore=False,
    ).values_list("pk")


class LastCheck:
    """Asks the database, just before a standby call leaves, whether any process has done something that stops it.

    The calls' threads share one connection for this, so that none holds a connection during its call.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connection: BaseDatabaseWrapper | None = None

    def may_leave(self, call: LabelCall) -> bool:
        of_provider = call.provider.pk, call.generation, call.url_index, call.attempt.started_at
        of_label = call.label.pk, call.lease, call.label.cancel_requested
        try:
            with self._lock:
                if not self._connection:
                    self._connection = connections.create_connection(DEFAULT_DB_ALIAS)
                    self._connection.inc_thread_sharing()
                is_as_claimed = bool(_as_claimed(*of_provider, *of_label, using=self._connection))
        except Error:  # The cycle that puts the call back meets the same error, and reports it.
            self.close()
            return False
        return is_as_claimed and call.stopwatch.elapsed_s < MAX_WAIT_S

    def close(self) -> None:
        with self._lock, contextlib.suppress(Error):
            connection, self._connection = self._connection, None
            if connection:
                connection.close()


def put_back(label: Label, call: LabelCall, provider: Provider, changes: Changes) -> None:
    """Undo the claim of a call that never left. If a purchase lost its lease, others already treat it as sent."""
    is_purchase, is_leased = call.attempt.call == CallKind.BUY, label.lease == call.lease
    if is_leased or not is_purchase:
        label.attempts.filter(pk=call.attempt.pk).delete()
    if not is_leased:
        return
    label.lease = label.lease_until = None
    label.called_at, label.attempt_count = call.previously_called_at, label.attempt_count - 1
    if is_purchase and not call.earlier_unsettled:
        changes.clear_doubt(label, new_key=False)
    if label.cancel_requested:  # Done now, since a paused provider's labels are not claimed again.
        apply_transitions(label, Doubt(call.earlier_unsettled, provider), changes)
