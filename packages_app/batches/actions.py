"""Start a batch, or stop what is left of it."""

import time
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from django.db import IntegrityError, transaction
from django.utils import timezone, translation

from labels.chunking import pause_for_other_writers
from labels.models import Label
from labels.purchase import waiting
from packages_app.batches import queueing
from packages_app.batches.queueing import OrderToBuy
from packages_app.batches.skipping import reason_without_order
from packages_app.batches.storing import defaults_of, store_new_orders
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Batch, OrderReason, SkippedRow
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.receiving import ORDERS_PER_CHUNK, Outcome, Received, receive
from packages_app.orders.resolving.resolver import Defaults, Resolver
from packages_app.packages import actions as package_actions
from packages_app.packages.registration import default_provider, default_sender
from packages_app.signals import before_buying
from packages_app.validation import clean_text


def new_batch(actor: str, *, title: str = "", defaults: Defaults | None = None) -> Batch:
    """It is not saved until it has its orders."""
    defaults = defaults or Defaults()
    return Batch(
        title=clean_text(title)[:200],
        provider=defaults.provider or default_provider(),
        sender=defaults.sender or default_sender(),
        service=defaults.service,
        weight_g=defaults.weight_g,
        language=translation.get_language() or "",
        created_by=actor,
    )


def buy(
    batch: Batch,
    orders: Sequence[OrderToBuy],
    *,
    skipped: Sequence[SkippedRow] = (),
    idempotency_key: IdempotencyKey | None = None,
    wait: float = waiting.WAIT_S,
    finish_in_background: bool = False,
) -> Batch:
    """Claim the orders for a new batch, make their packages, and wait for the labels up to `wait` seconds.

    With `finish_in_background`, orders that have no packages after that time are left to the worker.
    """
    deadline = time.monotonic() + wait
    batch = _existing(idempotency_key) or _claim(batch, orders, skipped, idempotency_key)
    return _finish(batch, deadline, in_background=finish_in_background)


def _finish(batch: Batch, deadline: float, *, in_background: bool = False) -> Batch:
    while (providers := queueing.store_next_chunk(batch)) is not None:
        waiting.start(providers)
        if not batch.queued_orders.exists():
            break
        if in_background and time.monotonic() > deadline:
            queueing.store_in_background(batch)
            return batch
        queueing.postpone_job(batch)
        pause_for_other_writers()
    return _wait_for_labels(batch, deadline)


def _wait_for_labels(batch: Batch, deadline: float) -> Batch:
    waiting.start_and_wait(Label.objects.filter(package__batch=batch), max(0, deadline - time.monotonic()))
    return batch


def import_and_buy(
    batch: Batch,
    incoming: Iterable[IncomingOrder],
    source: str,
    *,
    release: Collection[OrderReason] = (),
    skipped: Sequence[SkippedRow] = (),
    idempotency_key: IdempotencyKey | None = None,
    wait: float = waiting.WAIT_S,
) -> Batch:
    """For callers that cannot look at the queue. An invalid row becomes a package that needs attention.

    New orders that fit in one transaction get their packages in it, and so are neither claimed nor checked again.
    """
    if repeated := _existing(idempotency_key):
        return _finish(repeated, time.monotonic() + wait)
    batch.keeps_invalid_rows = True
    orders, skipped = [], list(skipped)
    fits_one_chunk = next(islice(incoming, ORDERS_PER_CHUNK, None), None) is None

    def record(results: list[Received]) -> None:
        for each in results:
            row, reference = each.incoming.row, each.incoming.details.reference
            if each.order:
                orders.append(OrderToBuy(each.order.pk, row))
            else:
                skipped.append(SkippedRow(row=row, reference=reference, reason=reason_without_order(each)))
        # A known order may first have to follow its source or be read from its shop, outside this transaction.
        if fits_one_chunk and all(each.outcome == Outcome.NEW for each in results if each.order):
            _save(batch, skipped, idempotency_key)
            store_new_orders(batch, results)

    try:
        for _each in receive(incoming, source, resolver=Resolver(defaults_of(batch)), release=release, record=record):
            pass
    except IntegrityError:
        if first := _existing(idempotency_key):  # A copy of this request was stored first.
            return _finish(first, time.monotonic() + wait)
        raise
    deadline = time.monotonic() + wait
    if batch.pk:
        return _wait_for_labels(batch, deadline)
    return _finish(_claim(batch, orders, skipped, idempotency_key), deadline)


def _existing(idempotency_key: IdempotencyKey | None) -> Batch | None:
    return idempotency_key.find_existing(Batch) if idempotency_key else None


def _claim(
    batch: Batch, orders: Sequence[OrderToBuy], skipped: Sequence[SkippedRow], idempotency_key: IdempotencyKey | None
) -> Batch:
    before_buying.send(Batch, order_ids=[each.order_id for each in orders])
    try:
        with transaction.atomic():
            _save(batch, skipped, idempotency_key)
            queueing.claim(batch, orders)
    except IntegrityError:
        if first := _existing(idempotency_key):  # A copy of this request was stored first.
            return first
        raise
    return batch


def _save(batch: Batch, skipped: Sequence[SkippedRow], idempotency_key: IdempotencyKey | None) -> None:
    if idempotency_key:
        batch.request_key, batch.request_digest = idempotency_key.key, idempotency_key.digest
    batch.save()
    for row in skipped:
        row.batch, row.reference, row.reason = batch, clean_text(row.reference), clean_text(row.reason)
    SkippedRow.objects.bulk_create(skipped)


def cancel_rest(batch: Batch, actor: str) -> None:
    """Labels that are ready stay good. Orders that are still queued get packages that are cancelled."""
    Batch.objects.filter(pk=batch.pk, cancelled_at=None).update(cancelled_at=timezone.now())
    package_actions.cancel_unfinished(batch.packages.all(), actor)
