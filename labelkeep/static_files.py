"""The version of the scripts and styles, which is part of their URL."""

import hashlib
from pathlib import Path


def fingerprint(folder: Path) -> str:
    """A short hash that changes when any file in the folder is added, renamed or edited."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            digest.update(path.relative_to(folder).as_posix().encode() + b"\0" + path.read_bytes())
    return digest.hexdigest()[:12]
