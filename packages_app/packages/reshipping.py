"""Sending a package a second time, which is done at most once. The new package may be sent again in turn.

A cancelled or voided package is *reshipped*. A parcel that was lost or damaged gets a *replacement*, and stays live.
"""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from labels.purchase.actions import NotPossible
from packages_app.models import Package
from packages_app.models.package import LIVE
from packages_app.packages.locking import lock_package, lock_packages


class AlreadyReshipped(NotPossible):
    def __init__(self, replacement: Package, message: str = "") -> None:
        super().__init__(message or _("Already reshipped as %(package)s.") % {"package": replacement.title})
        self.replacement = replacement


def reshipped_as(package: Package) -> Package | None:
    """The last of the packages that took its place, if any did."""
    latest = package
    while latest.status not in LIVE and (later := Package.objects.with_label().filter(replaces=latest).first()):
        latest = later
    if package.status not in LIVE and latest.status not in LIVE and (replacement := live_replacement(package)):
        return replacement
    return None if latest is package else latest


def live_replacement(package: Package) -> Package | None:
    """The package that makes up for this one, even if one between the two has since been voided."""
    ids = [package.pk]
    while later := list(Package.objects.with_label().filter(replacement_for__in=ids)):
        if live := next((each for each in later if each.is_live), None):
            return live
        ids = [each.pk for each in later]
    return None


def replaced_ids(live: Iterable[Package]) -> set[int]:
    """Of an order's live packages, those that another one makes up for."""
    return {package.replacement_for_id for package in live if package.replacement_for_id}


def lock_for_replacing(package: Package) -> None:
    """Call in the transaction that stores its replacement."""
    require_replaceable(lock_package(package))


def require_replaceable(package: Package) -> None:
    if replacement := live_replacement(package):
        raise AlreadyReshipped(replacement, _("It already has this replacement. No second label was bought."))
    if not package.can_be_replaced:
        raise NotPossible(_("Only a package that is on its way to the customer, or has arrived, can be replaced."))


def lock_for_reshipping(package: Package) -> None:
    """Call in the transaction that stores its replacement."""
    current, *first = lock_packages([package.pk, *filter(None, [package.replacement_for_id])])
    if current.status in LIVE:
        raise NotPossible(_("Void or cancel this package before you ship it again."))
    if replacement := reshipped_as(current) or (live_replacement(first[0]) if first else None):
        raise AlreadyReshipped(replacement)
