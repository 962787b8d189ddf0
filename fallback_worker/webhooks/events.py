"""Write a delivery for each event and endpoint, in the transaction of the event. Nothing here makes a call."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from itertools import compress
from typing import Any

from django.db.models import Exists, Max, OuterRef, QuerySet
from django.db.models.signals import post_save
from django.utils import timezone

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.webhooks.erasing import on_packages_erased
from labels import clock
from labels.bulk_insert import insert_all
from labels.chunking import chunked
from labels.compiled_queries import compiled
from labels.models import Label, Status, TrackingStage
from labels.signals import stage_changed, status_changed
from packages_app.batches.progress import progress_of
from packages_app.models import Batch, Package
from packages_app.packages.status import explain_status
from packages_app.signals import order_warning_raised, packages_erased, packages_shipped, packages_stored

State = WebhookDelivery.State
SUBSCRIPTION_FIELDS: dict[str, str] = {
    Status.READY: "on_ready",
    Status.NEEDS_ATTENTION: "on_needs_attention",
    Status.VOIDED: "on_voided",
}
PACKAGE_FIELDS = (
    "id",
    "label_id",
    "reference",
    "batch_id",
    "row",
    "piece",
    "pieces",
    "is_return",
    "order_id",
    "metadata",
)
STAGE_EVENTS = {
    TrackingStage.DELIVERED: "delivered",
    TrackingStage.PROBLEM: "delivery_problem",
    TrackingStage.RETURNED: "delivery_problem",
}


def listen() -> None:
    status_changed.connect(_labels_changed)
    packages_stored.connect(_packages_stored)
    packages_shipped.connect(_packages_shipped)
    stage_changed.connect(_stage_changed)
    order_warning_raised.connect(_warning_raised)
    packages_erased.connect(on_packages_erased)
    post_save.connect(_batch_saved, Batch)


def payload(kind: str, data: dict[str, Any], at: datetime) -> dict[str, Any]:
    return {"type": kind, "timestamp": at.isoformat(), "data": data}


_subscriptions = compiled(
    lambda: Endpoint.objects.filter(enabled=True).values_list("pk", *SUBSCRIPTION_FIELDS.values())
)
_packages_of = compiled(
    lambda label_ids: Package.objects.filter(label_id__in=label_ids).order_by("pk").only(*PACKAGE_FIELDS)
)


def _subscribers() -> dict[str, list[int]]:
    """The ids of the endpoints that subscribe to each status. A status with no subscriber is left out."""
    by_status = defaultdict(list)
    for pk, *is_subscribed in _subscriptions():
        for status in compress(SUBSCRIPTION_FIELDS, is_subscribed):
            by_status[status].append(pk)
    return dict(by_status)


def _labels_changed(labels: Sequence[Label], **signal: Any) -> None:
    subscribers = _subscribers() if any(label.status in SUBSCRIPTION_FIELDS for label in labels) else {}
    by_id: dict[int | None, Label] = {label.pk: label for label in labels if label.status in subscribers}
    for chunk in chunked(by_id):
        _create_deliveries(((each, by_id[each.label_id]) for each in _packages_of(chunk)), subscribers)


def _packages_stored(packages: Sequence[Package], labels: Iterable[Label], **signal: Any) -> None:
    """House labels and a batch's invalid rows are stored with their final status, so `status_changed` is not sent."""
    subscribers = _subscribers() if any(package.status in SUBSCRIPTION_FIELDS for package in packages) else {}
    by_id: dict[int | None, Label] = {label.pk: label for label in labels}
    _create_deliveries(
        ((each, by_id.get(each.label_id)) for each in packages if each.status in subscribers), subscribers
    )


def _packages_shipped(package_ids: Sequence[int], **signal: Any) -> None:
    for ids in chunked(package_ids):
        _announce("shipped", Package.objects.filter(pk__in=ids), lambda each: {"handover": each.loaded.handover_id})


def _stage_changed(label: Label, stage: TrackingStage, **signal: Any) -> None:
    if event := STAGE_EVENTS.get(stage):
        _announce(event, Package.objects.filter(label=label), lambda _package: {"stage": stage.value})


def _warning_raised(package: Package, **signal: Any) -> None:
    _announce("warning", Package.objects.filter(pk=package.pk), lambda each: {"warning": each.warning})


def _announce(event: str, packages: QuerySet[Package], details: Callable[[Package], dict[str, Any]]) -> None:
    """An event that is no change of status. `details` gives what its data has beyond the usual."""
    if endpoint_ids := list(
        Endpoint.objects.filter(enabled=True, **{f"on_{event}": True}).values_list("pk", flat=True)
    ):
        now = timezone.now()
        WebhookDelivery.objects.bulk_create(
            _delivery(pk, event, _event_data(each, each.label) | details(each), _priority(each, None), now)
            for each in packages.select_related("label", "loaded").order_by("pk")
            for pk in endpoint_ids
        )


def _event_data(package: Package, label: Label | None) -> dict[str, Any]:
    """It gives the reason's code but not its text, since a provider's error may quote the address."""
    return {
        "id": package.id,
        "reference": package.reference,
        "status": str(label.status if label else package.status),
        "reason_code": (label.reason_code if label else explain_status(package).code) or None,
        "tracking_number": (label and label.tracking_number) or None,
        "tracking_url": (label and label.tracking_link) or None,
        "carrier": (label and label.carrier) or None,
        "service": (label and label.service) or None,
        "test": bool(label and label.test),
        "metadata": package.metadata,
        "order": package.order_id,
        "batch": package.batch_id,
        "row": package.row,
        "piece": package.piece,
        "pieces": package.pieces,
        "is_return": package.is_return,
    }


def _priority(package: Package, label: Label | None) -> int:
    """Batches take turns row by row, so a small one does not wait for a large one."""
    if package.batch_id is None and label and label.priority == Label.URGENT:
        return WebhookDelivery.URGENT
    return (package.row or 0) + 1


def _create_deliveries(changed: Iterable[tuple[Package, Label | None]], subscribers: dict[str, list[int]]) -> None:
    now = timezone.now()
    events = ((_event_data(package, label), _priority(package, label)) for package, label in changed)
    insert_all(
        [
            _delivery(pk, data["status"], data, priority, now)
            for data, priority in events
            for pk in subscribers[data["status"]]
        ]
    )


def _delivery(endpoint_id: int, event: str, data: dict[str, Any], priority: int, now: datetime) -> WebhookDelivery:
    return WebhookDelivery(
        endpoint_id=endpoint_id,
        payload=payload(f"package.{event}", data, now),
        package_id=data["id"],
        priority=priority,
        created_at=now,
        due_at=now,
    )


def _batch_saved(instance: Batch, created: bool, **signal: Any) -> None:
    """The event is created now and held, so that labels finishing together can neither miss nor duplicate it."""
    if created:
        held = payload("batch.finished", {"id": instance.pk}, instance.created_at)
        WebhookDelivery.objects.bulk_create(
            WebhookDelivery(endpoint_id=pk, payload=held, state=State.HELD, due_at=None)
            for pk in Endpoint.objects.filter(enabled=True, on_batch_finished=True).values_list("pk", flat=True)
        )


def release_finished_batches() -> None:
    held = WebhookDelivery.objects.filter(state=State.HELD)
    waiting = [(pk, content["data"]["id"]) for pk, content in held.values_list("pk", "payload")]
    pending = Package.objects.filter(batch=OuterRef("pk"), status=Status.PENDING)
    for batch in Batch.objects.filter(~Exists(pending), queued_orders=None, pk__in={pk for _, pk in waiting}):
        progress, now = progress_of(batch), clock.now()
        if not progress.counts[Status.PENDING]:  # Someone may have retried a row since the query.
            data = {
                "id": batch.pk,
                "total": progress.total,
                "counts": progress.counts,
                "skipped": batch.skipped.count(),
            }
            last_row = Package.objects.filter(batch=batch).aggregate(last=Max("row", default=0))["last"]
            held.filter(pk__in=[pk for pk, batch_id in waiting if batch_id == batch.pk]).update(
                state=State.WAITING,
                payload=payload("batch.finished", data, now),
                priority=last_row + 2,
                created_at=now,
                due_at=now,
            )
