"""Which packages have changed since a time, for a program that polls.

`Package.updated_at` is read from the database's clock by the statement that writes the package, which may commit much
later. So a poll is told where the next one must start: before every transaction that is still open.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from labels.chunking import chunked
from labels.models import Label, Status
from packages_app.models import Package

# SQLite's clock has whole milliseconds, and PostgreSQL lists a transaction a moment after it has begun.
MARGIN = timedelta(seconds=1)
OLDEST_TRANSACTION = """
    SELECT least(min(xact_start), statement_timestamp()) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend'
"""


def since(moment: datetime) -> Q:
    """A pending package always counts: its reason and next try follow its provider, with no write to the package."""
    written = Package.objects.filter(updated_at__gte=moment)
    pending = Package.objects.filter(status=Status.PENDING)
    with_new_box = Package.objects.filter(consignment__in=written.filter(replaces__isnull=False).values("consignment"))
    return Q(pk__in=written.values("pk").union(pending.values("pk"), with_new_box.values("pk")))


def next_since() -> datetime:
    """Call before reading. Any change that the read does not see has a later time than this."""
    if connection.vendor == "sqlite":
        with transaction.atomic():  # It waits for the one writer.
            return timezone.now() - MARGIN
    with connection.cursor() as cursor:
        cursor.execute(OLDEST_TRANSACTION)
        return cursor.fetchone()[0] - MARGIN


def on_labels_amended(labels: Sequence[Label], **signal: Any) -> None:
    for chunk in chunked(labels):
        Package.objects.filter(label__in=chunk).update(updated_at=Now())
