"""Write and read the heartbeats of worker and beat processes."""

import logging
import os
import socket
import threading
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import Error, close_old_connections
from django.db.models import QuerySet

from fallback_worker.models import Heartbeat, Role
from labels import clock

logger = logging.getLogger(__name__)

EVERY_S = 10
SILENT_AFTER = timedelta(seconds=45)
FORGET_AFTER = timedelta(days=1)  # Only while another process fills the role. It may have been removed on purpose.


@dataclass(frozen=True)
class ProcessStatus:
    id: int
    role: str
    name: str
    seen_at: datetime
    is_silent: bool


def process_statuses() -> list[ProcessStatus]:
    """Workers first. A process that was stopped on purpose is not listed."""
    silent_before = clock.now() - SILENT_AFTER
    rows = Heartbeat.objects.order_by("-role", "host", "pid")
    return [ProcessStatus(row.pk, row.role, str(row), row.seen_at, row.seen_at < silent_before) for row in rows]


def silent_roles() -> dict[str, datetime | None]:
    """The roles with no live process, each with the time of its last heartbeat."""
    known = process_statuses()
    return {
        role: max((process.seen_at for process in known if process.role == role), default=None)
        for role in Role.values
        if all(process.is_silent for process in known if process.role == role)
    }


def is_alive_here(role: str) -> bool:
    fresh = Heartbeat.objects.filter(seen_at__gte=clock.now() - SILENT_AFTER)
    return fresh.filter(role=role, host=socket.gethostname()).exists()


class HeartbeatWriter:
    """Writes this process's heartbeat for one role. A failed write is logged and does not stop the work."""

    def __init__(self, role: Role) -> None:
        self.role = role
        self._writing = threading.Lock()
        self._next_at = float("inf")

    def start(self) -> None:
        self._next_at = 0

    def write_if_due(self) -> None:
        """Writes at most once in `EVERY_S`, however often it is called."""
        if not self._writing.acquire(blocking=False):
            return
        try:
            if time.monotonic() >= self._next_at:
                self._next_at = time.monotonic() + EVERY_S
                self._write()
        finally:
            self._writing.release()

    def stop(self) -> None:
        with self._writing:
            self._next_at = float("inf")
        try:
            self._own_row().delete()
        except Error as error:
            logger.warning("The %s's heartbeat could not be removed: %s", self.role, error)

    def _write(self) -> None:
        try:
            now = clock.now()
            if not self._own_row().update(seen_at=now):
                Heartbeat.objects.create(
                    role=self.role, host=socket.gethostname(), pid=os.getpid(), started_at=now, seen_at=now
                )
            self._remove_dead(now)
        except Error as error:
            logger.warning("The %s's heartbeat could not be written: %s", self.role, error)
        finally:
            close_old_connections()

    def _remove_dead(self, now: datetime) -> None:
        """This process replaces one that died before it started, and any that the dead one had replaced in turn."""
        silent = Heartbeat.objects.filter(role=self.role, seen_at__lt=now - SILENT_AFTER)
        for dead in silent.order_by("-seen_at"):
            row = silent.filter(pk=dead.pk)
            if self._own_row().filter(started_at__gt=dead.seen_at).exists():
                if row.delete()[0]:  # Another new process may have replaced it first.
                    self._own_row().update(started_at=min(dead.started_at, dead.seen_at))
            elif dead.seen_at < now - FORGET_AFTER:
                row.delete()

    def _own_row(self) -> QuerySet[Heartbeat]:
        return Heartbeat.objects.filter(role=self.role, host=socket.gethostname(), pid=os.getpid())


worker_heartbeat = HeartbeatWriter(Role.WORKER)
beat_heartbeat = HeartbeatWriter(Role.BEAT)
