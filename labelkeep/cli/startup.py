"""Set up Django and the database for a command, and turn the errors that an admin can fix into one-line messages."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import click

from labelkeep.cli import memory

SETTINGS = "labelkeep.settings"


def load_django(settings_module: str = SETTINGS) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = settings_module
    with memory.loading_code():
        import django
        from django.db import connections

        django.setup()
    atexit.register(connections.close_all)  # SQLite then moves its log into the database file.


def open_site(settings_module: str = SETTINGS) -> None:
    """Load Django, migrate the database and check the secret key."""
    load_django(settings_module)
    _prepare_database()


def _prepare_database() -> None:
    from labelkeep.db import encrypted_fields, upgrade

    upgrade.migrate()
    encrypted_fields.check_secret_key()


def prepare_for_celery_command(**signal: Any) -> None:
    """Celery's commands get the same migration, checks and one-line errors as Labelkeep's own."""
    try:
        with one_line_errors():
            _prepare_database()
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)


def prepare_worker(**signal: Any) -> None:
    """Both `labelkeep worker` and `celery worker` call this before they start their threads."""
    from django.urls import reverse

    memory.share_between_threads()
    reverse("status:overview")  # An alert's first link would load every view, and stall the calls in flight.
    memory.collect_garbage_less()


@contextmanager
def data_folder_lock(settings_module: str) -> Iterator[None]:
    """Only one server or restore may use an embedded database at a time. PostgreSQL needs no such lock."""
    load_django(settings_module)

    from django.db import connection

    from labelkeep import data_folder

    with data_folder.exclusive() if connection.vendor == "sqlite" else nullcontext():
        yield


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Report a problem with the machine or the settings without a traceback. A bug keeps its traceback."""
    try:
        yield
    except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
        raise  # Click handles these, and ends quietly when a reader such as `head` has left.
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
            return f"{error} Set LABELKEEP_SECRET_KEY to it, or see docs/reference/configuration.md#the-secret-key."
    return ""
