"""Lease, run and retry the rows of any Job table."""

import logging
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db import close_old_connections, connection, transaction
from django.db.models import QuerySet

from labels import clock
from labels.jobs.backoff import MAX_BACKOFF_S, backoff
from labels.jobs.lease import LEASE
from labels.models import Job

logger = logging.getLogger(__name__)
AnyJob = TypeVar("AnyJob", bound=Job)

MAX_THREADS = 16
POLL_S = 1


class TryAgain(Exception):
    """Raised by a job that must run again: at `at`, or after a backoff if that is None."""

    def __init__(self, message: str, at: datetime | None = None) -> None:
        super().__init__(message)
        self.at = at


def run_due(
    jobs: QuerySet[AnyJob],
    work: Callable[[AnyJob], dict[str, Any]],
    *,
    timeout_s: Callable[[AnyJob], float],
    max_backoff_s: float = MAX_BACKOFF_S,
    limit: int | None = None,
) -> int:
    """Call `work` on each due job, outside any transaction, and save the fields that it returns."""
    count = 0
    while count != limit and (job := _claim(jobs, timeout_s)):
        count += 1
        try:
            fields = {"due_at": None, "last_error": ""} | work(job)
        except Exception as error:
            if not isinstance(error, TryAgain):  # A crash is retried like any failure, so it cannot block other jobs.
                logger.exception("%s %s crashed", type(job).__name__, job.pk)
                error = TryAgain(f"Labelkeep failed with {type(error).__name__}.")
            retry_at = error.at or clock.now() + backoff(job.tries + 1, max_s=max_backoff_s)
            fields = {"due_at": retry_at, "last_error": str(error)}
        leased = jobs.model._default_manager.filter(pk=job.pk, lease=job.lease)
        leased.update(**{"lease": None, "tries": job.tries + 1} | fields)
    return count


def run_per_destination(jobs: QuerySet[AnyJob], column: str, run: Callable[[QuerySet[AnyJob]], int]) -> int:
    """Call `run` on a thread for each value of `column`, so that one slow destination does not delay another."""

    def run_destination(value: object) -> int:
        try:
            return run(jobs.filter(**{column: value}))
        finally:
            connection.close()

    count, running, just_ended = 0, dict[object, Future[int]](), set[object]()
    with ThreadPoolExecutor(MAX_THREADS, "labelkeep-job") as pool:
        while True:
            due = jobs.filter(due_at__lte=clock.now()).order_by().values_list(column, flat=True).distinct()
            running |= {value: pool.submit(run_destination, value) for value in set(due) - running.keys() - just_ended}
            if not running:
                return count
            close_old_connections()
            ended = wait(running.values(), POLL_S).done
            count += sum(future.result() for future in ended)
            # A destination that just ended skips one poll, so that jobs which stay due do not cause a busy loop.
            just_ended = {value for value, future in running.items() if future in ended}
            running = {value: future for value, future in running.items() if value not in just_ended}


def _claim(jobs: QuerySet[AnyJob], timeout_s: Callable[[AnyJob], float]) -> AnyJob | None:
    now = clock.now()
    due = jobs.filter(due_at__lte=now).order_by("due_at", "pk")
    if not due.exists():  # An idle tick takes no write lock.
        return None
    with transaction.atomic():
        job = due.select_for_update(skip_locked=True, of=("self",)).first()
        if job:
            job.lease, job.due_at = uuid.uuid4(), now + LEASE + timedelta(seconds=timeout_s(job))
            job.save(update_fields=["lease", "due_at"])
    close_old_connections()
    return job
