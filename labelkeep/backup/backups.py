"""Create backups: on request, before an upgrade and each night."""

import logging
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from labelkeep.backup import archive
from labelkeep.backup.archive import BackupError
from labelkeep.backup.models import Schedule

logger = logging.getLogger(__name__)

UPGRADES_KEPT = 3
RETRY_AFTER = timedelta(hours=1)


def default_folder() -> Path:
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BackupError(f"The folder {folder} cannot be made: {error.strerror}.") from None


def create(target: Path, kind: str = "backup") -> Path:
    """`target` is a folder, or the name of a new file."""
    if connection.vendor != "sqlite":
        raise BackupError("This site is on PostgreSQL, so back it up with pg_dump; see docs/how-to/back-up.md.")
    database = Path(connection.settings_dict["NAME"])
    if not database.stat().st_size:
        raise BackupError(f"There is nothing to back up in {database.parent}; check LABELKEEP_DATA_DIR.")
    if target.is_dir():
        target /= archive.name_for(kind)
    elif target.exists():
        raise BackupError(f"{target} exists already, and was left as it is.")
    archive.write(database, settings.SECRET_KEY, target)
    return target


def before_upgrade() -> Path:
    file = create(default_folder(), "before-upgrade")
    archive.rotate(file.parent, "before-upgrade", UPGRADES_KEPT)
    return file


def run_nightly_if_due() -> None:
    """A backup that was missed, say because the site was off, is taken now."""
    schedule, now = Schedule.objects.exclude(folder="").first(), timezone.now()
    if not schedule or not _is_due(schedule, now):
        return
    row = Schedule.objects.filter(pk=schedule.pk)
    if not row.filter(tried_at=schedule.tried_at).update(tried_at=now):  # Another worker has it.
        return
    folder = Path(schedule.folder)
    try:
        _delete_partial_backups(folder, now)
        create(folder / archive.name_for("nightly"))
        archive.rotate(folder, "nightly", schedule.keep)
    except (BackupError, OSError) as error:
        logger.warning("The nightly backup failed: %s", error)
        row.update(last_error=str(error), failing_since=schedule.failing_since or now)
    else:
        row.update(last_error="", failing_since=None, succeeded_at=now)


def _is_due(schedule: Schedule, now: datetime) -> bool:
    local = timezone.localtime(now, timezone.get_default_timezone())
    today = datetime.combine(local.date(), schedule.at, local.tzinfo)
    latest = today if today <= local else today - timedelta(days=1)
    if schedule.tried_at is None:
        return True
    if schedule.succeeded_at != schedule.tried_at:
        return now - schedule.tried_at >= RETRY_AFTER
    return schedule.tried_at < latest


def _delete_partial_backups(folder: Path, now: datetime) -> None:
    """Delete the temporary folders left by a process that was killed during a backup."""
    for scratch in folder.glob(f"{archive.TEMP_PREFIX}*"):
        if scratch.stat().st_mtime < (now - timedelta(days=1)).timestamp():
            shutil.rmtree(scratch, ignore_errors=True)
