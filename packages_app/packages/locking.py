"""The locks that packages are changed under. `docs/explanation/architecture.md` gives their order.

Call these inside a transaction. SQLite has one writer at a time, so there the transaction is the lock.
"""

from collections.abc import Sequence

from django.db import connection, transaction
from django.db.models import Q

from labels.models import Label
from packages_app.models import Package

REFERENCES_LOCK = 0x4C4B5246  # The number of a PostgreSQL advisory lock.


def lock_packages(ids: Sequence[int]) -> list[Package]:
    """Lock the packages and their current labels. Returns them as they are now, in the order given."""
    packages = Package.objects.filter(pk__in=ids).order_by("pk")
    while True:
        label_ids = dict(packages.values_list("pk", "label"))
        wanted = [pk for pk in label_ids.values() if pk]
        with transaction.atomic():
            list(Label.objects.filter(pk__in=wanted).order_by("pk").select_for_update(no_key=True).values_list("pk"))
            unchanged = packages.filter(Q(label__in=wanted) | Q(label=None)).select_for_update(no_key=True)
            found = {each.pk: each for each in unchanged}
            if len(found) == len(label_ids):
                return [found[pk] for pk in ids if pk in found]
            # An edit replaced a label meanwhile. Rolling back frees the locks, so that they are taken in order again.
            transaction.set_rollback(True)


def hold_packages(ids: Sequence[int]) -> None:
    """`lock_packages`, for a caller that does not need to read them."""
    if connection.features.has_select_for_update:
        lock_packages(ids)


def lock_package(package: Package) -> Package:
    [current] = lock_packages([package.pk])
    return current


def lock_references(*, exclusive: bool = False) -> None:
    """Take this before checking references for duplicates and storing them.

    Requests for one reference share the lock, and the unique index decides between them. Whatever stores many
    references takes it alone, since it could lose to a new request on every try.
    """
    if connection.vendor == "postgresql":
        function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s)", [REFERENCES_LOCK])
