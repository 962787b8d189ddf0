"""The carriers' manifests of a closed handover."""

import time

from django.db.models import Exists, OuterRef, QuerySet

from labels.models import Manifest, ManifestFile
from packages_app.models import Handover

WAIT_S = 4
POLL_S = 0.2


def of(handover: Handover) -> QuerySet[Manifest]:
    """Each has `has_files`, which is false for a ready one whose files were erased or have expired."""
    manifests = Manifest.objects.filter(handover_number=handover.pk).select_related("provider").order_by("pk")
    files = ManifestFile.objects.filter(manifest=OuterRef("pk"))
    return manifests.defer("provider__api_key").annotate(has_files=Exists(files))


def files_of(manifests: QuerySet[Manifest]) -> list[bytes]:
    files = ManifestFile.objects.filter(manifest__in=manifests.values("pk")).order_by("manifest", "pk")
    return [bytes(content) for content in files.values_list("content", flat=True)]


def wait_briefly(handover: Handover) -> None:
    """Give a healthy provider time to answer, so that its manifest prints with the list. A failure ends the wait."""
    coming = Manifest.objects.filter(handover_number=handover.pk, due_at__isnull=False, last_error="")
    give_up_at = time.monotonic() + WAIT_S
    while coming.exists() and time.monotonic() < give_up_at:
        time.sleep(POLL_S)
