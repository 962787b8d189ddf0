"""Monotonic counters of provider calls and label events, for `/metrics`.

Rows that can no longer change are added to the CounterTotals row. A reading is that row plus the few newer rows,
so it is cheap, the same in every process, and unaffected when old rows are deleted.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Count, Max, Min, Q, Sum

from fallback_worker.models import CounterTotals
from labels import clock
from labels.models import Attempt, Event

BUCKETS_MS = [100, 250, 500, 1000, 2500, 5000, 10_000, 30_000, 60_000]
COMMITTED_WITHIN = timedelta(seconds=50)  # Rows may commit this far out of the order of their ids and start times.
RESULT_WITHIN = timedelta(minutes=15)  # Longer than any call's deadline. A later result is not counted.


@dataclass(frozen=True)
class CallTotals:
    provider_id: int
    call: str
    outcome: str
    count: int
    total_ms: int
    within: list[int]  # How many took no longer than each of BUCKETS_MS.


def read() -> tuple[list[CallTotals], dict[str, int]]:
    """The calls that have ended, and the events by kind."""
    totals_row = roll_up()
    calls = []
    for key, (count, total_ms, *within) in sorted(_with_calls(totals_row, Q()).items()):
        provider_id, call, outcome = key.split()
        calls.append(CallTotals(int(provider_id), call, outcome, count, total_ms, within))
    return calls, _with_events(totals_row, Q())


def roll_up() -> CounterTotals:
    """Add finished rows to the totals. Call it before deleting attempts or events."""
    totals_row, now = CounterTotals.objects.get_or_create(pk=1)[0], clock.now()
    if totals_row.updated_at and now - totals_row.updated_at < COMMITTED_WITHIN:
        return totals_row
    before = _all_ended_before(totals_row, now)
    CounterTotals.objects.filter(
        updated_at=totals_row.updated_at
    ).update(  # Skipped if another process got there first.
        calls=_with_calls(totals_row, Q(started_at__lt=before)),
        calls_before=before,
        events=_with_events(totals_row, Q(pk__lte=totals_row.latest_event)),
        events_through=totals_row.latest_event,
        latest_event=max(totals_row.latest_event, Event.objects.aggregate(last=Max("pk", default=0))["last"]),
        updated_at=now,
    )
    return CounterTotals.objects.get()


def _all_ended_before(totals_row: CounterTotals, now: datetime) -> datetime:
    start = max(now - RESULT_WITHIN, totals_row.calls_before or now - RESULT_WITHIN)
    running = Attempt.objects.filter(started_at__range=(start, now), ended_at=None)
    return max(start, min(running.aggregate(first=Min("started_at", default=now))["first"], now - COMMITTED_WITHIN))


def _with_calls(totals_row: CounterTotals, condition: Q) -> dict[str, list[int]]:
    attempts = Attempt.objects.filter(condition, ended_at__isnull=False)
    if totals_row.calls_before:
        attempts = attempts.filter(started_at__gte=totals_row.calls_before)
    buckets = {f"within_{limit}": Count("pk", filter=Q(duration_ms__lte=limit)) for limit in BUCKETS_MS}
    rows = attempts.values_list("provider_id", "call", "outcome").annotate(
        count=Count("pk"), total_ms=Sum("duration_ms", default=0), **buckets
    )
    totals = dict(totals_row.calls)
    for provider_id, call, outcome, *numbers in rows:
        key = f"{provider_id} {call} {outcome}"
        totals[key] = [old + new for old, new in zip(totals.get(key, [0] * len(numbers)), numbers, strict=True)]
    return totals


def _with_events(totals_row: CounterTotals, condition: Q) -> dict[str, int]:
    rows = Event.objects.filter(condition, pk__gt=totals_row.events_through).values_list("kind").annotate(Count("pk"))
    return dict(Counter(totals_row.events) + Counter(dict(rows)))
