"""Labels that became ready after the operator had moved on, remembered until they are printed."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from labelkeep.status.models import Flow, LatePackage
from labels.chunking import IDS_PER_QUERY, chunked
from labels.models import Label, Status
from labels.purchase.waiting import WAIT_S
from packages_app.models import ApiToken, Package

WAIT = timedelta(seconds=WAIT_S)
STANDSTILL = timedelta(seconds=30)


def note_late(labels: Iterable[Label], **signal: Any) -> None:
    now = timezone.now()
    late: list[Label] = []
    batched: dict[int, list[Label]] = defaultdict(list)
    for label in labels:
        if label.status == Status.READY and now - label.created_at > WAIT:
            is_in_backlog = label.group is not None and label.priority != Label.URGENT
            (batched[label.provider_id] if is_in_backlog else late).append(label)
    for provider_id, rows in sorted(batched.items()):
        late += _held_up(provider_id, rows, now)
    for chunk in chunked(late):
        packages = Package.objects.filter(label__in=chunk)
        # A program that registers a package prints its label too, and Labelkeep never hears of that.
        ids = packages.exclude(created_by__startswith=ApiToken(name="").actor).values_list("pk", flat=True)
        LatePackage.objects.bulk_create([LatePackage(package_id=pk) for pk in ids], ignore_conflicts=True)


def _held_up(provider_id: int, labels: list[Label], now: datetime) -> list[Label]:
    waiting_since = min(label.created_at for label in labels)
    flow = Flow.objects.get_or_create(provider_id=provider_id, defaults={"moved_at": waiting_since})[0]
    if now - flow.moved_at > WAIT:  # No need to write at every commit.
        if now - max(flow.moved_at, waiting_since) > STANDSTILL:
            flow.resumed_at = now
        flow.moved_at = now
        flow.save()
    return [label for label in labels if flow.resumed_at and label.created_at < flow.resumed_at]


def unprinted(up_to: int | None = None) -> QuerySet[Package]:
    """`up_to` is a `mark()`: those that came after a page was drawn are left out."""
    late = LatePackage.objects.all() if up_to is None else LatePackage.objects.filter(pk__lte=up_to)
    return Package.objects.filter(pk__in=late.values("package"), printed_at=None).narrow_by_status(Status.READY)


def mark() -> int:
    return LatePackage.objects.order_by("pk").values_list("pk", flat=True).last() or 0


def forget(up_to: int) -> None:
    LatePackage.objects.filter(pk__lte=up_to).delete()


def forget_finished() -> None:
    """Keeps the table small. It writes only when there is something to drop."""
    oldest = LatePackage.objects.order_by("pk").values_list("pk", "package__status", "package__printed_at")
    if ids := [pk for pk, status, printed_at in oldest[:IDS_PER_QUERY] if printed_at or status != Status.READY]:
        LatePackage.objects.filter(pk__in=ids).delete()
