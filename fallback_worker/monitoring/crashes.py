"""Keep the crashes of background work in the database, where every process sees them."""

from datetime import datetime, timedelta
from typing import Any

from django.db import InterfaceError, OperationalError
from django.db.models import F, QuerySet

from fallback_worker.models import Crash
from labels import clock
from labels.signals import crashed

QUIET_FOR = timedelta(minutes=75)  # Longer than any job's backoff, so a row that still crashes stays one problem.


def listen() -> None:
    crashed.connect(_record)


def repeated(now: datetime) -> QuerySet[Crash]:
    """One crash that a retry gets past needs nobody."""
    return Crash.objects.filter(count__gt=1, last_at__gte=now - QUIET_FOR).order_by("pk")


def _record(place: str, error: BaseException, **signal: Any) -> None:
    if isinstance(error, OperationalError | InterfaceError):  # The database is away, and no row is at fault.
        return
    now = clock.now()
    Crash.objects.filter(last_at__lt=now - QUIET_FOR).delete()
    crash, _ = Crash.objects.get_or_create(place=place, defaults={"first_at": now, "last_at": now})
    Crash.objects.filter(pk=crash.pk).update(count=F("count") + 1, last_at=now, error=type(error).__name__)
