"""The Celery app. The database is the queue, so a message is only a wake-up: it has no result and may be lost."""

import contextlib
from typing import Any

from celery import Celery
from celery.beat import ScheduleEntry, Scheduler
from django.conf import settings
from kombu import Connection

from fallback_worker.monitoring.heartbeats import beat_heart

TICK_S = 2
EXPIRES_S = 60  # Ticks that piled up are dropped, but a worker whose clock is a little ahead still gets fresh ones.
QUEUE = "labelkeep"
MOST_UNREAD = 50
TICKS = ["fallback_worker.tasks.advance_labels", "fallback_worker.tasks.find_work"]
SCHEDULE_S = dict.fromkeys(TICKS, TICK_S) | {
    "fallback_worker.tasks.review_alerts": 10,
    "fallback_worker.tasks.send_alerts": 10,
    "fallback_worker.tasks.ping_monitor": 60,
    "fallback_worker.tasks.tidy_up": 60,
    "fallback_worker.tasks.apply_retention": 600,
    "labelkeep.backup.tasks.back_up": 60,
}

# Celery's Django fix-up would put the working directory on the import path, and repeat the system checks.
app = Celery("labelkeep", include=["fallback_worker.tasks", "labelkeep.backup.tasks"], fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_default_queue=QUEUE,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_pool="threads",
    worker_concurrency=20,  # More than there are tasks: each runs once at a time, and spare threads turn repeats away.
    worker_enable_remote_control=False,
    beat_schedule={
        task: {"task": task, "schedule": every_s, "options": {"expires": EXPIRES_S}}
        for task, every_s in SCHEDULE_S.items()
    },
)
if settings.REDIS_URL:
    app.conf.broker_transport_options = {"socket_connect_timeout": 5, "socket_timeout": 5}
else:
    # With any prefetch limit, the memory transport stalls for seconds between messages.
    app.conf.update(broker_transport_options={"polling_interval": 0.1}, worker_prefetch_multiplier=0)


def is_backed_up(connection: Connection) -> bool:
    """No worker is reading. Redis keeps even expired messages until one does, so more would only fill it."""
    return connection.default_channel.queue_declare(QUEUE, auto_delete=False).message_count >= MOST_UNREAD


class TickScheduler(Scheduler):
    """Unlike Celery's default it writes no file, since there is nothing to remember between ticks."""

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        beat_heart.beat()
        # If the broker has gone, sending is what reports it and connects again.
        with contextlib.suppress(*self.connection.connection_errors, *self.connection.channel_errors):
            if is_backed_up(self.connection):
                return
        super().apply_entry(entry, producer)

    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery wakes 10 ms early and spins until the tick is due, which is most of an idle site's processor time."""
        return n
