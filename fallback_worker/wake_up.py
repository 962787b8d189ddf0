"""Tell the worker that there is work, without delaying or failing the request that created it."""

import logging
import threading
import time

from fallback_worker.app import EXPIRES_S, TICK_TASKS, app
from fallback_worker.scheduler import is_queue_full
from labels.signals import work_waiting

logger = logging.getLogger(__name__)

PAUSE_S = 0.05  # A burst of commits becomes one wake-up.
FAIL_FAST = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 1}


class Waker:
    """The caller only sets a flag, and a background thread publishes. If that fails, the work waits for beat's tick."""

    def __init__(self) -> None:
        self._wanted = threading.Event()
        self._started = threading.Lock()

    def listen(self) -> None:
        work_waiting.connect(self.wake)

    def wake(self, **signal: object) -> None:
        self._wanted.set()
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._run, name="wake-up", daemon=True).start()

    def _run(self) -> None:
        failing = False
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._publish()
            except Exception as error:
                if not failing:
                    logger.warning("The worker could not be woken; nothing is lost: %s", error)
                failing = True
            else:
                failing = False
            time.sleep(PAUSE_S)

    def _publish(self) -> None:
        with app.connection_for_write(transport_options=FAIL_FAST) as connection:
            if is_queue_full(connection):
                return
            for task in TICK_TASKS:
                app.send_task(task, connection=connection, expires=EXPIRES_S, ignore_result=True)


waker = Waker()
