"""A provider's circuit: pybreaker's state machine over its Health row.

closed --failures--> open --wait--> half-open: a free probe, then one purchase --success--> closed
"""

import contextlib
from datetime import datetime, timedelta

import pybreaker

from labels.jobs.lease import LEASE
from labels.models import Health

WINDOW = 20
FIRST_PROBE_WAIT_S = 5
MAX_PROBE_WAIT_S = 30
MAX_PROBE_WAIT_IN_DOUBT_S = 900  # Used when each failed trial purchase leaves a label that a person must decide.


class _CallFailed(Exception):
    pass


class _HealthStorage(pybreaker.CircuitBreakerStorage):
    """The row is locked and is saved by the caller, so these are plain attribute changes."""

    def __init__(self, health: Health) -> None:
        super().__init__("health")
        self.health = health

    @property
    def state(self) -> str:
        return self.health.circuit

    @state.setter
    def state(self, state: str) -> None:
        self.health.circuit = state
        self.health.generation += 1
        self.health.window = ""

    def increment_counter(self) -> None:
        self.health.failures_in_a_row += 1
        self._add_to_window("x")

    def reset_counter(self) -> None:
        self.health.failures_in_a_row = 0
        self._add_to_window(".")

    def _add_to_window(self, mark: str) -> None:
        self.health.window = (self.health.window + mark)[-WINDOW:]

    @property
    def counter(self) -> int:
        """pybreaker counts only consecutive failures, so report its threshold when half of a full window has failed."""
        window = self.health.window
        half_failed = len(window) == WINDOW and window.count("x") * 2 >= WINDOW
        return self.health.provider.failures_to_open if half_failed else self.health.failures_in_a_row

    @property
    def success_counter(self) -> int:
        return 1  # One purchase closes it.

    @property
    def opened_at(self) -> datetime | None:
        return self.health.down_since

    @opened_at.setter
    def opened_at(self, moment: datetime) -> None:
        """Ignored: pybreaker passes this machine's time, and `Circuit` stores the database's."""


class Circuit:
    def __init__(self, health: Health, now: datetime) -> None:
        self.health = health
        self.now = now
        self._breaker = pybreaker.CircuitBreaker(
            fail_max=health.provider.failures_to_open,
            state_storage=_HealthStorage(health),
            throw_new_error_on_trip=False,
        )

    def begin_probe(self) -> bool:
        """True for the one caller that should probe now. If it dies, another may probe when its lease ends."""
        if self.health.probe_at is None or self.health.probe_at > self.now:
            return False
        self._breaker.half_open()
        self.extend_probe()
        return True

    def extend_probe(self) -> None:
        self.health.probe_at = self.now + LEASE

    def probe_passed(self) -> None:
        self.health.probe_at = None

    def record_success(self) -> None:
        self._breaker.call(lambda: None)
        self.health.down_since = None
        self.health.probe_wait_s = 0

    def record_failure(self, *, needs_decision: bool = False) -> None:
        with contextlib.suppress(_CallFailed):
            self._breaker.call(_fail)
        health = self.health
        if health.circuit == Health.Circuit.OPEN:
            max_wait_s = MAX_PROBE_WAIT_IN_DOUBT_S if needs_decision else MAX_PROBE_WAIT_S
            health.probe_wait_s = max(FIRST_PROBE_WAIT_S, health.probe_wait_s, min(health.probe_wait_s * 2, max_wait_s))
            health.probe_at = self.now + timedelta(seconds=health.probe_wait_s)
            health.down_since = health.down_since or self.now


def _fail() -> None:
    raise _CallFailed
