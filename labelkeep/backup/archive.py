"""The backup file: a zip of the database, the secret key and a manifest. Nothing here needs Django."""

import hashlib
import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import click

from labelkeep.data_folder import flush_to_disk, private_file

FORMAT = 1
DATABASE, KEY, MANIFEST = "labelkeep.sqlite3", "secret_key", "manifest.json"
TEMP_PREFIX = ".labelkeep-partial-"
NEWER_VERSION_ERROR = "This backup was made by a newer Labelkeep, so nothing was changed; upgrade first."


class BackupError(click.ClickException):
    """An error that is shown to the admin as one line."""


def read_only(database: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True, timeout=30))


def name_for(kind: str) -> str:
    return f"labelkeep-{kind}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.zip"


def write(database: Path, key: str, target: Path) -> None:
    """Does not block writers. `target` appears only once it is complete and has been verified."""
    taken_at = datetime.now(UTC)
    try:
        with tempfile.TemporaryDirectory(prefix=TEMP_PREFIX, dir=target.parent) as scratch:
            snapshot, packed = private_file(Path(scratch, DATABASE)), private_file(Path(scratch, "backup.zip"))
            with read_only(database) as source:
                source.execute("VACUUM INTO ?", [str(snapshot)])  # Unlike a copy, it leaves deleted rows behind.
            _check(snapshot)
            with snapshot.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            manifest = {"format": FORMAT, "version": version("labelkeep"), "taken_at": taken_at.isoformat()}
            with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(MANIFEST, json.dumps(manifest))
                archive.writestr(KEY, key)
                archive.write(snapshot, DATABASE)
            sync(packed)
            with zipfile.ZipFile(packed) as archive, archive.open(DATABASE) as stored:
                if hashlib.file_digest(stored, "sha256").hexdigest() != digest or archive.read(KEY).decode() != key:  # type: ignore[call-overload]
                    raise zipfile.BadZipFile("it did not read back as it was written")
            packed.replace(target)
        sync(target.parent)
    except (OSError, sqlite3.Error, zipfile.BadZipFile, zlib.error) as error:
        why = getattr(error, "strerror", None) or error
        raise BackupError(f"No backup was written to {target.parent}: {why}.") from None


def unpack(file: Path, folder: Path) -> datetime:
    """Returns when the backup was taken."""
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise BackupError(NEWER_VERSION_ERROR)
            for name in (KEY, DATABASE):
                with archive.open(name) as source, private_file(folder / name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
        _check(folder / DATABASE)
        return datetime.fromisoformat(manifest["taken_at"])
    except (zipfile.BadZipFile, zlib.error, sqlite3.Error, EOFError, KeyError, TypeError, ValueError, RuntimeError):
        raise BackupError(f"{file} is damaged or is not a Labelkeep backup, so nothing was changed.") from None


def _check(database: Path) -> None:
    with read_only(database) as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the database is damaged")
        connection.execute("SELECT 1 FROM django_migrations")


def rotate(folder: Path, kind: str, keep: int) -> None:
    for old in sorted(folder.glob(f"labelkeep-{kind}-*Z.zip"))[:-keep]:
        old.unlink()


def sync(path: Path) -> None:
    if path.is_dir() and os.name == "nt":  # Windows cannot open a folder.
        return
    handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        flush_to_disk(handle)
    finally:
        os.close(handle)
