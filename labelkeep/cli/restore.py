"""`labelkeep restore`. The backup is checked and made safe in a folder of its own, and only then swapped in."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labelkeep import data_folder
from labelkeep.backup import archive
from labelkeep.backup.archive import DATABASE, KEY, BackupError
from labelkeep.cli import startup

if TYPE_CHECKING:
    from labelkeep.backup.models import Restore


def restore_backup(file: Path, key_file: Path | None, *, forget_secrets: bool) -> "Restore":
    """Call it before Django is loaded."""
    if os.environ.get("DATABASE_URL"):
        raise BackupError("This site is on PostgreSQL, so use pg_restore and then `labelkeep restored`.")
    folder = data_folder.prepare()
    staging = folder / "restoring"
    with data_folder.exclusive(folder):
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(mode=0o700)
        try:
            return _restore(file, key_file, folder, staging, forget_secrets=forget_secrets)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _restore(file: Path, key_file: Path | None, folder: Path, staging: Path, *, forget_secrets: bool) -> "Restore":
    taken_at = archive.unpack(file, staging)
    _stage_key(key_file, folder, staging)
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
    _check_secrets(forget=forget_secrets)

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


def _stage_key(key_file: Path | None, folder: Path, staging: Path) -> None:
    """The backup's own key, or else the one that this site would use. If there is none, the settings make a new one."""
    staged, from_environment = data_folder.private_file(staging / KEY), os.environ.get("LABELKEEP_SECRET_KEY", "")
    key = staged.read_text() or (key_file.read_text().strip() if key_file else from_environment)
    if from_environment not in ("", key):
        raise BackupError("LABELKEEP_SECRET_KEY is not this backup’s key, so nothing was changed; unset it first.")
    if not key and (folder / KEY).exists():
        key = (folder / KEY).read_text()
    staged.write_text(key)


def _check_secrets(*, forget: bool) -> None:
    from labelkeep.db import encrypted_fields
    from labels.encryption import WrongEncryptionKey

    for secret in encrypted_fields.forget_unreadable_secrets() if forget else ():
        click.echo(f"Forgot the {secret}.")
    try:
        encrypted_fields.check_secret_key()
    except WrongEncryptionKey:
        raise BackupError(
            "This backup’s secret key is not here, so nothing was changed. Give your copy with --key-file, "
            "or use --forget-secrets and enter your providers’ and shops’ keys again."
        ) from None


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
