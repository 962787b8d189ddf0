"""The commands for backups. Like the others, each imports what it needs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from labelkeep.cli import startup

if TYPE_CHECKING:
    from labelkeep.backup.models import Restore

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("target", required=False, type=click.Path())
@click.option("--with-key", is_flag=True, help="Add the secret key, which opens your providers' and shops' keys.")
def backup(target: str | None, with_key: bool) -> None:
    """Write the database to one file. Safe while Labelkeep runs.

    TARGET is a new file or a folder. A TARGET that ends in a slash is made if need be.
    """
    startup.load_django()

    from labelkeep.backup import backups

    if target and target.endswith(("/", os.sep)):
        backups.make_folder(Path(target))
    click.echo(backups.create(Path(target) if target else backups.default_folder(), with_key=with_key))
    if not with_key:
        click.echo("The secret key is not in it. Keep a copy of that apart, such as in a password manager.", err=True)


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--key-file", type=EXISTING_FILE, help="A copy of the secret key, if this machine does not have it.")
@click.option("--forget-secrets", is_flag=True, help="The secret key is lost: restore all but the stored secrets.")
def restore(file: Path, key_file: Path | None, forget_secrets: bool) -> None:
    """Go back to a backup. The data that it replaces is kept, and buying is paused."""
    from labelkeep.cli.restore import restore_backup

    _report(restore_backup(file.absolute(), key_file, forget_secrets=forget_secrets))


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
