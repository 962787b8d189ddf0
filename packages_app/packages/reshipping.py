"""A cancelled or voided package is shipped again at most once. Its replacement may be replaced in turn."""

from django.utils.translation import gettext as _

from labels.purchase.actions import NotPossible
from packages_app.models import Package
from packages_app.models.package import LIVE
from packages_app.packages.locking import lock_package


class AlreadyReshipped(NotPossible):
    def __init__(self, replacement: Package) -> None:
        super().__init__(_("Already reshipped as package %(number)s.") % {"number": replacement.pk})
        self.replacement = replacement


def reshipped_as(package: Package) -> Package | None:
    """The last of the packages that took its place, if any did."""
    latest = package
    while latest.status not in LIVE and (later := Package.objects.with_label().filter(replaces=latest).first()):
        latest = later
    return None if latest is package else latest


def lock_for_reshipping(package: Package) -> None:
    """Call in the transaction that stores its replacement."""
    current = lock_package(package)
    if current.status in LIVE:
        raise NotPossible(_("Void or cancel this package before you ship it again."))
    if replacement := reshipped_as(current):
        raise AlreadyReshipped(replacement)
