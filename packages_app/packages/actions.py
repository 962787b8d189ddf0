"""What can be done to a package, with or without a request.

An edit replaces a package's label, so each action locks the package and only then looks at its label. None calls a
provider or waits for one, so each may be part of a larger transaction. `NotPossible` means that nothing changed.
"""

import contextlib
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.chunking import chunked_for_writing
from labels.models import Label, Status
from labels.purchase import actions as label_actions
from labels.purchase import corrections
from labels.purchase.actions import NotPossible
from packages_app.models import Package
from packages_app.packages.locking import lock_package, lock_packages
from packages_app.signals import packages_stored, rows_cancelled


@contextlib.contextmanager
def current_label(package: Package) -> Iterator[Label]:
    """The label that the package has now, which stays its label until the block ends."""
    with transaction.atomic():
        if (label := lock_package(package).label) is None:
            raise NotPossible(_("This row has no label. Fix it or cancel it."))
        yield label


@transaction.atomic
def cancel(package: Package, actor: str) -> None:
    """Cancel the package. While a purchase is in doubt this is a request, and a label that was bought is voided."""
    current = lock_package(package)
    if current.status == Status.READY:
        raise NotPossible(_("Its label is ready. Void it instead."))
    cancel_or_void(current, actor)


def void(package: Package, actor: str) -> None:
    with current_label(package) as label:
        if not label.is_bought:
            raise NotPossible(_("No label is known to be bought. Cancel the package instead."))
        label_actions.cancel(label, actor)


@transaction.atomic
def cancel_or_void(package: Package, actor: str) -> None:
    """End the package, however far its purchase has come."""
    if label := lock_package(package).label:
        label_actions.cancel(label, actor)
    else:
        Package.objects.filter(pk=package.pk).update(status=Status.CANCELLED)
        rows_cancelled.send(Package, package_ids=[package.pk])


def correct_purchase(package: Package, tracking_number: str, file: bytes | None, actor: str) -> bool:
    """Correct the number or file that a person gave. Returns whether anything changed.

    The package is then to be printed, exported and announced again, since each of those had the mistake.
    """
    if file:
        label_actions.require_printable(file)  # This can be slow, so it comes before the lock.
    with current_label(package) as label:
        if not corrections.correct(label, tracking_number, file, actor):
            return False
        row = Package.objects.filter(pk=package.pk)
        row.filter(loaded_at=None).update(printed_at=None)
        package.printouts.unanswered().delete()
        row.update(exported_as="")
        packages_stored.send(Package, packages=list(row), labels=[label])
    return True


def cancel_unfinished(packages: QuerySet[Package], actor: str) -> int:
    """Cancel many packages in short transactions, leaving the ready ones. Returns how many were, or will be."""
    count = 0
    without_label = packages.filter(label=None, status=Status.NEEDS_ATTENTION)
    for ids in chunked_for_writing(list(without_label.values_list("pk", flat=True))):
        with transaction.atomic():
            lock_packages(ids)
            count += without_label.filter(pk__in=ids).update(status=Status.CANCELLED)
            rows_cancelled.send(Package, package_ids=ids)
    # The labels come second, so that a row that was given one meanwhile is among them.
    return count + label_actions.cancel_unfinished(Label.objects.filter(pk__in=packages.values("label")), actor)
