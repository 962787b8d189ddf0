"""A dead worker cannot report itself, so each web process looks for it, and takes over the alerts meanwhile."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import Error, close_old_connections

from fallback_worker.monitoring import heartbeats
from fallback_worker.monitoring.alerts import evaluation, sending

logger = logging.getLogger(__name__)


def look() -> None:
    if heartbeats.silent_roles():
        evaluation.review()
        sending.send_due()


@contextmanager
def watching() -> Iterator[None]:
    stopping = threading.Event()

    def run() -> None:
        while not stopping.wait(heartbeats.EVERY_S):
            try:
                look()
            except Error as error:
                logger.warning("The worker's pulse could not be read: %s", error)
            except Exception:
                logger.exception("Looking for the worker failed, and will be tried again.")
            close_old_connections()

    threading.Thread(target=run, name="lookout", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
