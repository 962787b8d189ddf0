"""Finding the stored order that an incoming one repeats.

An order with a source key is known by that key. One with a reference is known by the reference together with its
customer. One with neither is known by its customer alone, for two days. A likely match that is not certain makes a
new order that is held, so that nothing is bought twice and nothing is dropped.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db.models import Q
from django.utils import timezone

from labels.models import Status
from packages_app.models import Order, OrderReason, OrderStatus, Package
from packages_app.models.order import UNREFERENCED, customer_key, reference_key
from packages_app.models.order_details import OrderDetails
from packages_app.orders.following.same_items import items_differ
from packages_app.orders.identity import MOST_PARTS, CustomerKey, erased_customer_key, is_same_customer, parts_in_common
from packages_app.orders.intake.incoming import IncomingOrder

DUPLICATE_WINDOW = timedelta(days=2)  # After this, the same customer with no reference has placed a new order.


@dataclass(slots=True)
class Match:
    incoming: IncomingOrder
    reference: str
    customer: CustomerKey
    rereads: int | None  # The id of the order that an earlier reading of this very row made.
    order: Order | None = None
    repeats_row: int | None = None  # An earlier row of the same import that is this very order.
    is_correction: bool = False  # It mends the customer of an order that could not be shipped.
    doubt: OrderReason | None = None  # Why a new order must be held.
    doubt_note: str = ""

    @property
    def is_undecided(self) -> bool:
        return not (self.order or self.repeats_row or self.doubt or self.incoming.allow_duplicate)


def _contents(details: OrderDetails) -> Hashable:
    items = tuple((item.sku or item.description, item.quantity) for item in details.items)
    return details.weight_g, details.contents_weight_g, items


class Matcher:
    """Matches one import, a chunk at a time. A stored order accounts for at most one of its rows."""

    def __init__(self, everything: Iterable[IncomingOrder], rereads: Mapping[int, int]) -> None:
        self._everything, self._rereads = everything, rereads
        self.accounted_for = {rereads[each.row] for each in everything if each.row in rereads} if rereads else set()
        self._references: set[str] = set()
        self._first_rows: dict[str, int] = {}  # By reference and customer, joined to save memory.

    @cached_property
    def _unreferenced(self) -> dict[CustomerKey, set[Hashable]]:
        """The contents of all rows without a reference, by customer.

        A stored order that a later chunk matches better must not be given away to a looser match in this one.
        """
        found = defaultdict(set)
        for each in self._everything:
            if not reference_key(each.details.reference):
                found[customer_key(each.details.recipient)].add(_contents(each.details))
        return found

    def match(self, chunk: Sequence[IncomingOrder], *, lock: bool) -> list[Match]:
        matches = [
            Match(
                each,
                reference_key(each.details.reference),
                customer_key(each.details.recipient),
                self._rereads.get(each.row),
            )
            for each in chunk
        ]
        stored = _candidates(matches, self.accounted_for, lock)
        by_key = {order.source_key: order for order in stored if order.source_key}
        by_id = {order.pk: order for order in stored}
        by_reference = _grouped(stored, lambda order: order.match_reference)
        for match in matches:
            if known := by_key.get(match.incoming.source_key):
                self._take(match, known)
            elif misread := by_id.get(match.rereads or 0):
                match.is_correction = True
                self._take(match, misread)
            elif match.incoming.may_repeat:
                match.doubt, match.doubt_note = OrderReason.POSSIBLE_DUPLICATE, str(match.incoming.may_repeat)
            elif match.reference and match.is_undecided:
                self._match_by_reference(match, by_reference[match.reference])
        since = timezone.now() - DUPLICATE_WINDOW
        recent = [order for order in stored if order.created_at > since and not order.erased_at]
        if recent and (undecided := [match for match in matches if match.is_undecided]):
            self._match_by_customer(undecided, recent)
        if erased := [order for order in stored if order.created_at > since and order.erased_at and order.match_street]:
            self._match_erased([match for match in matches if match.is_undecided and not match.reference], erased)
        return matches

    def _match_erased(self, matches: list[Match], erased: list[Order]) -> None:
        """Otherwise the file would bring the address back, and buy it again."""
        by_digest = _grouped(erased, lambda order: order.match_street)
        for match in matches:
            if found := self._first_free(by_digest[erased_customer_key(match.customer)]):
                self._take(match, found)

    def _take(self, match: Match, order: Order) -> None:
        match.order = order
        self.accounted_for.add(order.pk)

    def _doubt(self, match: Match, order: Order) -> None:
        match.doubt, match.doubt_note = OrderReason.POSSIBLE_DUPLICATE, str(order.pk)
        self.accounted_for.add(order.pk)

    def _match_by_reference(self, match: Match, stored: list[Order]) -> None:
        has_key = bool(match.incoming.source_key)
        is_repeated = not has_key and match.reference in self._references
        if not has_key:
            identity = "\n".join((match.reference, *match.customer))
            match.repeats_row = self._first_rows.get(identity)
            if match.repeats_row:
                return
            self._references.add(match.reference)
            self._first_rows[identity] = match.incoming.row
        free = [order for order in stored if order.pk not in self.accounted_for and not (has_key and order.source_key)]
        if found := _same_customer_among(free, match):
            self._take(match, found)
        elif not has_key and (is_repeated or any(order.status != OrderStatus.CANCELLED for order in stored)):
            match.doubt = OrderReason.REFERENCE_TAKEN

    def _match_by_customer(self, matches: list[Match], recent: list[Order]) -> None:
        """The likeliest pairs go first, so that of two rows to one customer the new one is bought."""
        unreferenced = [order for order in recent if not order.match_reference]
        rows = [match for match in matches if not match.reference]
        by_customer = _grouped(unreferenced, lambda order: order.first_customer_key)
        for match in rows:
            contents = _contents(match.incoming.details)
            same = (order for order in by_customer[match.customer] if _contents(order.source_details) == contents)
            if found := self._first_free(same):
                self._take(match, found)
        for match in rows:
            unclaimed = (
                order
                for order in by_customer[match.customer]
                if _contents(order.source_details) not in self._unreferenced[match.customer]
            )
            if match.is_undecided and (found := self._first_free(unclaimed)):
                if _may_be_another_order(match.incoming, found):
                    self._doubt(match, found)
                else:
                    self._take(match, found)

        unclaimed_orders = [
            order for order in recent if order.match_reference or order.first_customer_key not in self._unreferenced
        ]
        by_name = _grouped(unclaimed_orders, lambda order: order.match_name)
        unusable = _unusable([order for order in unclaimed_orders if not order.match_reference])
        for match in matches:
            similar = (
                order
                for order in (*by_name[match.customer[0]], *by_name[""])
                if not (match.reference and order.match_reference)
                and parts_in_common(order.first_customer_key, match.customer) >= MOST_PARTS
            )
            if match.is_undecided and (found := self._first_free(similar)):
                if found.pk in unusable:
                    match.is_correction = True
                    self._take(match, found)
                elif found.status != OrderStatus.CANCELLED:
                    self._doubt(match, found)

    def _first_free(self, orders: Iterable[Order]) -> Order | None:
        return next((order for order in orders if order.pk not in self.accounted_for), None)


def _candidates(matches: Sequence[Match], accounted_for: set[int], lock: bool) -> list[Order]:
    """One query for each index, since a planner may answer their union with a scan."""
    same_reference = Q(match_reference__in={match.reference for match in matches} - {""})
    same_key = Q(source_key__in={match.incoming.source_key for match in matches} - {""}, source_key__gt="")
    same_name = Q(
        match_name__in={match.customer[0] for match in matches} | {""},
        created_at__gt=timezone.now() - DUPLICATE_WINDOW,
    )
    if all(match.reference for match in matches):
        same_name &= UNREFERENCED

    def ids_of(condition: Q) -> set[int]:
        return set(Order.objects.filter(condition).values_list("pk", flat=True))

    ids = ids_of(same_reference) | ids_of(same_key) | (ids_of(same_name) - accounted_for)
    ids.update(match.rereads for match in matches if match.rereads)
    orders = Order.objects.select_for_update(no_key=True) if lock else Order.objects.all()
    return list(orders.order_by("pk").in_bulk(sorted(ids)).values())


def _same_customer_among(orders: list[Order], match: Match) -> Order | None:
    def keys(order: Order) -> tuple[CustomerKey, CustomerKey]:
        return order.first_customer_key, customer_key(order.source_details.recipient)

    def may_change(order: Order) -> bool:
        return match.incoming.may_readdress or not order.has_packages or bool(order.follow_up_at or _unusable([order]))

    exact = (order for order in orders if match.customer in keys(order))
    likely = (
        order
        for order in orders
        if any(is_same_customer(match.customer, key) for key in keys(order)) and may_change(order)
    )
    erased = (order for order in orders if order.erased_at and not match.incoming.source_key)
    only = orders[0] if len(orders) == 1 and match.incoming.is_anonymous else None
    return next(exact, None) or next(likely, None) or next(erased, None) or only


def _may_be_another_order(incoming: IncomingOrder, order: Order) -> bool:
    """Without a reference, other contents for the same customer may be a correction or a second order."""
    new, old = incoming.with_quantities_from(order.source_details), order.source_details
    if items_differ(new.items, old.items):
        return not _unusable([order])
    is_reweighed = bool(new.weight_g and old.weight_g) and new.weight_g not in (old.weight_g, order.details.weight_g)
    return is_reweighed and "weight_g" not in order.problem_fields.split() and not _unusable([order])


def _unusable(orders: list[Order]) -> set[int]:
    """The ids of those whose address was found invalid or was refused."""
    stuck = Package.objects.filter(order__in=[order for order in orders if order.has_packages])
    refused = {pk for pk, status in stuck.values_list("order", "status") if status == Status.NEEDS_ATTENTION}
    return refused | {order.pk for order in orders if not order.has_packages and "recipient." in order.problem_fields}


def _grouped(orders: Iterable[Order], key: Callable[[Order], Hashable]) -> dict[Hashable, list[Order]]:
    groups = defaultdict(list)
    for order in orders:
        groups[key(order)].append(order)
    return groups
