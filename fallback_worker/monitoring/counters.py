"""Counts of calls and label events that only ever rise.

Rows that can no longer change are folded into the Tally row. A reading is that row plus the few rows since, so
it is cheap, alike in every process, and unmoved when old rows are deleted.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, Min, Q, Sum

from fallback_worker.models import Tally
from labels import clock
from labels.models import Attempt, Event

BUCKETS_MS = [100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000]
COMMITTED_WITHIN = timedelta(seconds=50)  # Ids and start times are taken before the commit, so not in its order.
RESULT_WITHIN = timedelta(minutes=15)  # Past the longest deadline. A still later result is not counted.


@dataclass(frozen=True)
class Calls:
    provider_id: int
    call: str
    outcome: str
    count: int
    total_ms: int
    within: list[int]  # How many took no longer than each of BUCKETS_MS.


def read() -> tuple[list[Calls], dict[str, int]]:
    """The calls that have ended, and the events by kind."""
    tally = fold()
    calls = []
    for key, (count, total_ms, *within) in sorted(_with_calls(tally, Q()).items()):
        provider_id, call, outcome = key.split()
        calls.append(Calls(int(provider_id), call, outcome, count, total_ms, within))
    return calls, _with_events(tally, Q())


def fold() -> Tally:
    """Call it before deleting attempts or events."""
    tally, now = Tally.objects.get_or_create(pk=1)[0], clock.now()
    if tally.updated_at and now - tally.updated_at < COMMITTED_WITHIN:
        return tally
    before = _all_ended_before(tally, now)
    Tally.objects.filter(updated_at=tally.updated_at).update(  # If another process was quicker, its work stands.
        calls=_with_calls(tally, Q(started_at__lt=before)),
        calls_before=before,
        events=_with_events(tally, Q(pk__lte=tally.latest_event)),
        events_through=tally.latest_event,
        latest_event=max(tally.latest_event, Event.objects.aggregate(last=Max("pk", default=0))["last"]),
        updated_at=now,
    )
    return Tally.objects.get()


def _all_ended_before(tally: Tally, now: datetime) -> datetime:
    start = max(now - RESULT_WITHIN, tally.calls_before or now - RESULT_WITHIN)
    running = Attempt.objects.filter(started_at__range=(start, now), ended_at=None)
    return max(start, min(running.aggregate(first=Min("started_at", default=now))["first"], now - COMMITTED_WITHIN))


def _with_calls(tally: Tally, which: Q) -> dict[str, list[int]]:
    attempts = Attempt.objects.filter(which, ended_at__isnull=False)
    if tally.calls_before:
        attempts = attempts.filter(started_at__gte=tally.calls_before)
    buckets = {f"within_{limit}": Count("pk", filter=Q(duration_ms__lte=limit)) for limit in BUCKETS_MS}
    rows = attempts.values_list("provider_id", "call", "outcome").annotate(
        count=Count("pk"), total_ms=Sum("duration_ms", default=0), **buckets
    )
    totals = dict(tally.calls)
    for provider_id, call, outcome, *numbers in rows:
        key = f"{provider_id} {call} {outcome}"
        totals[key] = [old + new for old, new in zip(totals.get(key, [0] * len(numbers)), numbers, strict=True)]
    return totals


def _with_events(tally: Tally, which: Q) -> dict[str, int]:
    rows = Event.objects.filter(which, pk__gt=tally.events_through).values_list("kind").annotate(Count("pk"))
    return dict(Counter(tally.events) + Counter(dict(rows)))
