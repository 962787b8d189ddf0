"""SQLite with one writer at a time.

SQLite before 3.51.3 can lose a commit when two connections write and checkpoint at once, and its own busy
handler sleeps rather than queues. A lock around every write cures both.
"""

import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base, features
from filelock import FileLock, Timeout

from labelkeep.db.sqlite.schema import DatabaseSchemaEditor

WAIT_S = 30
READS = ("SELECT", "PRAGMA", "EXPLAI")


class WriteLock:
    """Threads queue on the inner lock, so only other processes ever poll the file."""

    def __init__(self, database: str) -> None:
        self._threads = threading.Lock()
        self._processes = FileLock(f"{database}.lock", thread_local=False)

    def acquire(self) -> None:
        if not self._threads.acquire(timeout=WAIT_S):
            raise OperationalError("database is locked")
        try:
            self._processes.acquire(timeout=WAIT_S, poll_interval=0.002)
        except (Timeout, OSError) as error:
            self._threads.release()
            raise OperationalError(f"database is locked: {error}") from error

    def release(self) -> None:
        self._processes.release()
        self._threads.release()


_lock_for = cache(WriteLock)
_lookup_lock = threading.Lock()


class DatabaseFeatures(features.DatabaseFeatures):
    @property
    def can_return_columns_from_insert(self) -> bool:  # type: ignore[override]
        """On its own, an INSERT with RETURNING would commit when its rows are read, after the lock is gone."""
        return self.connection.in_atomic_block and super().can_return_columns_from_insert


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: list[str] | None = None) -> str:
        if param_names:
            return super().convert_query(query, param_names=param_names)  # type: ignore[misc]
        return _with_question_marks(query)


@lru_cache(256)
def _with_question_marks(query: str) -> str:
    """Remembered, since searching a long statement for its placeholders takes longer than running it."""
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures
    SchemaEditorClass = DatabaseSchemaEditor

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._held: WriteLock | None = None
        self.execute_wrappers.append(self._lock_autocommit_write)

    def create_cursor(self, name: str | None = None) -> Cursor:
        return self.connection.cursor(factory=Cursor)

    def _lock(self) -> None:
        with _lookup_lock:
            lock = _lock_for(str(self.settings_dict["NAME"]))
        lock.acquire()
        self._held = lock

    def _unlock(self) -> None:
        if self._held:
            held, self._held = self._held, None
            held.release()

    def _lock_autocommit_write(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if self._held or sql.lstrip()[:6].upper() in READS:
            return execute(sql, *rest)
        self._lock()
        try:
            return execute(sql, *rest)
        finally:
            self._unlock()

    def _start_transaction_under_autocommit(self) -> None:
        self._lock()
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._unlock()
            raise

    def _commit(self) -> None:
        super()._commit()  # type: ignore[misc]
        self._unlock()  # A failed commit keeps the lock until its rollback.

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._unlock()

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._unlock()
