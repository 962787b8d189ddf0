"""Bring a restored label to where it stood in the database that the restore replaced. No provider is called."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from django.db import transaction

from labels import clock
from labels.models import Event, Label, Provider, Status, Void
from labels.providers.base import Purchase
from labels.purchase.changes import Changes
from labels.shipment import Shipment

NOTE = "It happened after the backup, and was carried over by the restore."


@dataclass(frozen=True, kw_only=True)
class Progress:
    """What a provider knows a purchase by."""

    key: uuid.UUID
    account: uuid.UUID | None
    draft: dict[str, Any]
    spent_on: date | None


@dataclass(frozen=True, kw_only=True)
class Ending:
    """A label's last known state."""

    status: str
    provider: Provider | None  # None if it was added after the backup.
    provider_name: str
    purchase: Purchase | None = None
    cancel_requested: bool = False
    shipment: Shipment | None = None  # Set if it was edited.
    progress: Progress | None = None
    void_state: str = Void.State.BY_HAND
    void_remembered: dict[str, Any] = field(default_factory=dict)


@transaction.atomic
def carry_over(endings: Mapping[int, Ending], actor: str = "") -> list[Label]:
    """`endings` is keyed by label id. Returns the labels that were not bought in the backup, as they are now."""
    changes = Changes(clock.now(), actor)
    live = Label.objects.filter(pk__in=endings).exclude(status__in=[Status.CANCELLED, Status.VOIDED])
    labels = changes.lock(live.order_by("pk"))
    unbought = [label for label in labels if not label.is_bought]
    for label in labels:
        ending = endings[label.pk]
        if not label.is_bought:
            _catch_up(label, ending, changes)
        elif ending.status == Status.VOIDED and _is_same_purchase(label, ending):
            changes.void(label)
    changes.save()
    for label in labels:
        if label.status == Status.VOIDED:
            _resume_void(label, endings[label.pk])
    return unbought


def _number(ending: Ending) -> str:
    return ending.purchase.tracking_number if ending.purchase else ""


def _is_same_purchase(label: Label, ending: Ending) -> bool:
    if label.awaits_number:
        return ending.purchase is not None and ending.purchase.purchase_id == label.purchase_id
    return _number(ending) == label.tracking_number


def _catch_up(label: Label, ending: Ending, changes: Changes) -> None:
    if ending.shipment:
        label.frozen_shipment, label.reference = ending.shipment.to_json(), ending.shipment.reference
        label.draft, label.price, label.approved_price = {}, None, None
    if ending.provider != label.provider:
        note = f"{label.provider.name} → {ending.provider_name} {'' if ending.provider else _number(ending)}"
        changes.add_event(label, Event.Kind.MOVED, note.strip())
        label.draft, label.price, label.approved_price = {}, None, None
        if ending.provider:
            label.provider, label.earlier_providers = ending.provider, [*label.earlier_providers, label.provider_id]
    progress = ending.progress if ending.provider else None
    if progress:
        label.key, label.account, label.draft = progress.key, progress.account, progress.draft
        label.spent_on = progress.spent_on
    label.cancel_requested |= ending.cancel_requested or ending.status == Status.VOIDED

    if ending.status == Status.CANCELLED:
        changes.clear_doubt(label, new_key=False)
        changes.cancel(label, NOTE)
    elif ending.purchase and (ending.provider or ending.status == Status.VOIDED):
        # Only the provider that sold a label knows its id. With a cancellation requested, `mark_bought` voids it.
        purchase = ending.purchase if ending.provider else replace(ending.purchase, purchase_id="")
        changes.mark_bought(label, label.provider, purchase, purchase.file)
        if progress and progress.account:
            label.account = progress.account


def _resume_void(label: Label, ending: Ending) -> None:
    """A void goes on from where it was, so that one that is done is not asked for again."""
    voids = Void.objects.filter(label=label, spare=False)
    is_under_way = ending.void_state in (Void.State.WAITING, Void.State.REFUNDING)
    if not is_under_way:
        voids.update(state=ending.void_state, due_at=None)
    elif label.purchase_id:
        account = label.account or label.provider.account
        voids.update(state=ending.void_state, remembered=ending.void_remembered, account=account)
