"""Make a restored database safe to run, on SQLite or PostgreSQL, and let it buy again once an admin has confirmed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Max, QuerySet
from django.utils import timezone

from labelkeep.backup import comparison, sequences
from labelkeep.backup.models import Restore
from labels.chunking import chunked
from labels.models import Event, Label, PrintJob, Serial, Status
from labels.purchase import restoring
from packages_app.batches import storing
from packages_app.batches.results import as_text
from packages_app.models import AutoPrint, Batch, Draft


def last_known_change() -> datetime:
    latest = Event.objects.order_by("-pk").values_list("at", flat=True).first()
    return latest or MigrationRecorder.Migration.objects.earliest("applied").applied


def make_safe(
    since: datetime, notes: Sequence[Path], old: comparison.Replaced | None = None, kept_in: Path | None = None
) -> Restore:
    """Nothing else may be running. `notes` are the folders where restores note the numbers that they reached."""
    restoring.pause()
    with transaction.atomic():
        small = set(sequences.skip_ahead(since, old, notes))
        for earlier in Restore.objects.filter(confirmed_at=None):  # Its questions were never answered.
            since, small, old = min(since, earlier.missing_since), small | set(earlier.small_series), None
            earlier.delete()
        stored = _last_label_id()
        for batch in Batch.objects.exclude(storing_until=None):
            while storing.store_next(batch):
                pass
        restoring.put_in_doubt(Label.objects.filter(pk__lte=stored), since, ask=True)
        restoring.put_in_doubt(Label.objects.filter(pk__gt=stored), since, ask=False)  # Their keys are new.
        PrintJob.objects.exclude(due_at=None).update(
            state=PrintJob.State.UNSURE,
            due_at=None,
            lease=None,
            ended_at=timezone.now(),
            last_error="It may have printed after the backup was taken.",
        )
        AutoPrint.objects.filter(is_due=True).update(is_due=False)
        Draft.objects.all().delete()  # Its Buy button may have been pressed since.
        Session.objects.all().delete()
        return Restore.objects.create(
            missing_since=since,
            replaced_folder=str(kept_in or ""),
            missing=old.counts if old and old.is_whole else None,
            small_series=sorted(small),
            last_label_id=_last_label_id(),
        )


def _last_label_id() -> int:
    return Label.objects.aggregate(last=Max("pk", default=0))["last"]


def listing_of(restore: Restore) -> Path | None:
    file = Path(restore.replaced_folder, comparison.LIST)
    return file if restore.replaced_folder and file.is_file() else None


def registered_meanwhile(restore: Restore) -> QuerySet[Label]:
    return Label.objects.filter(pk__gt=restore.last_label_id, status=Status.PENDING)


def confirm(restore: Restore, last_serials: Mapping[str, int], actor: str, *, trust_new: bool) -> None:
    """An ERP may have sent again, during the pause, what it had bought before the restore."""
    with transaction.atomic():
        unconfirmed = Restore.objects.filter(pk=restore.pk, confirmed_at=None)
        if not unconfirmed.update(confirmed_at=timezone.now(), confirmed_by=actor):
            return
        listing = listing_of(restore)
        missing = comparison.references_in(listing) if listing else set()
        new = registered_meanwhile(restore).values_list("pk", "reference")
        again = [pk for pk, reference in new if not trust_new or as_text(reference) in missing]
        for chunk in chunked(again):
            labels = Label.objects.filter(pk__in=chunk)
            restoring.put_in_doubt(labels, restore.missing_since, ask=False)
        for series, last in last_serials.items():
            Serial.objects.filter(series=series, last__lt=last).update(last=last)
        restoring.resume()
