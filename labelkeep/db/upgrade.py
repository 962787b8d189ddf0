"""Migrate the database, one process at a time. An embedded database is backed up first."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from labelkeep.backup import backups

MIGRATION_LOCK = 0x4C4B4D47  # Any number will do, as long as every process uses the same.


def migrate() -> None:
    with _migration_lock():
        executor = MigrationExecutor(connection)
        if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
            raise click.ClickException(
                "A newer Labelkeep has used this database; install that version, or restore a backup from before it."
            )
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if executor.loader.applied_migrations and connection.vendor == "sqlite":
                click.echo(f"Backed up before upgrading: {backups.before_upgrade()}", err=True)
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "postgresql":
        import psycopg

        # A direct connection, because the pool reports a wrong password as a timeout.
        with psycopg.connect(**connection.get_connection_params(), autocommit=True) as holder:
            holder.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            yield
    else:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
