"""A batch claims its orders in one quick commit, then makes their packages in short transactions, a chunk in each.

The request that made the batch does this. Its `StoreJob` lets the worker finish if the request dies or stops waiting.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _

from labels import clock
from labels.bulk_insert import insert_all
from labels.chunking import chunked, pause_for_other_writers
from labels.jobs.lease import LEASE
from labels.jobs.runner import run_due
from labels.jobs.wake_up import wake_worker
from labels.money import Money
from packages_app.batches.skipping import reasons_for
from packages_app.batches.storing import REFERENCE_HOLDS, store_orders
from packages_app.models import Batch, Order, OrderStatus, QueuedOrder, SkippedRow, StoreJob
from packages_app.orders.updating import copy_status_to_combined
from packages_app.packages.locking import lock_references

ORDERS_PER_CHUNK = 250


@dataclass(frozen=True, slots=True)
class OrderToBuy:
    order_id: int
    row: int  # Its place in the batch.
    version: int | None = None  # The one that a person was shown. Any other is not bought.
    quoted: Money | None = None  # The price that they were shown.


def claim(batch: Batch, wanted: Sequence[OrderToBuy]) -> None:
    """Call in the transaction that saves the batch. An order that is not open, or is another batch's, is skipped."""
    lock_references(exclusive=True)
    is_buyable = Q(status=OrderStatus.OPEN)
    if batch.keeps_invalid_rows:
        is_buyable |= Q(status=OrderStatus.ON_HOLD, reason__in=REFERENCE_HOLDS)
    has_orders = False
    for chunk in chunked(wanted):
        orders = Order.objects.filter(pk__in=[each.order_id for each in chunk])
        buyable = set(orders.filter(is_buyable, combined_into=None, erased_at=None).values_list("pk", flat=True))
        queued, left = list[OrderToBuy](), list[OrderToBuy]()
        for each in chunk:
            (queued if each.order_id in buyable else left).append(each)
            buyable.discard(each.order_id)
        ids = [each.order_id for each in queued]
        Order.objects.filter(pk__in=ids).update(status=OrderStatus.LABELLED)
        copy_status_to_combined(ids)
        insert_all(
            [
                QueuedOrder(batch=batch, order_id=each.order_id, row=each.row, version=each.version, quoted=each.quoted)
                for each in queued
            ]
        )
        _skip(batch, left)
        has_orders |= bool(queued)
    if has_orders:
        StoreJob.objects.create(batch=batch, due_at=clock.now() + LEASE)


def _skip(batch: Batch, left: Sequence[OrderToBuy]) -> None:
    orders = Order.objects.select_related("combined_into").in_bulk([each.order_id for each in left])
    reasons = reasons_for(list(orders.values()))
    rows = []
    for each in left:
        row = SkippedRow(batch=batch, row=each.row, reason=_("There is no such order."))
        if order := orders.get(each.order_id):
            row.order, row.reference, (row.reason, row.earlier_id) = order, order.reference, reasons[order.pk]
        rows.append(row)
    SkippedRow.objects.bulk_create(rows)


def postpone_job(batch: Batch) -> None:
    """Keep the worker from repeating the work of a request that is still storing the packages."""
    StoreJob.objects.filter(batch=batch, lease=None).update(due_at=clock.now() + LEASE)


def store_in_background(batch: Batch) -> None:
    StoreJob.objects.filter(batch=batch, lease=None).update(due_at=clock.now())
    wake_worker()


def store_due() -> int:
    """Each run of a job stores one chunk, so batches take turns. Returns the number of runs."""
    jobs = StoreJob.objects.select_related("batch")
    return run_due(jobs, _run_job, timeout_s=lambda _job: 0, max_backoff_s=LEASE.total_seconds())


def _run_job(job: StoreJob) -> dict[str, Any]:
    store_next_chunk(job.batch)
    pause_for_other_writers()
    return {"due_at": clock.now(), "tries": 0}  # After the last chunk, there is no job left to save this on.


@transaction.atomic
def store_next_chunk(batch: Batch) -> set[int] | None:
    """Returns the ids of the providers that got labels, or None if nothing was left. Any process may call this."""
    lock_references(exclusive=True)
    current = Batch.objects.select_related("provider", "sender").select_for_update(no_key=True, of=("self",))
    batch = current.get(pk=batch.pk)
    queued = list(batch.queued_orders.order_by("row", "pk")[: ORDERS_PER_CHUNK + 1])
    if len(queued) <= ORDERS_PER_CHUNK:
        StoreJob.objects.filter(batch=batch).delete()
    if not (queued := queued[:ORDERS_PER_CHUNK]):
        return None
    QueuedOrder.objects.filter(pk__in=[each.pk for each in queued]).delete()
    with translation.override(batch.language or None):
        return store_orders(batch, queued)
