"""Labels, failures and latency for each provider and each of the last 24 hours."""

import logging
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.core.cache import cache
from django.db import Error, connection
from django.db.models import Avg, Count, Q, Subquery, TextField
from django.db.models.functions import Cast, Coalesce, Left
from django.utils import timezone

from labels.models import Attempt, Event, Outcome

logger = logging.getLogger(__name__)

HOUR = timedelta(hours=1)
LONGEST_CALL = timedelta(minutes=11)  # An hour's figures are final once its last call has ended.
LONGEST_COMMIT = timedelta(minutes=1)  # By this much, events may be out of the order of their ids.
FAILURES = [Outcome.ACCOUNT, Outcome.THROTTLED, Outcome.NOT_PROCESSED, Outcome.IN_DOUBT]


@dataclass
class HourStats:
    labels: int = 0
    calls: int = 0
    failures: int = 0
    latency_ms: int = 0


def last_day(now: datetime) -> dict[datetime, dict[int, HourStats]]:
    """By the hour's start, oldest first, and then by provider. Finished hours are counted only once."""
    this_hour = now.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    keys = {start: f"status-hour-{start:%Y%m%d%H}" for start in (this_hour - HOUR * n for n in range(23, -1, -1))}
    known = cache.get_many(keys.values())
    counted = _count_since(next((start for start, key in keys.items() if key not in known), this_hour))
    fresh = {start: dict(counted[f"{start:%Y-%m-%d %H}"]) for start, key in keys.items() if key not in known}
    final = {keys[start]: stats for start, stats in fresh.items() if start + HOUR + LONGEST_CALL < now}
    cache.set_many(final, timeout=25 * 3600)
    return {start: fresh[start] if start in fresh else known[key] for start, key in keys.items()}


def start_cache_warmer() -> None:
    """Count finished hours in the background, so that whoever opens the status page does not wait for a day's."""

    def run() -> None:
        while True:
            try:
                last_day(timezone.now())
            except Error as error:
                logger.warning("The status page's hours could not be counted: %s", error)
            connection.close()
            time.sleep(HOUR.total_seconds() / 2)

    threading.Thread(target=run, name="status-hours", daemon=True).start()


def _hour_of(field: str) -> Left:
    """Both databases write times in UTC. On SQLite, TruncHour would call Python for every row."""
    return Left(Cast(field, TextField()), len("2000-01-01 00"))


def _count_since(start: datetime) -> dict[str, dict[int, HourStats]]:
    hours: dict[str, dict[int, HourStats]] = defaultdict(lambda: defaultdict(HourStats))
    calls = (
        Attempt.objects.filter(started_at__gte=start)
        .exclude(url="")  # Attempts with no URL were recorded by a restore, and were not calls.
        .values_list(_hour_of("started_at"), "provider")
        .annotate(Count("pk"), failures=Count("pk", filter=Q(outcome__in=FAILURES)), latency=Avg("duration_ms"))
    )
    for hour, provider_id, count, failures, latency_ms in calls:
        hours[hour][provider_id] = HourStats(calls=count, failures=failures, latency_ms=round(latency_ms or 0))

    # Events have no index on time. Their ids are read backwards as far as the first that is too old.
    too_old = Event.objects.filter(at__lt=start - LONGEST_COMMIT).order_by("-pk").values("pk")[:1]
    made = Event.objects.filter(pk__gt=Coalesce(Subquery(too_old), 0), at__gte=start, kind=Event.Kind.READY)
    for hour, provider_id, count in made.values_list(_hour_of("at"), "label__provider").annotate(Count("pk")):
        hours[hour][provider_id].labels = count
    return hours
