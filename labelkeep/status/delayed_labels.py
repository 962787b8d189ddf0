"""Track labels that became ready after the operator stopped waiting, until they are printed."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from labelkeep.status.models import BatchActivity, DelayedPackage
from labels.chunking import IDS_PER_QUERY, chunked
from labels.compiled_queries import compiled
from labels.models import Label, Status
from labels.purchase.waiting import WAIT_S
from packages_app.models import ApiToken, Package, Printout

WAIT = timedelta(seconds=WAIT_S)
STALL_AFTER = timedelta(seconds=30)

_activity = compiled(lambda provider_id: BatchActivity.objects.filter(pk=provider_id))


def record_delayed(labels: Iterable[Label], **signal: Any) -> None:
    now = timezone.now()
    delayed: list[Label] = []
    batched: dict[int, list[Label]] = defaultdict(list)
    for label in labels:
        if label.status == Status.READY and now - label.created_at > WAIT:
            is_in_backlog = label.group is not None and label.priority != Label.URGENT
            (batched[label.provider_id] if is_in_backlog else delayed).append(label)
    for provider_id, rows in sorted(batched.items()):
        delayed += _delayed_by_stall(provider_id, rows, now)
    for chunk in chunked(delayed):
        packages = Package.objects.filter(label__in=chunk)
        # An API client prints its own labels without telling Labelkeep, so those are left out.
        ids = packages.exclude(created_by__startswith=ApiToken(name="").actor).values_list("pk", flat=True)
        DelayedPackage.objects.bulk_create([DelayedPackage(package_id=pk) for pk in ids], ignore_conflicts=True)


def _delayed_by_stall(provider_id: int, labels: list[Label], now: datetime) -> list[Label]:
    waiting_since = min(label.created_at for label in labels)
    activity, *_ = _activity(provider_id) or BatchActivity.objects.get_or_create(
        provider_id=provider_id, defaults={"moved_at": waiting_since}
    )
    if now - activity.moved_at > WAIT:  # No need to write at every commit.
        if now - max(activity.moved_at, waiting_since) > STALL_AFTER:
            activity.resumed_at = now
        activity.moved_at = now
        activity.save()
    return [label for label in labels if activity.resumed_at and label.created_at < activity.resumed_at]


def unprinted(up_to: int | None = None) -> QuerySet[Package]:
    """`up_to` is the `latest_id()` from when a page was drawn. Labels that arrived later are left out."""
    delayed = DelayedPackage.objects.all() if up_to is None else DelayedPackage.objects.filter(pk__lte=up_to)
    being_printed = Exists(Printout.objects.filter(package=OuterRef("pk"), kind=Printout.Kind.LABEL).queued())
    packages = Package.objects.filter(~being_printed, pk__in=delayed.values("package"), printed_at=None)
    return packages.narrow_by_status(Status.READY)


def latest_id() -> int:
    return DelayedPackage.objects.order_by("pk").values_list("pk", flat=True).last() or 0


def clear(up_to: int) -> None:
    DelayedPackage.objects.filter(pk__lte=up_to).delete()


def delete_finished() -> None:
    """Keeps the table small. It writes only when there is something to drop."""
    oldest = DelayedPackage.objects.order_by("pk").values_list("pk", "package__status", "package__printed_at")
    if ids := [pk for pk, status, printed_at in oldest[:IDS_PER_QUERY] if printed_at or status != Status.READY]:
        DelayedPackage.objects.filter(pk__in=ids).delete()
