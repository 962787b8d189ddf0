"""Start a batch, or stop what is left of it."""

import time
from collections.abc import Sequence

from django.db import IntegrityError, transaction
from django.utils import timezone

from labels.chunking import pause_for_other_writers
from labels.models import Label, Provider
from labels.money import Money
from labels.purchase import waiting
from packages_app.batches import staging
from packages_app.common.idempotency import IdempotencyKey
from packages_app.imports import SkippedOrder
from packages_app.models import Batch, Sender, SkippedRow
from packages_app.orders.rows import Row
from packages_app.packages import actions as package_actions
from packages_app.validation import clean_text


def start(
    rows: Sequence[Row],
    *,
    title: str = "",
    provider: Provider,
    sender: Sender,
    actor: str,
    idempotency_key: IdempotencyKey | None = None,
    skipped: Sequence[SkippedOrder] = (),
    expected: Sequence[Money] = (),
    wait: float = waiting.WAIT_S,
    finish_in_background: bool = False,
) -> Batch:
    """Stage every row, then make packages of them and wait for their labels up to `wait` seconds.

    With `finish_in_background`, rows that are still staged after that time are left to the worker.
    """
    deadline = time.monotonic() + wait
    batch = idempotency_key.find_existing(Batch) if idempotency_key else None
    if batch is None:
        batch = Batch(title=clean_text(title)[:200], provider=provider, sender=sender, created_by=actor)
        batch.expected = list(expected)
        try:
            _save_with_rows(batch, rows, skipped, idempotency_key)
        except IntegrityError:
            if not (batch := idempotency_key.find_existing(Batch) if idempotency_key else None):
                raise
    providers = {provider.pk, *(row.provider_id for row in rows if row.provider_id)}
    while staging.store_next_chunk(batch):
        waiting.start(providers)
        if finish_in_background and time.monotonic() > deadline:
            staging.store_in_background(batch)
            return batch
        staging.postpone_job(batch)
        pause_for_other_writers()
    waiting.start_and_wait(Label.objects.filter(package__batch=batch), max(0, deadline - time.monotonic()))
    return batch


def _save_with_rows(
    batch: Batch, rows: Sequence[Row], skipped: Sequence[SkippedOrder], idempotency_key: IdempotencyKey | None
) -> None:
    records = [(each.row, each.reference, each.reason, None) for each in skipped] + [
        (row.number, row.shipment_input.reference, row.skip_reason, row.earlier_id) for row in rows if row.skip_reason
    ]
    rows = [row for row in rows if not row.skip_reason]
    if idempotency_key:
        batch.request_key, batch.request_digest = idempotency_key.key, idempotency_key.digest
    with transaction.atomic():
        batch.save()
        staging.stage_rows(batch, rows)
        SkippedRow.objects.bulk_create(
            SkippedRow(batch=batch, row=row, reference=clean_text(reference), reason=clean_text(reason), earlier_id=pk)
            for row, reference, reason, pk in records
        )


def cancel_rest(batch: Batch, actor: str) -> None:
    """Labels that are ready stay good. Rows that are still staged will be stored as cancelled."""
    Batch.objects.filter(pk=batch.pk, cancelled_at=None).update(cancelled_at=timezone.now())
    package_actions.cancel_unfinished(batch.packages.all(), actor)
