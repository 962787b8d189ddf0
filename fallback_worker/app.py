"""The Celery app, built from the task registry. Import it only after Django has loaded its models.

The database is the queue, so a message is only a wake-up: it has no result and may be lost.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from celery import Celery
from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import autodiscover_modules

from fallback_worker.monitoring.heartbeats import worker_heartbeat
from fallback_worker.registry import TASKS, TICK_S, Task
from fallback_worker.scheduler import QUEUE, TickScheduler
from labels.signals import crashed

EXPIRES_S = 60  # Drops ticks that piled up, yet leaves room for a worker whose clock is a little ahead.
SPARE_THREADS = 8  # Each task uses one thread at most. Spare ones find work, discard repeats and write the heartbeat.

# Celery's Django fix-up would put the working directory on the import path, and repeat the system checks.
app = Celery("labelkeep", fixups=[])
app.set_default()  # The pool's threads look tasks up in the default app, and silently drop those that it lacks.


def _add_to_celery(name: str, task: Task) -> None:
    def run() -> None:
        try:
            task()
        except Exception as error:
            crashed.send_robust(sender=None, place=f"the task {name}", error=error)
            close_old_connections()
            raise
        finally:
            worker_heartbeat.write_if_due()  # Written here, a heartbeat proves that messages arrive through the broker.

    app.task(run, name=name, shared=False, lazy=False)


def _start_those_with_work(tests: dict[str, Callable[[], bool]]) -> None:
    for name, has_work in tests.items():
        if has_work():
            app.send_task(name, expires=EXPIRES_S, ignore_result=True)


def _add_registered_tasks() -> dict[str, int]:
    """Returns the period of each task that beat sends.

    Tasks with a test for due work share one `find_work` message for each period. A message for each of them at every
    tick would keep an idle site busy.
    """
    autodiscover_modules("tasks")
    periods: dict[str, int] = {}
    tests_by_period: dict[int, dict[str, Callable[[], bool]]] = defaultdict(dict)
    for task in TASKS:
        _add_to_celery(task.name, task)
        if task.has_work:
            tests_by_period[task.every_s][task.name] = task.has_work
        else:
            periods[task.name] = task.every_s
    for every_s, tests in tests_by_period.items():
        name = f"fallback_worker.find_work.every_{every_s}s"
        _add_to_celery(name, Task(partial(_start_those_with_work, tests), every_s))
        periods[name] = every_s
    return periods


PERIODS_S = _add_registered_tasks()
TICK_TASKS = [name for name, every_s in PERIODS_S.items() if every_s == TICK_S]

app.conf.update(
    broker_url=settings.REDIS_URL or "memory://localhost",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_default_queue=QUEUE,
    task_ignore_result=True,
    task_publish_retry=False,
    worker_pool="threads",
    worker_concurrency=len(TASKS) + SPARE_THREADS,
    worker_enable_remote_control=False,
    beat_scheduler=TickScheduler,
    beat_schedule={
        name: {"task": name, "schedule": every_s, "options": {"expires": EXPIRES_S}}
        for name, every_s in PERIODS_S.items()
    },
)
if settings.REDIS_URL:
    app.conf.broker_transport_options = {"socket_connect_timeout": 5, "socket_timeout": 5}
else:
    # With any prefetch limit, the memory transport stalls for seconds between messages.
    app.conf.update(broker_transport_options={"polling_interval": 0.1}, worker_prefetch_multiplier=0)
