"""Start a batch, or stop what is left of it."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db import IntegrityError, transaction
from django.utils import timezone

from labels.chunking import pause_for_other_writers
from labels.jobs.lease import LEASE
from labels.jobs.wake_up import wake_worker
from labels.models import Label, Provider, Status
from labels.money import Money
from labels.purchase import actions, waiting
from packages_app.batches import storing
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Batch, Sender, SkippedRow
from packages_app.orders.rows import Row
from packages_app.validation import clean_text

if TYPE_CHECKING:
    from packages_app.imports import LeftOut


def start(
    rows: Sequence[Row],
    *,
    title: str = "",
    provider: Provider,
    sender: Sender,
    actor: str,
    idempotency_key: IdempotencyKey | None = None,
    left_out: Sequence["LeftOut"] = (),
    expected: Sequence[Money] = (),
    wait: float = waiting.WAIT_S,
    hand_over: bool = False,
) -> Batch:
    """Commit every row, then make packages of them and wait for their labels up to `wait` seconds.

    With `hand_over`, rows that are still unstored after that time are left to the worker.
    """
    give_up_at = time.monotonic() + wait
    batch = idempotency_key.find_existing(Batch) if idempotency_key else None
    if batch is None:
        batch = Batch(title=clean_text(title)[:200], provider=provider, sender=sender, created_by=actor)
        batch.expected = list(expected)
        try:
            _commit(batch, rows, left_out, idempotency_key)
        except IntegrityError:
            if not (batch := idempotency_key.find_existing(Batch) if idempotency_key else None):
                raise
    providers = {provider.pk, *(row.provider_id for row in rows if row.provider_id)}
    while storing.store_next(batch):
        waiting.start(providers)
        if hand_over and time.monotonic() > give_up_at:
            Batch.objects.filter(pk=batch.pk).exclude(storing_until=None).update(storing_until=timezone.now())
            wake_worker()
            return batch
        pause_for_other_writers()
    waiting.start_and_wait(Label.objects.filter(package__batch=batch), max(0, give_up_at - time.monotonic()))
    return batch


def _commit(
    batch: Batch, rows: Sequence[Row], left_out: Sequence["LeftOut"], idempotency_key: IdempotencyKey | None
) -> None:
    skipped = [(each.row, each.reference, each.reason, None) for each in left_out] + [
        (row.number, row.shipment_input.reference, row.left_out_because, row.earlier_id)
        for row in rows
        if row.left_out_because
    ]
    rows = [row for row in rows if not row.left_out_because]
    if idempotency_key:
        batch.request_key, batch.request_digest = idempotency_key.key, idempotency_key.digest
    with transaction.atomic():
        batch.storing_until = timezone.now() + LEASE if rows else None
        batch.save()
        storing.put_aside(batch, rows)
        SkippedRow.objects.bulk_create(
            SkippedRow(batch=batch, row=row, reference=clean_text(reference), reason=clean_text(reason), earlier_id=pk)
            for row, reference, reason, pk in skipped
        )


def cancel_rest(batch: Batch, actor: str) -> None:
    """Labels that are ready stay good. Rows that are not stored yet will be stored as cancelled."""
    Batch.objects.filter(pk=batch.pk, cancelled_at=None).update(cancelled_at=timezone.now())
    batch.packages.filter(label=None).update(status=Status.CANCELLED)
    actions.cancel_unfinished(Label.objects.filter(package__batch=batch), actor)
