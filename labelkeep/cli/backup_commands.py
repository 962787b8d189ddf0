"""The commands for backups. Like the others, each imports what it needs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labelkeep.cli import startup

if TYPE_CHECKING:
    from labelkeep.backup.models import Restore


@click.command()
@click.argument("target", required=False, type=click.Path())
def backup(target: str | None) -> None:
    """Write the database and the secret key to one file. Safe while Labelkeep runs.

    TARGET is a new file or a folder. A TARGET that ends in a slash is made if need be.
    """
    startup.load_django()

    from labelkeep.backup import backups

    if target and target.endswith(("/", os.sep)):
        backups.make_folder(Path(target))
    click.echo(backups.create(Path(target) if target else backups.default_folder()))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Go back to a backup. The data that it replaces is kept, and buying is paused."""
    from labelkeep.cli.restore import restore_backup

    _report(restore_backup(file.absolute()))


@click.command()
def restored() -> None:
    """Pause buying after a restore by other means. After pg_restore or a snapshot, run it before anything else."""
    startup.load_django()

    from django.conf import settings

    from labelkeep.backup import post_restore

    with startup.data_folder_lock(startup.SETTINGS):
        startup.open_site()
        _report(post_restore.prepare(post_restore.last_known_change(), [settings.DATA_DIR]))


def _report(record: "Restore") -> None:
    from django.urls import reverse
    from django.utils.timezone import localtime

    click.echo(f"Restored. Whatever happened after {localtime(record.missing_since):%Y-%m-%d %H:%M:%S %Z} is missing.")
    if record.replaced_folder:
        click.echo(f"The data that was replaced is in {record.replaced_folder}")
    page = reverse("admin:backup_restore_changelist")
    click.echo(f"Buying is paused. Start Labelkeep, and have an admin read and confirm {page}")
