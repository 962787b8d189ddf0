"""Noting, in the transaction that buys, prints, ships or voids a label, that its shop may have something to learn."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet

from labels import clock
from labels.chunking import chunked
from labels.compiled_queries import compiled
from labels.jobs.wake_up import wake_worker
from labels.models import Label, Status
from packages_app.models import Package, Shop, SyncedOrder, TrackingNotice

# What happened to a package, and the settings under which that starts a notice. Any event wakes one that exists.
BOUGHT = (Shop.NotifyOn.BOUGHT,)
PRINTED = (*BOUGHT, Shop.NotifyOn.PRINTED)
SHIPPED = (*PRINTED, Shop.NotifyOn.SHIPPED)


def on_labels_changed(labels: Iterable[Label], **signal: Any) -> None:
    """A backlog's notices wait for the next tick, since waking the worker at each of its commits would slow it."""
    ended = [label for label in labels if label.status in (Status.READY, Status.VOIDED, Status.CANCELLED)]
    is_urgent = any(label.priority == Label.URGENT for label in ended)
    _note("label__in", [label.pk for label in ended], BOUGHT, wake=is_urgent)


def on_packages_printed(package_ids: Sequence[int], **signal: Any) -> None:
    _note("pk__in", package_ids, PRINTED)


def on_any_progress(package_ids: Sequence[int], **signal: Any) -> None:
    _note("pk__in", package_ids, SHIPPED)


def on_orders_linked(order_ids: Sequence[int]) -> None:
    """They came by file, and had labels before their shop was connected."""
    _note("order__in", order_ids, SHIPPED)


def on_orders_ready(shop: Shop, external_ids: Sequence[str]) -> None:
    """One that was shipped while unpaid or held can now be completed. A running notice may have read it too early."""
    notices = TrackingNotice.objects.filter(
        Q(awaits_completion=True) | Q(lease__isnull=False), synced__shop=shop, synced__external_id__in=external_ids
    )
    if notices.exists():
        run_again(notices)


_notify_on = compiled(lambda: Shop.objects.values_list("pk", "notify_on"))


@compiled
def _synced(values: list[int], *, lookup: str, path: str) -> QuerySet[SyncedOrder, tuple[int, int, int | None]]:
    orders = Package.objects.filter(**{lookup: values}).values("order")
    return SyncedOrder.objects.filter(**{f"{path}__in": orders}).values_list("pk", "shop", "notice")


def _note(lookup: str, values: Sequence[int], starts: Sequence[str], *, wake: bool = True) -> None:
    if not values or not (notify_on := dict(_notify_on())):
        return
    for chunk in chunked(values):
        found = [row for path in ("order", "order__combined_into") for row in _synced(chunk, lookup=lookup, path=path)]
        now = clock.now()
        new = [
            TrackingNotice(synced_id=pk, shop_id=shop_id, due_at=now)
            for pk, shop_id, notice_id in found
            if notice_id is None and notify_on[shop_id] in starts
        ]
        existing = [notice_id for _pk, _shop_id, notice_id in found if notice_id]
        if new:
            TrackingNotice.objects.bulk_create(new, ignore_conflicts=True)
            if wake:
                wake_worker()
        if existing:
            run_again(TrackingNotice.objects.filter(pk__in=existing))


def run_again(notices: QuerySet[TrackingNotice]) -> int:
    """One that is running now finds its new revision when it ends, and runs once more."""
    ids = list(notices.values_list("pk", flat=True))
    for chunk in chunked(ids):
        chosen = TrackingNotice.objects.filter(pk__in=chunk)
        chosen.exclude(state=TrackingNotice.State.WAITING).update(waiting_since=clock.now())
        chosen.update(revision=F("revision") + 1, state=TrackingNotice.State.WAITING)
        chosen.filter(lease=None).update(due_at=clock.now())
    wake_worker()
    return len(ids)
