"""The duplicate-reference rule, for the form, the API and batches.

A reference is taken by a live package that has a label. Returns are compared only with returns, and boxes that were
registered together share their reference. The index `package_one_per_reference` decides between simultaneous requests.
A package that a restore lost still takes its reference, since its label is still paid for.
"""

import uuid
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from labels.chunking import chunked
from labels.shipment import Shipment
from packages_app.models import MissingPackage, Package
from packages_app.models.package import LIVE, search_key


class Duplicate(Exception):
    def __init__(self, earlier: Package | MissingPackage) -> None:
        super().__init__(
            earlier.notice
            if isinstance(earlier, MissingPackage)
            else _("The reference %(reference)s is already registered as package %(number)s.")
            % {"reference": earlier.reference, "number": earlier.pk}
        )
        self.earlier = earlier


class ReferenceUse(NamedTuple):
    """The columns of a live package that the rule needs. Batches read thousands, so these are not model instances."""

    pk: int | None  # None only with `missing`.
    reference: str
    label_id: int | None
    consignment: uuid.UUID | None
    piece: int
    recipient_fields: dict[str, str]
    missing: MissingPackage | None = None  # Set in place of the package, if a restore lost it.

    @property
    def takes_reference(self) -> bool:
        """An invalid batch row has no label, and so does not block its own correction."""
        return self.label_id is not None or self.missing is not None


PACKAGE_COLUMNS = [name for name in ReferenceUse._fields if name != "missing"]


def uses_of(references: Iterable[str], *, is_return: bool = False) -> Iterator[ReferenceUse]:
    """The live and the lost packages that have exactly one of these references. An empty reference matches none."""
    wanted = set(references) - {""}
    for keys in chunked(set(map(search_key, wanted))):
        packages = Package.objects.filter(search_reference__in=keys, is_return=is_return)
        # The status is checked in Python. In SQL it could make the planner choose the far less selective status index.
        for status, *columns in packages.exclude(reference="").values_list("status", *PACKAGE_COLUMNS):
            use = ReferenceUse(*columns)
            if status in LIVE and use.reference in wanted:
                yield use
    for chunk in chunked(wanted):
        lost = MissingPackage.objects.filter(reference__in=chunk, is_return=is_return, takes_reference=True)
        for missing in lost.order_by("-tracking_number"):  # One with a number says more, so it comes first.
            yield ReferenceUse(None, missing.reference, None, None, 1, {}, missing)


def find_duplicate(
    reference: str, *, is_return: bool = False, consignment: uuid.UUID | None = None, piece: int = 1
) -> Package | MissingPackage | None:
    """The newest package that has taken the reference, apart from the other boxes of `consignment`."""
    uses = [
        use
        for use in uses_of([reference], is_return=is_return)
        if use.takes_reference and not (consignment and use.consignment == consignment and use.piece != piece)
    ]
    if ids := [use.pk for use in uses if use.pk]:
        return Package.objects.get(pk=max(ids))
    return uses[0].missing if uses else None


def refuse_duplicate(shipment: Shipment, package: Package, *, allowed: bool) -> None:
    if not allowed and (
        earlier := find_duplicate(
            shipment.reference, is_return=shipment.is_return, consignment=package.consignment, piece=shipment.piece
        )
    ):
        raise Duplicate(earlier)
