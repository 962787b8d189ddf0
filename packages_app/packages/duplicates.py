"""The duplicate-reference rule, for the form, the API and batches.

A reference is taken by a live package that has a label. Returns are compared only with returns, and boxes that were
registered together share their reference. The index `package_one_per_reference` decides between simultaneous requests.
A package that a restore lost still takes its reference, since its label is still paid for. One that had no
reference takes its recipient instead, for as long as the lost orders are being sent again.
"""

import uuid
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from labels.chunking import chunked
from labels.compiled_queries import compiled
from labels.shipment import Address, Shipment
from packages_app.models import MissingPackage, Package
from packages_app.models.package import LIVE, search_key

LOST_RECIPIENT_HELD_FOR = timedelta(days=7)  # From the restore. After this, the same recipient is a new order.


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
_any_lost = compiled(lambda: MissingPackage.objects.only("pk").order_by()[:1])


@compiled
def _packages_keyed(keys: list[str], *, is_return: bool) -> QuerySet[Package, tuple[Any, ...]]:
    """The caller checks the status. In SQL that could make the planner choose the far less selective status index."""
    packages = Package.objects.filter(search_reference__in=keys, is_return=is_return).exclude(reference="")
    return packages.values_list("status", *PACKAGE_COLUMNS)


def uses_of(references: Iterable[str], *, is_return: bool = False) -> Iterator[ReferenceUse]:
    """The live and the lost packages that have exactly one of these references. An empty reference matches none."""
    wanted = set(references) - {""}
    for keys in chunked(set(map(search_key, wanted))):
        for status, *columns in _packages_keyed(keys, is_return=is_return):
            use = ReferenceUse(*columns)
            if status in LIVE and use.reference in wanted:
                yield use
    for chunk in chunked(wanted) if _any_lost() else ():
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


def lost_without_reference(recipients: Iterable[Address], *, is_return: bool = False) -> dict[Address, MissingPackage]:
    """For each of these recipients, a package with no reference that a recent restore lost, if there is one."""
    rows = MissingPackage.objects.filter(
        reference="", is_return=is_return, takes_reference=True, listed_at__gt=timezone.now() - LOST_RECIPIENT_HELD_FOR
    )
    with_number_last = rows.order_by("tracking_number").values_list("pk", "recipient_fields")
    lost = {_recipient_key(fields): pk for pk, fields in with_number_last}
    ids = {recipient: pk for recipient in recipients if (pk := lost.get(_recipient_key(recipient.to_json())))}
    found = MissingPackage.objects.in_bulk(ids.values())
    return {recipient: found[pk] for recipient, pk in ids.items()}


def _recipient_key(fields: dict[str, str]) -> tuple[str, ...]:
    parts = fields.get("name") or fields.get("company"), fields.get("street1"), fields.get("postal_code")
    return tuple(search_key(part or "") for part in parts)


def refuse_duplicate(shipment: Shipment, package: Package, *, allowed: bool) -> None:
    earlier: Package | MissingPackage | None
    if allowed:
        # The duplicate that this request allows may be the very package that a restore lost.
        lost = MissingPackage.objects.filter(request_key=package.request_key, takes_reference=True)
        earlier = lost.first() if package.request_key and not package.pk else None
    elif shipment.reference:
        earlier = find_duplicate(
            shipment.reference, is_return=shipment.is_return, consignment=package.consignment, piece=shipment.piece
        )
    else:
        customer = shipment.sender if shipment.is_return else shipment.recipient
        earlier = lost_without_reference([customer], is_return=shipment.is_return).get(customer)
    if earlier:
        raise Duplicate(earlier)
