"""What people can do with a manifest. A repeat of any of these changes nothing."""

from collections.abc import Sequence

from django.db import transaction

from labels import clock
from labels.jobs.wake_up import wake_worker
from labels.models import Label, Manifest, ManifestFile

State = Manifest.State


@transaction.atomic
def retry(manifest_id: int) -> None:
    manifest = Manifest.objects.select_for_update(no_key=True).get(pk=manifest_id)
    if manifest.can_retry:
        manifest.state = State.MAKING if manifest.remote_id else State.WAITING
        manifest.due_at = manifest.waiting_since = clock.now()
        manifest.tries, manifest.last_error = 0, ""
        manifest.save()
        wake_worker()


@transaction.atomic
def skip(manifest_id: int) -> None:
    """Stop asking for it. Its doubt is kept, for a later retry."""
    manifest = Manifest.objects.select_for_update(no_key=True).get(pk=manifest_id)
    if manifest.can_skip:
        manifest.state, manifest.due_at, manifest.lease = State.SKIPPED, None, None
        manifest.save()


def may_be_manifested(label: Label | None) -> bool:
    """Ask before or after voiding it: the carrier may not refund such a label."""
    return label is not None and any(manifest.may_exist for manifest in label.manifests.all())


def erase_for(label_ids: Sequence[int]) -> None:
    """Delete the files that may name these labels' recipients, and never fetch them again. Call in a transaction."""
    listing = Manifest.labels.through.objects.filter(label__in=label_ids).values("manifest")
    locked = Manifest.objects.filter(pk__in=listing).order_by("pk").select_for_update(no_key=True)
    if ids := list(locked.values_list("pk", flat=True)):
        manifests = Manifest.objects.filter(pk__in=ids)
        manifests.update(erased=True, last_error="", due_at=None, lease=None)
        manifests.exclude(state=State.READY).update(state=State.SKIPPED)
        ManifestFile.objects.filter(manifest__in=ids).delete()
