"""`labelkeep restore`. The backup is checked and made safe in a folder of its own, and only then swapped in."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from labelkeep import data_folder
from labelkeep.backup import archive
from labelkeep.backup.archive import DATABASE, KEY, BackupError
from labelkeep.cli import startup

if TYPE_CHECKING:
    from labelkeep.backup.models import Restore


def restore_backup(file: Path) -> "Restore":
    """Call it before Django is loaded."""
    if os.environ.get("DATABASE_URL"):
        raise BackupError("This site is on PostgreSQL, so use pg_restore and then `labelkeep restored`.")
    folder = data_folder.prepare()
    staging = folder / "restoring"
    with data_folder.exclusive(folder):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(mode=0o700)
        try:
            return _restore(file, folder, staging)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _restore(file: Path, folder: Path, staging: Path) -> "Restore":
    taken_at = archive.unpack(file, staging)
    key = (staging / KEY).read_text()
    if (os.environ.get("LABELKEEP_SECRET_KEY") or key) != key:
        raise BackupError("LABELKEEP_SECRET_KEY is not this backup’s key, so nothing was changed; unset it first.")
    os.environ["LABELKEEP_DATA_DIR"] = str(staging)
    startup.load_django()

    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.loader import MigrationLoader

    from labelkeep.backup import comparison, post_restore

    loader = MigrationLoader(connection)
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise BackupError(archive.NEWER_VERSION_ERROR)
    _checkpoint_wal(folder / DATABASE)
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)

    old = comparison.compare(folder / DATABASE, staging / DATABASE)
    replaced_folder = (
        folder / f"replaced-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}" if (folder / DATABASE).exists() else None
    )
    record = post_restore.prepare(taken_at, [folder, file.parent], old, replaced_folder)
    connection.close()
    _checkpoint_wal(staging / DATABASE)

    if replaced_folder:
        replaced_folder.mkdir(mode=0o700)
        for path in (folder / f"{DATABASE}{suffix}" for suffix in ("", "-wal", "-shm")):
            if path.exists():
                path.replace(replaced_folder / path.name)
        if (folder / KEY).exists():
            (folder / KEY).replace(replaced_folder / KEY)
        archive.sync(replaced_folder)
    for suffix in ("-wal", "-shm"):  # Without its database, a log would be applied to the restored one.
        (folder / f"{DATABASE}{suffix}").unlink(missing_ok=True)
    for name in (KEY, DATABASE):
        archive.sync(staging / name)
        (staging / name).replace(folder / name)
    archive.sync(folder)
    return record


def _checkpoint_wal(database: Path) -> None:
    """Merge the write-ahead log into the database file. SQLite allows it only when no other process has it open."""
    if not database.exists():
        return
    try:
        with closing(sqlite3.connect(database, timeout=1)) as connection:
            connection.execute("PRAGMA journal_mode=DELETE")
    except sqlite3.Error as error:  # A damaged database is the usual reason for a restore.
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise BackupError("Another process has the database open, so nothing was changed; stop it.") from None
