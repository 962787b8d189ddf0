"""How an order now differs from a package that was bought for it, and the decision to ship the package anyway."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from labels.items import Item
from labels.purchase.actions import NotPossible
from labels.shipment import Address
from packages_app.imports import SourceState
from packages_app.models import Order, OrderReason, Package, ShipDecision
from packages_app.orders.following.same_items import items_differ, quantities
from packages_app.orders.identity import destination_key, is_same_destination
from packages_app.orders.resolving.catalog import given_weight
from packages_app.orders.statuses import ENDED_STATES, source_state
from packages_app.packages.locking import lock_package
from packages_app.signals import warnings_ended

# Exports round a weight differently, as when one gives pounds and the next kilograms.
WEIGHT_TOLERANCE, WEIGHT_TOLERANCE_G = 0.02, 15


@dataclass(frozen=True, slots=True)
class Difference:
    new_address: Address | None  # None where it is still the package's.
    new_items: list[Item] | None
    new_weight_g: int | None
    boxes_added: int
    stops: list[tuple[Order, OrderReason]]  # The orders in the box that their source does not want shipped.
    can_rebuy: bool  # The order says plainly what to ship instead.

    @property
    def digest(self) -> str:
        facts = (
            self.new_address and destination_key(self.new_address),
            self.new_items and sorted(quantities(self.new_items).items()),
            self.new_weight_g,
            self.boxes_added,
            [(order.pk, reason.value) for order, reason in self.stops],
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def difference_of(package: Package) -> Difference:
    """The package must have an order."""
    order = Order.objects.get(packages=package)
    members = [order, *order.combined.order_by("pk")]
    addresses = [each.details.recipient for each in members]
    addresses += [each.source_details.recipient for each in members if _has_address_conflict(each)]
    new_address = next((each for each in addresses if not is_same_destination(each, package.recipient)), None)
    items = [item for each in members if source_state(each) not in ENDED_STATES for item in each.details.items]
    new_items = items if items_differ(items, package.items) else None
    stops = [
        (each, OrderReason(state.value)) for each in members if (state := source_state(each)) != SourceState.TO_SHIP
    ]
    is_plain = source_state(order) == SourceState.TO_SHIP and not (order.conflicts or order.erased_at)
    is_plain &= not package.replacement_for_id  # The first parcel still holds the order.
    added, weight_g = boxes_added(order, package), new_weight(members, package)
    is_own_change = bool(new_items or weight_g or added) or not is_same_destination(
        order.details.recipient, package.recipient
    )
    return Difference(new_address, new_items, weight_g, added, stops, can_rebuy=is_plain and is_own_change)


def boxes_added(order: Order, package: Package) -> int:
    """How many more boxes the order has now than were bought."""
    return max(0, 1 + len(order.details.extra_boxes) - package.pieces)


def new_weight(members: Sequence[Order], package: Package) -> int | None:
    """The weight that the source now gives this box, if it is another. What a person typed or weighed outranks it.

    `members` are the package's order, and then the others in its box.
    """
    order = members[0]
    if ("weight_g" if package.piece == 1 else "extra_boxes") in order.edits:
        return None
    if package.piece == 1:
        # The order's column stays as it was when it got its label, which may have been registered by hand.
        given, known = _weight_from_source(members), [package.weight_g, order.weight_g]
    else:
        boxes = order.details.extra_boxes[package.piece - 2 :]
        given, known = boxes[0].weight_g if boxes else None, [package.weight_g]
    is_known = (
        math.isclose(given or 0, each, rel_tol=WEIGHT_TOLERANCE, abs_tol=WEIGHT_TOLERANCE_G) for each in known if each
    )
    return None if any(is_known) else given


def _weight_from_source(members: Sequence[Order]) -> int | None:
    """With the box as it was when the label was bought, so that only the source can make a difference."""
    details = [each.details for each in members]
    weights = [given_weight(each) or 0 for each in details]
    if not all(weights):
        return None
    return sum(weights) + (0 if any(each.weight_g for each in details) else members[0].box_weight_g or 0)


def _has_address_conflict(order: Order) -> bool:
    return any(path.startswith("recipient.") for path in order.conflicts)


def is_accepted(package: Package) -> bool:
    """Whether a person has already said to ship it, knowing what the order says now."""
    digests = set(package.ship_decisions.values_list("digest", flat=True))
    return bool(digests) and difference_of(package).digest in digests


def require_as_shown(package: Package, seen: str | None) -> str:
    """`seen` is the digest of the difference that the person was shown. Returns the current one."""
    digest = difference_of(package).digest
    if seen not in (None, digest):
        raise NotPossible(_("The order has changed again. Look at it once more before you decide."))
    return digest


@transaction.atomic
def ship_anyway(package: Package, actor: str, seen: str | None = None) -> None:
    """A package that has no warning is left as it is, so a repeat does nothing."""
    current = lock_package(package)
    if current.warning:
        digest = require_as_shown(current, seen)
        ShipDecision.objects.create(package=current, warning=current.warning, digest=digest, actor=actor)
        Package.objects.filter(pk=current.pk).update(warning="")
        warnings_ended.send(Package, package_ids=[current.pk])
