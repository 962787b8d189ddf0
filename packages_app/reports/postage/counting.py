"""Keep the daily totals in step with the labels. The worker does it afterwards, so that buying pays nothing for it.

Counting a label takes out what its entry added before, and adds what it is now. So counting it twice does no harm.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import date, datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F

from labels import clock
from labels.bulk_insert import insert_all
from labels.chunking import chunked_for_writing
from labels.models import Label, Status
from packages_app.models import Package, PostageEntry, PostageProgress, PostageTotal
from packages_app.packages import changed
from packages_app.reports.postage import entries
from packages_app.reports.postage.entries import Reading
from packages_app.reports.postage.figures import COLUMNS, Figures

LABELS_PER_TRANSACTION = 250
RECOUNTED_AFTER_CLOCK_STEP = timedelta(hours=1)
ENTRY_FIELDS = [field.name for field in PostageEntry._meta.fields if not field.primary_key]


class Key(NamedTuple):
    """Names a row of `PostageTotal`."""

    by: str
    day: date
    test: bool
    name: str
    currency: str


def progress() -> PostageProgress:
    return PostageProgress.objects.filter(pk=1).first() or PostageProgress(pk=1)


def uncounted_ids(known: PostageProgress, limit: int | None = None) -> list[int]:
    """The labels that may have changed since the totals were written. With a limit, at least that many if there are."""
    labels = Label.objects.values_list("pk", flat=True)
    if (since := _counted_until(known)) is None:
        return list(labels.filter(bought_at__isnull=False)[:limit])
    written = Package.objects.filter(updated_at__gte=since).exclude(status__in=[Status.PENDING, Status.CANCELLED])
    sources = (
        labels.filter(bought_at__gte=since),  # One that still waits for its file has not written its package.
        written.values_list("label", flat=True),
        PostageEntry.objects.filter(entries.refunded(), awaits_refund=True).values_list("pk", flat=True),
    )
    return sorted({pk for source in sources for pk in source[:limit] if pk})


def _counted_until(known: PostageProgress) -> datetime | None:
    if known.counted_until is None or known.time_zone != settings.TIME_ZONE:
        return None
    now = clock.now()
    return known.counted_until if known.counted_until <= now else now - RECOUNTED_AFTER_CLOCK_STEP


def has_work() -> bool:
    return bool(uncounted_ids(progress(), limit=1))


def catch_up() -> None:
    known, _created = PostageProgress.objects.get_or_create(pk=1)
    started_at = changed.next_since()
    for ids in chunked_for_writing(uncounted_ids(known), LABELS_PER_TRANSACTION):
        _count(ids)
    PostageProgress.objects.update(counted_until=started_at, time_zone=settings.TIME_ZONE)


def changes_of(readings: Iterable[Reading]) -> dict[Key, Figures]:
    """What must be added to each total for it to show these labels as they are now."""
    changes, groupings = defaultdict[Key, Figures](Figures), PostageTotal.By.values
    for reading in readings:
        for entry, times in ((reading.counted, -1), (reading.entry, 1)):
            if entry:
                figures = Figures.of(entry)
                for by in groupings:
                    changes[Key(by, entry.day, entry.test, getattr(entry, by), entry.currency)].add(figures, times)
    return changes


def is_changed(reading: Reading) -> bool:
    return not reading.counted or any(
        getattr(reading.entry, name) != getattr(reading.counted, name) for name in ENTRY_FIELDS
    )


def _count(label_ids: Sequence[int]) -> None:
    with transaction.atomic():
        PostageProgress.objects.select_for_update().get()
        if not (readings := list(filter(is_changed, entries.read(label_ids)))):
            return
        totals = changes_of(readings)
        stored = PostageTotal.objects.filter(by__in=PostageTotal.By.values, day__in={key.day for key in totals})
        for row in stored.values_list(*Key._fields, *COLUMNS):
            if (key := Key(*row[: len(Key._fields)])) in totals:
                totals[key].add(Figures(*row[len(key) :]))
        PostageTotal.objects.bulk_create(
            [PostageTotal(**key._asdict(), **asdict(figures)) for key, figures in totals.items()],
            update_conflicts=True,
            unique_fields=Key._fields,
            update_fields=COLUMNS,
        )
        PostageEntry.objects.filter(pk__in=[each.entry.pk for each in readings if each.counted]).delete()
        insert_all([each.entry for each in readings])
        PostageProgress.objects.update(revision=F("revision") + 1)
