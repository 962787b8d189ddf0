"""Send one endpoint's due events, several at a time.

One thread claims and records them in groups, so a commit serves many. The calls run on a few threads, which keep their
connections open and never touch the database.
"""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import datetime

from django.db import close_old_connections

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.registry import TICK_S
from fallback_worker.webhooks import calls, endpoints, queue
from labels import clock
from labels.models import Label

CALLS_AT_ONCE = 6  # As many as a browser makes, which any server takes.
CYCLE_S = 0.25  # The longest wait between looks at the queue, while calls are under way.
SMALLEST_GROUP, LARGEST_GROUP = 20, 200
BACKLOG_PER_TICK = 20  # While labels are being bought, which need the CPU time more.


class Sender:
    """One run, which ends when nothing more is due or a call has failed."""

    def __init__(self, endpoint_id: int) -> None:
        self._endpoint_id = endpoint_id
        self._claimed: dict[Future[bool], WebhookDelivery] = {}
        self._has_failed = threading.Event()
        self._group_size = 1  # Until the endpoint has answered, so one that is down gets one call at a time.
        self._backlog_left, self._next_tick_at = 0, 0.0

    def run(self) -> int:
        """Returns the number of calls made."""
        count = 0
        with ThreadPoolExecutor(CALLS_AT_ONCE, "labelkeep-webhook") as pool:
            while True:
                endpoint, now = Endpoint.objects.filter(pk=self._endpoint_id).first(), clock.now()
                if endpoint and endpoint.enabled and endpoint.paused_until <= now and not self._has_failed.is_set():
                    start_by = time.monotonic() + queue.START_WITHIN_S
                    for delivery in self._claim(endpoint, now):
                        self._claimed[pool.submit(self._call, endpoint, delivery, start_by)] = delivery
                if not self._claimed:
                    return count
                close_old_connections()  # No connection is held during a call.
                if (ended := wait(self._claimed, CYCLE_S).done) and endpoint:
                    count += self._record(endpoint, ended)
                self._claimed = {call: delivery for call, delivery in self._claimed.items() if call not in ended}

    def _claim(self, endpoint: Endpoint, now: datetime) -> list[WebhookDelivery]:
        room = self._group_size - len(self._claimed)
        if room <= 0:
            return []
        due = queue.due(endpoint, now)
        if not Label.objects.filter(lease_until__gt=now).exists():
            return queue.claim(due, room, now)
        if time.monotonic() >= self._next_tick_at:
            self._backlog_left, self._next_tick_at = BACKLOG_PER_TICK, time.monotonic() + TICK_S
        # Asked first, so that finding none takes no write lock from the purchases.
        has_urgent = endpoint.deliveries.filter(priority=WebhookDelivery.URGENT, due_at__lte=now).exists()
        urgent = queue.claim(due.filter(priority=WebhookDelivery.URGENT), room, now) if has_urgent else []
        room = min(room - len(urgent), self._backlog_left)
        backlog = queue.claim(due, room, now) if room else []
        self._backlog_left -= len(backlog)
        return urgent + backlog

    def _call(self, endpoint: Endpoint, delivery: WebhookDelivery, start_by: float) -> bool:
        """False if it was not sent."""
        if self._has_failed.is_set() or time.monotonic() > start_by:
            return False
        try:
            calls.post(endpoint, delivery)
        except calls.NotDelivered:
            self._has_failed.set()
            raise
        return True

    def _record(self, endpoint: Endpoint, ended: set[Future[bool]]) -> int:
        failed = {self._claimed[call]: error for call in ended if (error := call.exception())}
        delivered = [self._claimed[call] for call in ended if not call.exception() and call.result()]
        unsent = [self._claimed[call] for call in ended if not call.exception() and not call.result()]
        queue.record(delivered, failed, unsent)
        for error in failed.values():
            if isinstance(error, calls.NotDelivered):
                endpoints.pause(endpoint, error)
        if delivered and not self._has_failed.is_set():
            if endpoint.failures:
                endpoints.resume(endpoint, with_backlog=endpoint.failures >= endpoints.OUTAGE_AFTER_FAILURES)
            # Groups follow the receiver's pace, so that an urgent event waits behind few others.
            self._group_size = min(max(2 * len(delivered), SMALLEST_GROUP), LARGEST_GROUP)
        return len(delivered) + len(failed)
