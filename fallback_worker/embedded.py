"""Celery's worker and beat as threads, alike in `serve` and in processes of their own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fallback_worker.monitoring.heartbeats import beat_heart, worker_heart
from fallback_worker.wake_up import waker
from labels.purchase.dispatcher import dispatcher

logger = logging.getLogger(__name__)

RESTART_AFTER_S = 5
BROKER_GOODBYE_S = 3  # A broker that has gone away must not hold up a stop.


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
    from celery.worker import state

    from fallback_worker import tasks
    from fallback_worker.celery import app

    def run() -> None:
        app.WorkController(without_mingle=True, without_gossip=True, without_heartbeat=True).start()

    stopping = threading.Event()
    worker_heart.start()
    thread = _keep_running(run, "worker", stopping)
    waker.listen()
    waker.wake()  # For what an earlier run left.
    try:
        yield
    finally:
        stopping.set()
        dispatcher.stop()
        with tasks.send_voids.running:
            state.should_stop = 0
            waker.wake()  # The worker looks at that flag between messages.
            thread.join(BROKER_GOODBYE_S)
        worker_heart.stop()


@contextmanager
def beat() -> Iterator[None]:
    from celery.beat import Service

    from fallback_worker.celery import TickScheduler, app

    service = Service(app, scheduler_cls=TickScheduler, remote_control=False)
    stopping = threading.Event()
    beat_heart.start()
    beat_heart.beat()  # Or it would count as silent until its first tick.
    _keep_running(service.start, "beat", stopping)
    try:
        yield
    finally:
        stopping.set()
        service.stop()
        beat_heart.stop()
