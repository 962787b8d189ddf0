"""Celery's worker and beat as threads of this process, for `labelkeep serve`, `worker` and `beat`."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from celery.beat import Service
from celery.worker import state

from fallback_worker.app import app
from fallback_worker.monitoring.heartbeats import beat_heartbeat, worker_heartbeat
from fallback_worker.registry import TASKS
from fallback_worker.scheduler import TickScheduler
from fallback_worker.wake_up import waker
from labels.purchase.dispatcher import dispatcher

logger = logging.getLogger(__name__)

RESTART_AFTER_S = 5
BROKER_CLOSE_TIMEOUT_S = 3  # A broker that has gone away must not hold up a stop.


def _keep_running(run: Callable[[], None], name: str, stopping: threading.Event) -> threading.Thread:
    """Nothing outside the process would notice that a thread has died, so it is started again from here."""

    def supervise() -> None:
        while not stopping.is_set():
            try:
                run()
            except Exception:
                logger.exception("Celery's %s failed and will be started again.", name)
            stopping.wait(RESTART_AFTER_S)

    thread = threading.Thread(target=supervise, name=name, daemon=True)
    thread.start()
    return thread


@contextmanager
def worker() -> Iterator[None]:
    """Leaving the block waits until the calls in flight are recorded."""

    def run() -> None:
        app.WorkController(without_mingle=True, without_gossip=True, without_heartbeat=True).start()

    stopping = threading.Event()
    worker_heartbeat.start()
    thread = _keep_running(run, "worker", stopping)
    waker.listen()
    waker.wake()  # Picks up the work that an earlier run left.
    try:
        yield
    finally:
        stopping.set()
        dispatcher.stop()
        with ExitStack() as locks:
            for task in TASKS:
                if task.finish_on_stop:
                    locks.enter_context(task.running)
            state.should_stop = 0
            waker.wake()  # The worker looks at that flag between messages.
            thread.join(BROKER_CLOSE_TIMEOUT_S)
        worker_heartbeat.stop()


@contextmanager
def beat() -> Iterator[None]:
    service = Service(app, scheduler_cls=TickScheduler)
    stopping = threading.Event()
    beat_heartbeat.start()
    beat_heartbeat.write_if_due()  # Otherwise it would count as silent until its first tick.
    _keep_running(service.start, "beat", stopping)
    try:
        yield
    finally:
        stopping.set()
        service.stop()
        beat_heartbeat.stop()
