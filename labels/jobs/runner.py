"""Lease, run and retry the rows of any Job table."""

import logging
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from django.db import InterfaceError, OperationalError, close_old_connections, connection, transaction
from django.db.models import QuerySet

from labels import clock
from labels.compiled_queries import compiled
from labels.jobs.backoff import MAX_BACKOFF_S, backoff
from labels.jobs.lease import LEASE
from labels.models import Job
from labels.signals import crashed

logger = logging.getLogger(__name__)
AnyJob = TypeVar("AnyJob", bound=Job)

MAX_THREADS = 16
POLL_S = 1


class TryAgain(Exception):
    """Raised by a job that must run again: at `at`, or after a backoff if that is None."""

    def __init__(self, message: str, at: datetime | None = None) -> None:
        super().__init__(message)
        self.at = at


@dataclass(frozen=True)
class _Claim:
    """A leased job, known by plain columns only, which can be read even where the rest of its row cannot."""

    lease: uuid.UUID
    pk: int
    tries: int
    last_error: str


def run_due(
    jobs: QuerySet[AnyJob],
    work: Callable[[AnyJob], dict[str, Any]],
    *,
    timeout_s: Callable[[AnyJob], float],
    max_backoff_s: float = MAX_BACKOFF_S,
    limit: int | None = None,
    should_stop: Callable[[], bool] = lambda: False,
    give_up: Callable[[str], dict[str, Any]] | None = None,
) -> int:
    """Call `work` on each due job, outside any transaction, and save the fields that it returns.

    A job that crashes is retried like any failure, so it cannot block others. If it crashes in the same way twice
    running, `give_up` takes the error's text and returns the fields that hand the job to a person.
    `should_stop` is asked after each job.
    """
    count, queue = 0, _Queue(jobs, timeout_s)
    while count != limit and (claimed := queue.claim_next()):
        count += 1
        claim, job = claimed
        try:
            if isinstance(job, Exception):
                raise job
            _finish(jobs, claim, {"due_at": None, "last_error": ""} | work(job))
        except Exception as error:
            is_retry = isinstance(error, TryAgain)
            message = str(error) if is_retry else f"Labelkeep failed with {type(error).__name__}."
            if not is_retry:
                logger.exception("%s %s crashed", jobs.model.__name__, claim.pk)
                crashed.send_robust(sender=None, place=f"{jobs.model.__name__} jobs", error=error)
            may_pass = is_retry or isinstance(error, OperationalError | InterfaceError)
            if give_up and not may_pass and message == claim.last_error:
                _finish(jobs, claim, {"due_at": None, "last_error": message} | give_up(message))
            else:
                retry_at = error.at if isinstance(error, TryAgain) else None
                retry_at = retry_at or clock.now() + backoff(claim.tries + 1, max_s=max_backoff_s)
                _finish(jobs, claim, {"due_at": retry_at, "last_error": message})
        if should_stop():
            break
    return count


def extend_lease(job: Job, timeout_s: float) -> bool:
    """For work of unknown length. Returns False if the lease has been lost."""
    held = type(job)._default_manager.filter(pk=job.pk, lease=job.lease)
    return bool(held.update(due_at=clock.now() + LEASE + timedelta(seconds=timeout_s)))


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


class _Queue(Generic[AnyJob]):
    """The jobs of one run. Its queries are compiled, since a run may take thousands."""

    def __init__(self, jobs: QuerySet[AnyJob], timeout_s: Callable[[AnyJob], float]) -> None:
        def due(now: datetime) -> QuerySet[AnyJob, tuple[int, int, str]]:
            return jobs.filter(due_at__lte=now).values_list("pk", "tries", "last_error")

        self._any_due = compiled(lambda now: due(now).order_by()[:1])
        self._lock_next = compiled(
            lambda now: due(now).order_by("due_at", "pk").select_for_update(skip_locked=True, of=("self",))[:1]
        )
        self._read = compiled(lambda pk: jobs.filter(pk=pk))
        self._table, self._timeout_s = jobs.model._default_manager, timeout_s

    def claim_next(self) -> tuple[_Claim, AnyJob | Exception] | None:
        """Lease the next due job. It comes with its row, or with the error that reading the row raised."""
        now = clock.now()
        if not self._any_due(now):  # An idle tick takes no write lock.
            return None
        with transaction.atomic():
            if not (found := self._lock_next(now)):
                return None
            claim = _Claim(uuid.uuid4(), *found[0])
            job: AnyJob | Exception
            try:
                if not (rows := self._read(claim.pk)):  # A related row has changed, so it is no longer one of the jobs.
                    return None
                [job] = rows
                job.lease, job.due_at = claim.lease, now + LEASE + timedelta(seconds=self._timeout_s(job))
                lease_until = job.due_at
            except (OperationalError, InterfaceError):
                raise
            except Exception as error:
                job, lease_until = error, now + LEASE
            self._table.filter(pk=claim.pk).update(lease=claim.lease, due_at=lease_until)
        close_old_connections()
        return claim, job


def _finish(jobs: QuerySet[AnyJob], claim: _Claim, fields: dict[str, Any]) -> None:
    leased = jobs.model._default_manager.filter(pk=claim.pk, lease=claim.lease)
    leased.update(**{"lease": None, "tries": claim.tries + 1} | fields)
