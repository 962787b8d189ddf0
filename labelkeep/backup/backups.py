"""When backups are taken: on request, before an upgrade and each night."""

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
RETRY = timedelta(hours=1)


def own_folder() -> Path:
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def take(target: Path, kind: str = "backup") -> Path:
    """`target` is a folder, or the name of a new file."""
    if connection.vendor != "sqlite":
        raise BackupError("This site is on PostgreSQL, so back it up with pg_dump, as docs/backup.md describes.")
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
    file = take(own_folder(), "before-upgrade")
    archive.rotate(file.parent, "before-upgrade", UPGRADES_KEPT)
    return file


def nightly() -> None:
    """A night that was missed is made up for at once."""
    schedule, now = Schedule.objects.exclude(folder="").first(), timezone.now()
    if not schedule or not _is_due(schedule, now):
        return
    row = Schedule.objects.filter(pk=schedule.pk)
    if not row.filter(tried_at=schedule.tried_at).update(tried_at=now):  # Another worker has it.
        return
    folder = Path(schedule.folder)
    try:
        _clear_scratch(folder, now)
        take(folder / archive.name_for("nightly"))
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
        return now - schedule.tried_at >= RETRY
    return schedule.tried_at < latest


def _clear_scratch(folder: Path, now: datetime) -> None:
    """What a process that was killed in the middle of a backup left behind."""
    for scratch in folder.glob(f"{archive.SCRATCH}*"):
        if scratch.stat().st_mtime < (now - timedelta(days=1)).timestamp():
            shutil.rmtree(scratch, ignore_errors=True)
