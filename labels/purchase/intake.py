"""Create labels. They are committed before any provider is called."""

from collections.abc import Sequence

from django.db import transaction

from labels import clock
from labels.jobs.wake_up import wake_worker
from labels.models import Event, Label, Provider, Reason, RestorePause
from labels.providers.errors import AccountTrouble
from labels.purchase import queue
from labels.purchase.changes import Changes
from labels.resilience.guards import ACCOUNT_HOLD, Guards
from labels.shipment import Shipment


def submit(
    shipments: Sequence[Shipment],
    provider: Provider,
    *,
    group: int | None = None,
    urgent: bool = False,
    actor: str = "",
    replaces: Label | None = None,
) -> list[Label]:
    """Call inside the transaction that stores the packages. House labels come back ready."""
    changes = Changes(clock.now(), actor)
    issue_now = provider.adapter.offline and not provider.paused and not RestorePause.objects.exists()
    first_priority = (
        Label.URGENT + 1 if urgent or issue_now or group is None else _first_priority(provider, group, changes)
    )
    labels = [
        Label(
            reference=shipment.reference,
            frozen_shipment=shipment.to_json(),
            provider=provider,
            group=group,
            replaces=replaces,
            priority=Label.URGENT if urgent else first_priority + index,
            created_at=changes.now,
            waiting_since=changes.now,
            next_attempt_at=changes.now,
        )
        for index, shipment in enumerate(shipments)
    ]
    for label in labels:
        changes.add(label)
        if not issue_now:
            changes.add_event(label, Event.Kind.PENDING)
    with transaction.atomic(savepoint=False):
        if issue_now and labels:
            issue_offline(labels, provider, changes)
        changes.save()
    if not issue_now and not urgent:
        wake_worker()
    return labels


def _first_priority(provider: Provider, group: int, changes: Changes) -> int:
    """A new group starts at the head of the backlog, so groups interleave. An existing one continues at its end."""
    backlog = queue.pending(provider.pk).filter(priority__gt=Label.URGENT).values_list("priority", flat=True)
    if last := backlog.filter(group=group).order_by("-priority").first():
        return last + 1
    return backlog.filter(group__isnull=False, next_attempt_at__lte=changes.now).order_by("priority").first() or 2


def issue_offline(labels: Sequence[Label], provider: Provider, changes: Changes, guards: Guards | None = None) -> None:
    try:
        purchases = provider.adapter.issue(provider, len(labels))
    except AccountTrouble as error:
        for label in labels:
            changes.schedule(label, changes.now + ACCOUNT_HOLD if guards else changes.now, Reason.ACCOUNT, str(error))
        if guards:
            guards.hold(str(error))
        return
    for label, purchase in zip(labels, purchases, strict=True):
        changes.mark_bought(label, provider, purchase)
    if guards:
        guards.record_success()
