"""The one list of background tasks, each with its period and its test for due work.

Any Django app adds to it by decorating a function in its `tasks.py` with `@task`. A task finds its work in the
database, so running one twice, or skipping a run, does no harm.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from django.db import close_old_connections

TICK_S = 2


@dataclass(eq=False)
class Task:
    function: Callable[[], None]
    every_s: int
    has_work: Callable[[], bool] | None = None
    finish_on_stop: bool = False
    is_failing: bool = False  # Whether its latest run in this process raised.
    running: threading.Lock = field(default_factory=threading.Lock)

    @property
    def name(self) -> str:
        return f"{self.function.__module__}.{self.function.__name__}"

    def __call__(self) -> None:
        """Returns at once if it is already running in this process, so a slow provider cannot fill the thread pool."""
        if not self.running.acquire(blocking=False):
            return
        try:
            self.function()
            self.is_failing = False
        except Exception:
            self.is_failing = True
            raise
        finally:
            self.running.release()
            close_old_connections()  # As after a request, this releases a pooled or broken connection.


TASKS: list[Task] = []


def task(
    *, every_s: int = TICK_S, has_work: Callable[[], bool] | None = None, finish_on_stop: bool = False
) -> Callable[[Callable[[], None]], Task]:
    """Register a function to run every `every_s` seconds, but only while `has_work`, if that is given.

    Tasks with the default period also run at each wake-up. `finish_on_stop` makes a stopping process wait for a run.
    """

    def register(function: Callable[[], None]) -> Task:
        TASKS.append(Task(function, every_s, has_work, finish_on_stop))
        return TASKS[-1]

    return register
