"""Get a command from a bare process to a migrated database, or say in one sentence why not."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import click

SETTINGS = "labelkeep.settings"
MIGRATION_LOCK = 0x4C4B4D47  # Any number will do, as long as every process uses the same.


def load_django(settings_module: str = SETTINGS) -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    django.setup()


def open_site(settings_module: str = SETTINGS) -> None:
    load_django(settings_module)

    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with _migration_lock():
        executor = MigrationExecutor(connection)
        if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
            raise click.ClickException(
                "A newer Labelkeep has used this database; install that version, or restore a backup from before it."
            )
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if executor.loader.applied_migrations and connection.vendor == "sqlite":
                from labelkeep.backup import backups

                click.echo(f"Backed up before upgrading: {backups.before_upgrade()}", err=True)
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    _check_secret_key()


@contextmanager
def sole_server(settings_module: str) -> Iterator[None]:
    """Any number of servers may share PostgreSQL, but an embedded database has one."""
    load_django(settings_module)

    from django.db import connection

    from labelkeep import data_folder

    with data_folder.exclusive() if connection.vendor == "sqlite" else nullcontext():
        yield


def _check_secret_key() -> None:
    """Under the wrong key a site would start, pass its health check, and then fail at every package."""
    for rows, field in _encrypted_columns():
        list(rows.values_list(field))


def forget_unreadable_secrets() -> list[str]:
    """Returns what was forgotten, in words."""
    from labels.encryption import WrongEncryptionKey

    forgotten = []
    for rows, field in _encrypted_columns():
        for pk in rows.values_list("pk", flat=True):
            try:
                rows.values_list(field).get(pk=pk)
            except WrongEncryptionKey:
                rows.filter(pk=pk).update(**{field: ""})
                forgotten.append(f"{field} of {rows.model._meta.verbose_name} {pk}")
    return forgotten


def _encrypted_columns() -> Iterator[tuple[Any, str]]:
    from django.apps import apps

    from labels.encryption import EncryptedTextField

    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, EncryptedTextField):
                yield model._base_manager.all(), field.name


@contextmanager
def _migration_lock() -> Iterator[None]:
    from django.conf import settings
    from django.db import connection
    from filelock import FileLock

    if connection.vendor == "postgresql":
        import psycopg

        # Not from the pool, which would answer a wrong password with a timeout.
        with psycopg.connect(**connection.get_connection_params(), autocommit=True) as holder:
            holder.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            yield
    else:
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield


@contextmanager
def errors_as_sentences() -> Iterator[None]:
    """Faults of the machine or the settings need no traceback. Bugs keep theirs."""
    try:
        yield
    except (click.ClickException, click.Abort, click.exceptions.Exit):
        raise
    except Exception as error:
        if sentence := _explain(error):
            raise click.ClickException(sentence) from None
        raise


def _explain(error: Exception) -> str:
    import psycopg
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import DatabaseError

    from labels.encryption import WrongEncryptionKey

    match error:
        case OSError(filename=str(path)):
            return f"Cannot use {path}: {error.strerror}."
        case OSError():
            return f"Cannot go on: {error.strerror or error}."
        case DatabaseError() | psycopg.OperationalError():
            return f"Cannot use the database: {str(error).splitlines()[0]}."
        case ValidationError():
            return " ".join(error.messages)
        case ImproperlyConfigured():
            return str(error)
        case WrongEncryptionKey():
            return f"{error} Set LABELKEEP_SECRET_KEY to it, or see “The secret key” in docs/configuration.md."
    return ""
