"""The loop that makes a process's provider calls: run a cycle, start its calls, wait for results, repeat.

A process has one loop, run by whichever comes first, a web request's helper thread or a Celery task. It alone
writes to the database, so one commit serves every call that ended meanwhile and no call holds a connection.
"""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import InterfaceError, OperationalError, close_old_connections

from labels import clock
from labels.jobs.lease import RENEW_EVERY_S
from labels.purchase import queue
from labels.purchase.calls import LabelCall, ProviderCall, Result, perform
from labels.purchase.cycle import CycleReport, record_and_claim
from labels.purchase.provider_queue import ProviderQueue
from labels.purchase.standby import LastCheck
from labels.signals import crashed

logger = logging.getLogger(__name__)

MAX_THREADS = 1024  # Started only as needed; the providers' bulkheads are the real bound.
RETRY_S = 0.5
SHUTDOWN_RETRY_S = 20  # How long a stopping process keeps trying a database that is down.


class Dispatcher:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queues: dict[int, ProviderQueue] = {}
        self._watchers: dict[threading.Event, set[int]] = {}
        self._running = False
        self._stopping_since: float | None = None
        self._loop_thread = ThreadPoolExecutor(1, "labelkeep-dispatch")
        self._call_threads = ThreadPoolExecutor(MAX_THREADS, "labelkeep-call")
        self._last_check = LastCheck()

    def start(self, provider_ids: Iterable[int], *, for_s: float) -> None:
        """Claim these providers' labels for a while, in the background. Calls once begun are always finished."""
        if self._enqueue(provider_ids, time.monotonic() + for_s):
            self._loop_thread.submit(self._run)

    def drain(self) -> None:
        """Claim and advance labels until none is due. Returns at once if another thread is running the loop."""
        if self._enqueue(queue.providers_with_work(clock.now()), math.inf):
            self._run()

    def stop(self) -> None:
        """Claim nothing more, and wait until the calls in flight are recorded."""
        with self._changed:
            self._stopping_since = time.monotonic()
            for provider_queue in self._queues.values():
                provider_queue.end_standby()
            for event in self._watchers:
                event.set()
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._running)

    def resume(self) -> None:
        with self._changed:
            self._stopping_since = None

    @property
    def is_stopping(self) -> bool:
        return self._stopping_since is not None

    @property
    def label_ids_in_flight(self) -> set[int]:
        with self._changed:
            calls = (call for each in self._queues.values() for call in each.claimed)
            return {call.label.pk for call in calls if isinstance(call, LabelCall)}

    @property
    def calls_in_flight(self) -> int:
        with self._changed:
            return sum(len(each.in_flight) + len(each.answered) + len(each.results) for each in self._queues.values())

    @contextlib.contextmanager
    def watching(self, label_ids: set[int]) -> Iterator[threading.Event]:
        """The event is set whenever this process has changed one of the labels, and when it begins to stop."""
        event = threading.Event()
        with self._changed:
            self._watchers[event] = label_ids
        try:
            yield event
        finally:
            with self._changed:
                del self._watchers[event]

    def _enqueue(self, provider_ids: Iterable[int], until: float) -> bool:
        """Schedule a cycle for each provider. Returns True if the loop is not running, so the caller must run it."""
        with self._changed:
            if self._stopping_since is not None:
                return False
            for provider_id in provider_ids:
                provider_queue = self._queues.setdefault(provider_id, ProviderQueue(provider_id))
                provider_queue.claim_until = max(provider_queue.claim_until, until)
                provider_queue.cycle_at = time.monotonic()
            self._changed.notify_all()
            must_run = bool(self._queues) and not self._running
            self._running |= must_run
            return must_run

    def _run(self) -> None:
        try:
            while provider_queue := self._next_queue():
                self._run_cycle(provider_queue)
        except BaseException:
            with self._changed:  # Unrecorded results stay in their queues for the next run of the loop.
                self._running = False
                self._changed.notify_all()
            raise
        finally:
            self._last_check.close()

    def _next_queue(self) -> ProviderQueue | None:
        with self._changed:
            while True:
                self._queues = {key: each for key, each in self._queues.items() if each.ready_at < math.inf}
                if not self._queues:
                    self._running = False
                    self._changed.notify_all()
                    return None
                now = time.monotonic()
                # A queue moves to the end when it is served, so a busy provider cannot starve another.
                if provider_queue := next((each for each in self._queues.values() if each.ready_at <= now), None):
                    self._queues[provider_queue.provider_id] = self._queues.pop(provider_queue.provider_id)
                    return provider_queue
                if self._stopping_since is not None:
                    for provider_queue in self._queues.values():
                        provider_queue.cycle_at = math.inf
                wake_at = min(provider_queue.ready_at for provider_queue in self._queues.values())
                if wake_at < math.inf:
                    self._changed.wait(wake_at - now)

    def _run_cycle(self, provider_queue: ProviderQueue) -> None:
        with self._changed:
            now, accepting = time.monotonic(), self._stopping_since is None
            if provider_queue.standby_left_s <= 0:
                provider_queue.end_standby()
            results, unsent, claimed = list(provider_queue.results), list(provider_queue.unsent), provider_queue.claimed
            provider_queue.cycle_at = math.inf
            claim, maintain = accepting and now < provider_queue.claim_until, now >= provider_queue.maintain_at
        try:
            report = record_and_claim(
                provider_queue.provider_id,
                results,
                claimed,
                unsent=unsent,
                claim=claim,
                follow_up=accepting,
                maintain=maintain,
            )
        except Exception as error:
            provider_queue.not_before = now + RETRY_S
            if self._should_keep_results(provider_queue, results, unsent, error):
                return
            report, maintain = CycleReport(), False
        finally:
            with contextlib.suppress(Exception):
                close_old_connections()
        if maintain:
            provider_queue.maintain_at = now + RENEW_EVERY_S
        self._apply_report(provider_queue, report, recorded=len(results), put_back=len(unsent))

    def _should_keep_results(
        self, provider_queue: ProviderQueue, results: list[Result], unsent: list[LabelCall], error: Exception
    ) -> bool:
        """Whether to retry recording them. A dropped result leaves its label in doubt: safe, but may need a person."""
        if isinstance(error, OperationalError | InterfaceError):
            logger.warning(
                "provider=%s the database failed, %d results wait: %s", provider_queue.provider_id, len(results), error
            )
            return self._stopping_since is None or time.monotonic() < self._stopping_since + SHUTDOWN_RETRY_S
        logger.error("provider=%s a dispatch cycle failed", provider_queue.provider_id, exc_info=error)
        crashed.send_robust(sender=None, place=f"buying from provider {provider_queue.provider_id}", error=error)
        record = partial(record_and_claim, provider_queue.provider_id, claim=False, follow_up=False, maintain=False)
        for result in results:  # One by one, so that one bad result does not lose the others.
            with contextlib.suppress(Exception):
                record([result])
        if unsent:
            with contextlib.suppress(Exception):
                record(unsent=unsent)
        return False

    def _apply_report(
        self, provider_queue: ProviderQueue, report: CycleReport, *, recorded: int, put_back: int
    ) -> None:
        with self._changed:
            provider_queue.forget(recorded=recorded, put_back=put_back)
            to_start = provider_queue.admit(report)
            if self._stopping_since is not None:
                provider_queue.end_standby()
            if report.next_cycle_in_s is not None:
                provider_queue.cycle_at = min(provider_queue.cycle_at, time.monotonic() + report.next_cycle_in_s)
            for event, label_ids in self._watchers.items():
                if not label_ids.isdisjoint(report.changed_label_ids):
                    event.set()
        if report.target_provider_ids:
            self._enqueue(report.target_provider_ids, max(provider_queue.claim_until, time.monotonic() + RENEW_EVERY_S))
        for call in to_start:
            self._call_threads.submit(self._make_calls, provider_queue, call, has_waited=call not in report.calls)

    def _make_calls(self, provider_queue: ProviderQueue, call: ProviderCall | None, *, has_waited: bool) -> None:
        """Make the call, and go on in its slot for as long as there are standby calls."""
        while call:
            if has_waited and isinstance(call, LabelCall) and not self._last_check.may_leave(call):
                with self._changed:
                    provider_queue.withdraw(call)
                    self._changed.notify_all()
                return
            result = perform(call, partial(self._free_slot, provider_queue, call))
            with self._changed:
                record_at = provider_queue.record_at
                call, has_waited = provider_queue.end_call(result), True
                if provider_queue.record_at < record_at:
                    self._changed.notify_all()

    def _free_slot(self, provider_queue: ProviderQueue, call: ProviderCall) -> None:
        """This thread is busy with a file, so the next call goes on another."""
        with self._changed:
            successor = provider_queue.free_slot(call)
        if successor:
            self._call_threads.submit(self._make_calls, provider_queue, successor, has_waited=True)


dispatcher = Dispatcher()
