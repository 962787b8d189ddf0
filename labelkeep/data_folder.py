"""The folder that holds the embedded database and the secret key."""

import errno
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
from filelock import FileLock, Timeout
from platformdirs import user_data_path

if sys.platform == "darwin":
    import fcntl


def location() -> Path:
    return Path(os.environ.get("LABELKEEP_DATA_DIR") or user_data_path("labelkeep", appauthor=False)).absolute()


def prepare() -> Path:
    folder = location()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_file(path: Path) -> Path:
    """Create the file if need be, readable by its owner alone even in a folder that others may list."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def database_file(folder: Path) -> Path:
    """Raises if it is not writable. SQLite would open it read-only, and fail only at the first write."""
    path = private_file(folder / "labelkeep.sqlite3")
    for each in (folder, path):
        if not os.access(each, os.W_OK):
            raise PermissionError(errno.EACCES, "this user may not write to it", str(each))
    return path


def flush_to_disk(handle: int) -> None:
    os.fsync(handle)
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
        with suppress(OSError):  # Network shares lack this call.
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        if not private_file(path).stat().st_size:
            with path.open("w") as file:
                file.write(secrets.token_urlsafe(50))
                file.flush()
                flush_to_disk(file.fileno())
        return path.read_text().strip()


@contextmanager
def exclusive(folder: Path | None = None) -> Iterator[None]:
    """Lock the data folder against another `serve` or `restore`. The lock is released when the process ends."""
    folder = folder or prepare()
    try:
        held = FileLock(folder / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise click.ClickException(
            f"Another Labelkeep is running on the data folder {folder}; stop it first."
        ) from None
    with held:
        yield
