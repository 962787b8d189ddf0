"""The loop that keeps a process's calls going: take a turn, start its calls, wait for results, repeat.

A process has one loop, run by whichever comes first, a web request's helper thread or a Celery task. It alone
touches the database, so one commit serves every call that ended meanwhile and no call holds a connection.
"""

import contextlib
import logging
import math
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from django.db import InterfaceError, OperationalError, close_old_connections

from labels import clock
from labels.jobs.lease import RENEW_EVERY_S
from labels.purchase import queue
from labels.purchase.calls import Probe, Result, perform
from labels.purchase.cycle import Report, record_and_claim

logger = logging.getLogger(__name__)

MAX_THREADS = 1024  # Started only as needed; the providers' bulkheads are the real bound.
RETRY_S = 0.5
LAST_WRITE_S = 20  # How long a stopping process keeps trying a database that is down.


@dataclass
class _Lane:
    """One provider's calls in this process. Times are monotonic."""

    provider_id: int
    claim_until: float = 0
    turn_at: float = math.inf
    not_before: float = 0
    upkeep_at: float = 0
    in_flight: set[Probe] = field(default_factory=set)
    results: list[Result] = field(default_factory=list)

    @property
    def ready_at(self) -> float:
        """Infinite once there is nothing left to do."""
        renewal_at = self.upkeep_at if self.in_flight else math.inf
        return max(self.not_before, 0 if self.results else min(self.turn_at, renewal_at))


class Dispatcher:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._lanes: dict[int, _Lane] = {}
        self._watchers: dict[threading.Event, set[int]] = {}
        self._running = False
        self._stopping_since: float | None = None
        self._helper = ThreadPoolExecutor(1, "labelkeep-dispatch")
        self._callers = ThreadPoolExecutor(MAX_THREADS, "labelkeep-call")

    def start(self, provider_ids: Iterable[int], *, for_s: float) -> None:
        """Claim these providers' labels for a while, in the background. Calls once begun are always finished."""
        if self._serve(provider_ids, time.monotonic() + for_s):
            self._helper.submit(self._run)

    def drain(self) -> None:
        """Claim and advance labels until none is due. Returns at once if another thread is running the loop."""
        if self._serve(queue.providers_with_work(clock.now()), math.inf):
            self._run()

    def stop(self) -> None:
        """Claim nothing more, and wait until the calls in flight are recorded."""
        with self._changed:
            self._stopping_since = time.monotonic()
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._running)

    def resume(self) -> None:
        with self._changed:
            self._stopping_since = None

    @property
    def calls_in_flight(self) -> int:
        with self._changed:
            return sum(len(lane.in_flight) + len(lane.results) for lane in self._lanes.values())

    @contextlib.contextmanager
    def watching(self, label_ids: set[int]) -> Iterator[threading.Event]:
        """The event is set whenever this process has changed one of the labels."""
        event = threading.Event()
        with self._changed:
            self._watchers[event] = label_ids
        try:
            yield event
        finally:
            with self._changed:
                del self._watchers[event]

    def _serve(self, provider_ids: Iterable[int], until: float) -> bool:
        """True if the caller must now run the loop."""
        with self._changed:
            if self._stopping_since is not None:
                return False
            for provider_id in provider_ids:
                lane = self._lanes.setdefault(provider_id, _Lane(provider_id))
                lane.claim_until, lane.turn_at = max(lane.claim_until, until), time.monotonic()
            self._changed.notify_all()
            must_run = bool(self._lanes) and not self._running
            self._running |= must_run
            return must_run

    def _run(self) -> None:
        try:
            while lane := self._next_lane():
                self._advance(lane)
        except BaseException:
            with self._changed:  # The lanes keep their results for whoever runs the loop next.
                self._running = False
                self._changed.notify_all()
            raise

    def _next_lane(self) -> _Lane | None:
        with self._changed:
            while True:
                self._lanes = {key: lane for key, lane in self._lanes.items() if lane.ready_at < math.inf}
                if not self._lanes:
                    self._running = False
                    self._changed.notify_all()
                    return None
                now = time.monotonic()
                # Lanes are kept in the order in which they were last served, so a busy one cannot starve another.
                if lane := next((lane for lane in self._lanes.values() if lane.ready_at <= now), None):
                    self._lanes[lane.provider_id] = self._lanes.pop(lane.provider_id)
                    return lane
                if self._stopping_since is not None:
                    for lane in self._lanes.values():
                        lane.turn_at = math.inf
                wake_at = min(lane.ready_at for lane in self._lanes.values())
                if wake_at < math.inf:
                    self._changed.wait(wake_at - now)

    def _advance(self, lane: _Lane) -> None:
        with self._changed:
            now, working = time.monotonic(), self._stopping_since is None
            results, in_flight = list(lane.results), list(lane.in_flight)
            lane.turn_at = math.inf
            claim, upkeep = working and now < lane.claim_until, now >= lane.upkeep_at
        try:
            report = record_and_claim(
                lane.provider_id, results, in_flight, claim=claim, follow_up=working, upkeep=upkeep
            )
        except Exception as error:
            lane.not_before = now + RETRY_S
            if self._should_keep_results(lane, results, error):
                return
            report, upkeep = Report(), False
        finally:
            with contextlib.suppress(Exception):
                close_old_connections()
        if upkeep:
            lane.upkeep_at = now + RENEW_EVERY_S
        self._follow(lane, report, recorded=len(results))

    def _should_keep_results(self, lane: _Lane, results: list[Result], error: Exception) -> bool:
        """A result that is given up leaves its label in doubt, which is safe but may need a person."""
        if isinstance(error, OperationalError | InterfaceError):
            logger.warning(
                "provider=%s the database failed, %d results wait: %s", lane.provider_id, len(results), error
            )
            return self._stopping_since is None or time.monotonic() < self._stopping_since + LAST_WRITE_S
        logger.error("provider=%s a turn failed", lane.provider_id, exc_info=error)
        for result in results:  # One by one, so that a result which cannot be saved takes no other with it.
            with contextlib.suppress(Exception):
                record_and_claim(lane.provider_id, [result], claim=False, follow_up=False, upkeep=False)
        return False

    def _follow(self, lane: _Lane, report: Report, *, recorded: int) -> None:
        with self._changed:
            del lane.results[:recorded]
            lane.in_flight.update(report.calls)
            if report.again_in_s is not None:
                lane.turn_at = min(lane.turn_at, time.monotonic() + report.again_in_s)
            for event, label_ids in self._watchers.items():
                if not label_ids.isdisjoint(report.touched):
                    event.set()
        if report.moved_to:
            self._serve(report.moved_to, max(lane.claim_until, time.monotonic() + RENEW_EVERY_S))
        for call in report.calls:
            self._callers.submit(self._call, lane, call)

    def _call(self, lane: _Lane, call: Probe) -> None:
        result = perform(call)
        with self._changed:
            lane.in_flight.remove(call)
            lane.results.append(result)
            self._changed.notify_all()


dispatcher = Dispatcher()
