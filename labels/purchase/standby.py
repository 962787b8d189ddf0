"""Standby calls: claimed and committed a moment before a slot is free, so that no slot stands empty during a commit.

A crash leaves a standby purchase in doubt like one that was sent. So there are few of them, only while a healthy
provider answers quickly, and one that cannot leave soon is put back as if it had never been claimed.
"""

from collections.abc import Sequence

from labels.models import CallKind, Label
from labels.purchase.calls import LabelCall, Result
from labels.purchase.changes import Changes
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


def put_back(label: Label, call: LabelCall, changes: Changes) -> None:
    """Undo the claim of a call that never left. If its lease was lost, another process already treats it as sent."""
    if label.lease != call.lease:
        return
    label.attempts.filter(pk=call.attempt.pk).delete()
    label.lease = label.lease_until = None
    label.called_at, label.attempt_count = call.previously_called_at, label.attempt_count - 1
    if call.attempt.call == CallKind.BUY and not call.earlier_unsettled:
        changes.clear_doubt(label, new_key=False)
