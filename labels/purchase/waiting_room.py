"""The requests of this process that wait for a label. Each holds a web thread, so there is room for only so many."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

MAX_WAITERS = 48
MAX_WAITERS_PER_PROVIDER = 32  # So that a slow provider leaves room for the others.
POLL_S = 0.1


@dataclass(eq=False)
class Waiter:
    provider_ids: set[int]
    woken: threading.Event
    label_id: int | None = None  # Set while it sleeps.


class WaitingRoom:
    """`find_settled` picks the labels that are no longer worth waiting for, such as those another process finished.

    One poll serves all waiters, so its cost does not grow with their number.
    """

    def __init__(self, find_settled: Callable[[set[int]], set[int]]) -> None:
        self._find_settled = find_settled
        self._lock = threading.Lock()
        self._waiters: set[Waiter] = set()
        self._polling = threading.Lock()
        self._poll_at = 0.0

    @contextmanager
    def admitting(self, waiter: Waiter) -> Iterator[bool]:
        """Yields False if the room is full."""
        with self._lock:
            same_provider = sum(not each.provider_ids.isdisjoint(waiter.provider_ids) for each in self._waiters)
            admitted = len(self._waiters) < MAX_WAITERS and same_provider < MAX_WAITERS_PER_PROVIDER
            if admitted:
                self._waiters.add(waiter)
        try:
            yield admitted
        finally:
            with self._lock:
                self._waiters.discard(waiter)

    def sleep(self, waiter: Waiter, label_id: int, until: float) -> bool:
        """Returns True when the waiter is woken, or False at the monotonic time `until`."""
        waiter.label_id = label_id
        try:
            while (left_s := until - time.monotonic()) > 0:
                if waiter.woken.wait(min(left_s, POLL_S)):
                    waiter.woken.clear()
                    return True
                self._poll_if_due()
            return False
        finally:
            waiter.label_id = None

    def _poll_if_due(self) -> None:
        if time.monotonic() < self._poll_at or not self._polling.acquire(blocking=False):
            return
        try:
            with self._lock:
                asleep = {waiter: label_id for waiter in self._waiters if (label_id := waiter.label_id)}
            settled = self._find_settled(set(asleep.values()))
            for waiter, label_id in asleep.items():
                if label_id in settled:
                    waiter.woken.set()
        finally:
            self._poll_at = time.monotonic() + POLL_S
            self._polling.release()
