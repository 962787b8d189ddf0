"""One thread that acts on every call's deadline. A `threading.Timer` would start and end a thread for each request."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator


class Deadlines:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due_at: dict[Callable[[], None], float] = {}
        self._wake_at = math.inf
        self._thread: threading.Thread | None = None

    @contextlib.contextmanager
    def watching(self, seconds: float, on_expiry: Callable[[], None]) -> Iterator[None]:
        """Call `on_expiry` if the block lasts longer than `seconds`. It must neither wait nor raise."""
        with self._changed:
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._run, name="labelkeep-deadlines", daemon=True)
                self._thread.start()
            due_at = self._due_at[on_expiry] = time.monotonic() + seconds
            if due_at < self._wake_at:
                self._changed.notify()
        try:
            yield
        finally:
            with self._changed:
                self._due_at.pop(on_expiry, None)

    def _run(self) -> None:
        with self._changed:
            while True:
                now = time.monotonic()
                for on_expiry in [each for each, due_at in self._due_at.items() if due_at <= now]:
                    del self._due_at[on_expiry]
                    on_expiry()
                self._wake_at = min(self._due_at.values(), default=math.inf)
                self._changed.wait(self._wake_at - now if self._due_at else None)


deadlines = Deadlines()
