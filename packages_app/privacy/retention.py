"""Delete and erase old data, in short transactions. A long backlog is spread over several sweeps."""

from datetime import datetime, timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from labels.chunking import chunked_for_writing
from labels.models import Attempt, ManifestFile, PrintJob, Status
from packages_app.models import MissingPackage, Package, Printout, ResultsExport
from packages_app.privacy import erasing, orders
from packages_app.privacy.models import Policy

PRINT_JOBS_KEPT = timedelta(days=30)
EXPORTS_KEPT = timedelta(days=90)
MANIFEST_FILES_KEPT = timedelta(days=90)
MAX_ROWS = 20_000  # Rows of one kind in one sweep.


def sweep(counted_before: datetime | None) -> None:
    """Only attempts that started before `counted_before` are in the counters, so only those may go."""
    policy, now = Policy.objects.first() or Policy(), timezone.now()
    if counted_before:
        before = min(counted_before, now - timedelta(days=policy.attempt_days))
        _delete(Attempt.objects.filter(started_at__lt=before, unsettled=False).order_by("started_at"))
    _delete(Session.objects.filter(expire_date__lt=now))
    jobs = PrintJob.objects.filter(ended_at__lt=now - PRINT_JOBS_KEPT).exclude(state__in=erasing.UNFINISHED_JOB_STATES)
    dropped = Printout.objects.filter(job__in=jobs.filter(state=PrintJob.State.DROPPED))
    _delete(dropped)  # Once its job is deleted, a dropped printout would count as printed.
    _delete(jobs.exclude(pk__in=dropped.values("job")))
    _delete(ResultsExport.objects.filter(created_at__lt=now - EXPORTS_KEPT))
    _delete(ManifestFile.objects.filter(created_at__lt=now - MANIFEST_FILES_KEPT))
    orders.forget_digests()
    if policy.erase_after_days:
        _erase_older(now - timedelta(days=policy.erase_after_days))


def _erase_older(before: datetime) -> None:
    old = Package.objects.filter(created_at__lt=before)
    for packages in (  # Each has an index of its own.
        old.filter(printed_at__isnull=False).order_by("created_at"),
        old.filter(fetched_at__isnull=False).order_by("created_at"),
        old.filter(status__in=[Status.CANCELLED, Status.VOIDED]),
        old.filter(status=Status.READY, loaded_at__isnull=False, printed_at=None),
    ):
        erasing.erase(list(erasing.erasable(packages).values_list("pk", flat=True)[:MAX_ROWS]))
    orders.erase_older(before, MAX_ROWS)
    erasing.erase_missing(MissingPackage.objects.filter(listed_at__lt=before))
    erasing.forget_stray_contacts()


def _delete(rows: QuerySet[Any]) -> None:
    ids = list(rows.values_list("pk", flat=True)[:MAX_ROWS])
    for chunk in chunked_for_writing(ids):
        rows.model.objects.filter(pk__in=chunk).delete()
