"""A batch's rows are staged in one quick commit, then stored as packages in short transactions, a chunk in each.

The request that made the batch stores them. Its `StoreJob` lets the worker finish if the request dies or stops waiting.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import translation

from labels import clock
from labels.chunking import chunked, pause_for_other_writers
from labels.jobs.lease import LEASE
from labels.jobs.runner import run_due
from labels.jobs.wake_up import wake_worker
from labels.models import Provider
from labels.serialization import Serializable
from packages_app.batches.storing import store_rows
from packages_app.models import Batch, StagedRows, StoreJob
from packages_app.orders.checking import CheckedRow, mark_duplicates, validate
from packages_app.orders.rows import Row
from packages_app.packages.locking import lock_references

ROWS_PER_CHUNK = 250


@dataclass(frozen=True)
class Chunk(Serializable):
    """What `StagedRows.rows_json` holds."""

    language: str | None  # The uploader's. The rows' problems are worded in it, whichever process stores them.
    rows: list[Row]


def stage_rows(batch: Batch, rows: Sequence[Row]) -> None:
    """Call in the transaction that saves the batch."""
    language = translation.get_language()
    # The standard encoder escapes lone surrogates, which an API client can send and pydantic's encoder refuses.
    StagedRows.objects.bulk_create(
        StagedRows(batch=batch, count=len(chunk), rows_json=json.dumps(Chunk(language, chunk).to_json()))
        for chunk in chunked(rows, ROWS_PER_CHUNK)
    )
    if rows:
        StoreJob.objects.create(batch=batch, due_at=clock.now() + LEASE)


def postpone_job(batch: Batch) -> None:
    """Keep the worker from repeating the work of a request that is still storing the rows."""
    StoreJob.objects.filter(batch=batch, lease=None).update(due_at=clock.now() + LEASE)


def store_in_background(batch: Batch) -> None:
    StoreJob.objects.filter(batch=batch, lease=None).update(due_at=clock.now())
    wake_worker()


def store_due() -> int:
    """Each run of a job stores one chunk, so batches take turns. Returns the number of runs."""
    jobs = StoreJob.objects.select_related("batch")
    return run_due(jobs, _run_job, timeout_s=lambda _job: 0, max_backoff_s=LEASE.total_seconds())


def _run_job(job: StoreJob) -> dict[str, Any]:
    has_more = store_next_chunk(job.batch)
    pause_for_other_writers()
    return {"due_at": clock.now(), "tries": 0} if has_more else {}


def store_next_chunk(batch: Batch) -> bool:
    """Returns whether any rows are left. Any number of processes may call this; each chunk is stored once."""
    staged = batch.staged_rows.order_by("pk").first()
    if staged is None:
        return False
    chunk = Chunk.from_json(json.loads(staged.rows_json))
    with translation.override(chunk.language):
        provider = Provider.objects.get(pk=batch.provider_id)
        return _store_chunk(batch, staged, validate(chunk.rows, provider, batch.sender))


@transaction.atomic
def _store_chunk(batch: Batch, staged: StagedRows, checked: list[CheckedRow]) -> bool:
    locked = Batch.objects.filter(pk=batch.pk).select_for_update(no_key=True)
    is_cancelled = locked.values_list("cancelled_at", flat=True).get() is not None
    if StagedRows.objects.filter(pk=staged.pk).delete()[0]:  # Otherwise another process has stored it.
        lock_references(exclusive=True)
        mark_duplicates(checked, batch)
        store_rows(batch, checked, is_cancelled=is_cancelled)
    has_more = batch.staged_rows.exists()
    if not has_more:
        StoreJob.objects.filter(batch=batch).delete()
    return has_more
