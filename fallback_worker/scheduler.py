"""Beat's scheduler, which writes beat's heartbeat and sends nothing while no worker reads."""

import contextlib
from datetime import UTC, datetime
from typing import Any

from celery.beat import ScheduleEntry, Scheduler
from celery.schedules import schedule
from kombu import Connection

from fallback_worker.monitoring.heartbeats import beat_heartbeat
from labels import real_time

QUEUE = "labelkeep"
MAX_QUEUED = 50


def is_queue_full(connection: Connection) -> bool:
    """True when no worker is reading. Redis keeps even expired messages until one does, so more would only pile up."""
    return connection.default_channel.queue_declare(QUEUE, auto_delete=False).message_count >= MAX_QUEUED


def _steady_now() -> datetime:
    return datetime.fromtimestamp(real_time.reading(), UTC)


class TickScheduler(Scheduler):
    """Unlike Celery's default it writes no file, since there is nothing to remember between ticks."""

    def setup_schedule(self) -> None:
        """Periods are counted in real time. On the wall clock, a step back would stop every tick for its length."""
        super().setup_schedule()
        for entry in self.schedule.values():
            if isinstance(entry.schedule, schedule):
                entry.schedule.nowfun = _steady_now
                entry.last_run_at = _steady_now()

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        beat_heartbeat.write_if_due()
        # If the broker is down, the send below logs the error and reconnects.
        with contextlib.suppress(*self.connection.connection_errors, *self.connection.channel_errors):
            if is_queue_full(self.connection):
                return
        super().apply_entry(entry, producer)

    def adjust(self, n: float, drift: float = 0) -> float:
        """By default Celery wakes 10 ms early and spins until the tick, which is most of an idle site's CPU time."""
        return n
