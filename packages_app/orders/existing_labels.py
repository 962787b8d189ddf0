"""Labels that an order may already have without knowing it: registered by hand, or left out by a restore."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Q

from labels.models import Status
from labels.shipment import Address
from packages_app.models import MissingPackage, Order, OrderReason, OrderStatus, Package
from packages_app.models.order import customer_key, reference_key
from packages_app.models.package import LIVE, search_key
from packages_app.orders.identity import is_same_customer
from packages_app.packages import restore_gap
from packages_app.packages.duplicates import lost_without_reference


class _Use(NamedTuple):
    pk: int
    reference: str
    status: str
    label_id: int | None
    order_id: int | None
    allow_duplicate: bool
    piece: int
    recipient_fields: dict[str, str]


def reconcile(orders: Sequence[Order]) -> list[tuple[Order, list[int]]]:
    """Hold, in memory, the orders whose reference is taken. Returns those that own packages, with the packages' ids."""
    orders = [order for order in orders if not order.allow_duplicate]
    for order in restore_gap.orders_that_may_repeat(orders):
        order.set_status(OrderStatus.ON_HOLD, OrderReason.LOST_IN_RESTORE)
    _hold_lost_recipients([order for order in orders if not order.reference])
    orders = [order for order in orders if order.reference]
    if not orders:
        return []
    uses, lost = _uses_of(orders), _lost_in_restore(orders)
    owners = []
    for order in orders:
        key = reference_key(order.reference)
        own = [use for use in uses.get(key, ()) if use.order_id is None and _is_for(order, use)]
        live = {use.piece: use.pk for use in own if use.status in LIVE}
        if live:
            order.set_status(OrderStatus.LABELLED)
            owners.append((order, list(live.values())))
        elif voided := [use.pk for use in own if use.status == Status.VOIDED]:
            order.set_status(OrderStatus.ON_HOLD, OrderReason.LABEL_VOIDED)
            owners.append((order, voided))
        elif key in lost:
            order.set_status(OrderStatus.ON_HOLD, OrderReason.LOST_IN_RESTORE, lost[key])
        elif not order.source_key and any(use.status in LIVE and not use.allow_duplicate for use in uses.get(key, ())):
            order.set_status(OrderStatus.ON_HOLD, OrderReason.REFERENCE_TAKEN)
        if own:
            uses[key] = [use._replace(order_id=0) if use in own else use for use in uses[key]]
    return owners


def _hold_lost_recipients(orders: Sequence[Order]) -> None:
    if orders and (lost := lost_without_reference(order.details.recipient for order in orders)):
        for order in orders:
            if missing := lost.get(order.details.recipient):
                order.set_status(OrderStatus.ON_HOLD, OrderReason.LOST_IN_RESTORE, missing.tracking_number)


def _is_for(order: Order, use: _Use) -> bool:
    customer = customer_key(Address(**use.recipient_fields))
    known = (order.first_customer_key, customer_key(order.details.recipient))
    return any(is_same_customer(customer, each) for each in known)


def _uses_of(orders: Sequence[Order]) -> dict[str, list[_Use]]:
    """Outbound packages with a label, oldest first, by the key of their reference."""
    numbers = {key for order in orders if (key := reference_key(order.reference)).isdigit()}
    found: dict[int, _Use] = {}
    for lookup in (
        Q(search_reference__in={search_key(order.reference) for order in orders}),
        Q(search_number__in=numbers),
    ):
        rows = Package.objects.filter(lookup, is_return=False).exclude(reference="").values_list(*_Use._fields)
        found |= {row[0]: _Use(*row) for row in rows}
    uses = defaultdict(list)
    for pk in sorted(found):
        if found[pk].label_id:
            uses[reference_key(found[pk].reference)].append(found[pk])
    return uses


def _lost_in_restore(orders: Sequence[Order]) -> dict[str, str]:
    """Tracking numbers, where known, by the key of the reference."""
    keys = {reference_key(order.reference) for order in orders}
    lost = MissingPackage.objects.filter(match_reference__in=keys, is_return=False, takes_reference=True)
    rows = lost.order_by("tracking_number").values_list("reference", "tracking_number")
    return {reference_key(reference): number for reference, number in rows}
