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
from labels.jobs.backoff import LONGEST_S, backoff
from labels.jobs.lease import LEASE
from labels.models import Job

logger = logging.getLogger(__name__)
AnyJob = TypeVar("AnyJob", bound=Job)

MAX_LANES = 16
NEW_LANES_EVERY_S = 1


class TryAgain(Exception):
    """The job is not done. With no `at`, it backs off."""

    def __init__(self, message: str, at: datetime | None = None) -> None:
        super().__init__(message)
        self.at = at


def run_due(
    jobs: QuerySet[AnyJob],
    work: Callable[[AnyJob], dict[str, Any]],
    *,
    timeout_s: Callable[[AnyJob], float],
    max_backoff_s: float = LONGEST_S,
    limit: int | None = None,
) -> int:
    """Call `work` on each due job, outside any transaction, and save the fields that it returns."""
    count = 0
    while count != limit and (job := _claim(jobs, timeout_s)):
        count += 1
        try:
            fields = {"due_at": None, "last_error": ""} | work(job)
        except Exception as error:
            if not isinstance(error, TryAgain):  # Postponed like any failure, so it cannot hold up the rest.
                logger.exception("%s %s crashed", type(job).__name__, job.pk)
                error = TryAgain(f"Labelkeep failed with {type(error).__name__}.")
            retry_at = error.at or clock.now() + backoff(job.tries + 1, max_s=max_backoff_s)
            fields = {"due_at": retry_at, "last_error": str(error)}
        ours = jobs.model._default_manager.filter(pk=job.pk, lease=job.lease)
        ours.update(**{"lease": None, "tries": job.tries + 1} | fields)
    return count


def run_per_destination(jobs: QuerySet[AnyJob], column: str, run: Callable[[QuerySet[AnyJob]], int]) -> int:
    """Call `run` on a thread for each value of `column`, so that one slow destination does not delay another."""

    def run_lane(value: object) -> int:
        try:
            return run(jobs.filter(**{column: value}))
        finally:
            connection.close()

    count, lanes, idle = 0, dict[object, Future[int]](), set[object]()
    with ThreadPoolExecutor(MAX_LANES, "labelkeep-job") as pool:
        while True:
            due = jobs.filter(due_at__lte=clock.now()).order_by().values_list(column, flat=True).distinct()
            lanes |= {value: pool.submit(run_lane, value) for value in set(due) - lanes.keys() - idle}
            if not lanes:
                return count
            close_old_connections()
            ended = wait(lanes.values(), NEW_LANES_EVERY_S).done
            count += sum(lane.result() for lane in ended)
            # While another lane is held up, those that ended rest for a round and may then start again.
            idle = {value for value, lane in lanes.items() if lane in ended}
            lanes = {value: lane for value, lane in lanes.items() if value not in idle}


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
