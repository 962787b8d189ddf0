"""A dead worker cannot send alerts, so each web process sends them while the worker or beat is silent."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error, close_old_connections

from fallback_worker.monitoring import heartbeats
from fallback_worker.monitoring.alerts import evaluation, sending

logger = logging.getLogger(__name__)


def alert_if_worker_is_silent() -> None:
    if heartbeats.silent_roles():
        evaluation.evaluate()
        sending.send_due()


@contextmanager
def running() -> Iterator[None]:
    stopping = threading.Event()

    def run() -> None:
        while not stopping.wait(heartbeats.EVERY_S):
            try:
                alert_if_worker_is_silent()
            except Error as error:
                logger.warning("The worker's heartbeat could not be read: %s", error)
            except Exception:
                logger.exception("The watchdog failed, and will run again.")
            close_old_connections()

    threading.Thread(target=run, name="watchdog", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
