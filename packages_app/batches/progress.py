"""A batch's counts by status, and the time that it still needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone

from labels.models import Event, Status
from packages_app.models import Batch, Package
from packages_app.models.package import UNPRINTED

RATE_EVENTS = 1000  # The rate comes from the newest events, so its cost does not grow with the batch.
RATE_WINDOW = timedelta(seconds=20)


@dataclass(frozen=True, slots=True)
class Progress:
    total: int
    counts: dict[str, int]
    printable: int  # Ready, and not stopped.
    unprinted: int  # Of those.
    seconds_left: float | None  # None when nothing is pending, or nothing is moving.


@dataclass(frozen=True, slots=True)
class Stopped:
    ready: int = 0
    unprinted: int = 0


def progress_of(batch: Batch) -> Progress:
    # Count queued orders first. A chunk stored meanwhile then counts twice, so the batch never looks finished early.
    queued = batch.queued_orders.count()
    by_status = batch.packages.values_list("status").annotate(all=Count("*"), new=Count("status", UNPRINTED))
    counts, unprinted = dict.fromkeys(Status.values, 0), 0
    for status, count, new in by_status:
        counts[status] = count
        unprinted += new if status == Status.READY else 0
    counts[Status.CANCELLED if batch.cancelled_at else Status.PENDING] += queued
    rate = _labels_per_second(batch) if counts[Status.PENDING] else None
    stopped = stopped_labels([batch]).get(batch.pk, Stopped())
    return Progress(
        total=sum(counts.values()),
        counts=counts,
        printable=counts[Status.READY] - stopped.ready,
        unprinted=unprinted - stopped.unprinted,
        seconds_left=counts[Status.PENDING] / rate if rate else None,
    )


def stopped_labels(batches: Sequence[Batch]) -> dict[int, Stopped]:
    """By batch. Counted apart, since the index that counts a batch does not hold warnings."""
    stopped = Package.objects.stopped().filter(batch__in=batches, status=Status.READY).values_list("batch")
    counted = stopped.annotate(all=Count("*"), new=Count("status", UNPRINTED))
    return {batch_id: Stopped(count, new) for batch_id, count, new in counted}


def _labels_per_second(batch: Batch) -> float | None:
    now = timezone.now()
    newest = Event.objects.order_by("-pk").values_list("kind", "label__group", "at")[:RATE_EVENTS]
    times = [at for kind, group, at in newest if (kind, group) == (Status.READY, batch.pk) and now - at < RATE_WINDOW]
    return len(times) / max(0.5, (now - min(times)).total_seconds()) if len(times) > 1 else None
