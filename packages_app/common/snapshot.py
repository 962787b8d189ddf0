"""Drawing a page from one moment of the database.

A page that stops polling when its work is done needs this. Otherwise it could read some facts before the worker's
commit and the rest after it, and stay on a state that never was.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query in it sees the same commits, and none may write. It neither waits for a writer nor holds one up."""
    if connection.vendor == "sqlite":  # `atomic` would take the write lock.
        connection.ensure_connection()
        driver = connection.connection
        driver.execute("PRAGMA query_only=ON")
        driver.execute("SAVEPOINT snapshot")  # Outside a transaction, it begins one.
        try:
            yield
        finally:
            if driver.in_transaction:  # Some errors end it.
                driver.execute("RELEASE snapshot")
            driver.execute("PRAGMA query_only=OFF")
    elif connection.in_atomic_block:
        yield
    else:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
