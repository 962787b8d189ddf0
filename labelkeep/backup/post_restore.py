"""Make a restored database safe to run, on SQLite or PostgreSQL, and let it buy again once an admin has confirmed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Max, QuerySet
from django.utils import timezone

from fallback_worker.models import Heartbeat
from labelkeep.backup import catching_up, comparison, missing_list, restored_orders, sequences
from labelkeep.backup.models import Restore
from labels.chunking import chunked
from labels.models import Event, Label, PrintJob, Serial, Status
from labels.purchase import restoring
from packages_app.batches import queueing
from packages_app.models import AutoPrint, Batch, MissingPackage, RestoreGap, Upload


def last_known_change() -> datetime:
    latest = Event.objects.order_by("-pk").values_list("at", flat=True).first()
    return latest or MigrationRecorder.Migration.objects.earliest("applied").applied


def prepare(
    since: datetime,
    state_folders: Sequence[Path],
    old: comparison.Comparison | None = None,
    replaced_folder: Path | None = None,
) -> Restore:
    """Pause buying and put unfinished work in doubt. No other Labelkeep process may be running.

    `state_folders` are where each restore records the ids and serials that it skipped to.
    """
    restoring.pause()
    with transaction.atomic():
        small_series = set(sequences.skip_ahead(since, old, state_folders))
        merged = []
        for earlier in Restore.objects.filter(confirmed_at=None):  # Merged into this one, since nobody confirmed it.
            since, small_series = min(since, earlier.missing_since), small_series | set(earlier.small_series)
            merged.append(earlier.pk)
            earlier.delete()
        stored = _last_label_id()
        for batch in Batch.objects.filter(queued_orders__isnull=False).distinct():
            while queueing.store_next_chunk(batch) is not None:
                pass
        if old:
            catching_up.catch_up(old)
        restored_orders.catch_up(old)
        restoring.put_in_doubt(Label.objects.filter(pk__lte=stored), since, ask=True)
        restoring.put_in_doubt(Label.objects.filter(pk__gt=stored), since, ask=False)  # New keys: nothing to look up.
        PrintJob.objects.exclude(due_at=None).update(
            state=PrintJob.State.UNSURE,
            due_at=None,
            lease=None,
            ended_at=timezone.now(),
            last_error="It may have printed after the backup was taken.",
        )
        AutoPrint.objects.filter(is_due=True).update(is_due=False)
        Upload.objects.all().delete()  # Its rows may have been bought or changed since.
        Session.objects.all().delete()
        Heartbeat.objects.all().delete()  # Those processes ran on the site that was backed up.
        restore = Restore.objects.create(
            missing_since=since,
            replaced_folder=str(replaced_folder or ""),
            missing=old.counts if old and old.is_complete and not merged else None,
            small_series=sorted(small_series),
            last_label_id=_last_label_id(),
        )
        if restore.missing is None:
            RestoreGap.objects.create(since=since, until=restore.restored_at)
        MissingPackage.objects.filter(restore_number__in=merged).update(restore_number=restore.pk)
        missing_list.store(restore, [changed.listed for changed in old.packages] if old else [])
        return restore


def _last_label_id() -> int:
    return Label.objects.aggregate(last=Max("pk", default=0))["last"]


def registered_since_restore(restore: Restore) -> QuerySet[Label]:
    return Label.objects.filter(pk__gt=restore.last_label_id, status=Status.PENDING)


def confirm(restore: Restore, last_serials: Mapping[str, int], actor: str, *, trust_new: bool) -> None:
    """Resume buying. Labels registered during the pause may repeat an ERP's lost purchases, so are put in doubt."""
    with transaction.atomic():
        unconfirmed = Restore.objects.filter(pk=restore.pk, confirmed_at=None)
        if not unconfirmed.update(confirmed_at=timezone.now(), confirmed_by=actor):
            return
        new = registered_since_restore(restore)
        if trust_new:
            taken = MissingPackage.objects.filter(takes_reference=True).exclude(reference="").values("reference")
            new = new.filter(reference__in=taken, package__allow_duplicate=False)
        suspected = list(new.values_list("pk", flat=True))
        for chunk in chunked(suspected):
            labels = Label.objects.filter(pk__in=chunk)
            restoring.put_in_doubt(labels, restore.missing_since, ask=False)
        for series, last in last_serials.items():
            Serial.objects.filter(series=series, last__lt=last).update(last=last)
        restoring.resume()


def close_gap(actor: str) -> None:
    """The list now has every sale that was lost, so a reference that is not on it is new."""
    RestoreGap.objects.filter(closed_at=None).update(closed_at=timezone.now(), closed_by=actor)
