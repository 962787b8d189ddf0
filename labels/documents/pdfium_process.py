"""PDFium in child processes. A PDF can keep it busy for any time, and only a process can be stopped from outside."""

import atexit
import contextlib
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from labels.documents import pdfium_program

T = TypeVar("T")

_PIPE_ERRORS = (EOFError, OSError, pickle.UnpicklingError)


class TooSlow(Exception):
    pass


class Crashed(Exception):
    pass


class PdfiumProcess:
    """Does one job at a time. It starts with its first job, and again after one that ended it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def run(self, function: Callable[..., T], *arguments: object, limit_s: float, may_queue: bool = True) -> T:
        """Call a function of `pdfium_program`. Without `may_queue`, the wait for earlier jobs has the same limit.

        Raises TooSlow or Crashed for the PDF's faults, and OSError if no process can be started.
        """
        if not self._lock.acquire(timeout=-1 if may_queue else limit_s):
            raise TooSlow
        try:
            try:
                return self._ask((function.__name__, arguments, limit_s), limit_s)
            except Crashed:  # The process may have been killed for a reason that has nothing to do with this PDF.
                return self._ask((function.__name__, arguments, limit_s), limit_s)
        finally:
            self._lock.release()

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError), child:
                child.kill()

    def _ask(self, request: object, limit_s: float) -> Any:
        child = self._child or self._start()
        assert child.stdin
        assert child.stdout
        began = time.monotonic()
        try:
            child.stdin.write(pickle.dumps(request))
            child.stdin.flush()
            return pickle.load(child.stdout)
        except _PIPE_ERRORS as error:
            self.close()
            raise (TooSlow if time.monotonic() - began >= limit_s else Crashed) from error

    def _start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", pdfium_program.__file__]
        child = self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdout
        try:
            pickle.load(child.stdout)
        except _PIPE_ERRORS as error:
            self.close()
            raise OSError("The process for PDFs did not start.") from error
        return child


_processes: dict[str, PdfiumProcess] = {}


def process_for(purpose: str) -> PdfiumProcess:
    """Each purpose has a process of its own, so a slow PDF delays no other purpose."""
    return _processes.setdefault(purpose, PdfiumProcess())


@atexit.register
def _close_all() -> None:
    for process in list(_processes.values()):
        process.close()
