"""The only writer of an order's derived columns. Use it in a transaction, on locked orders."""

from collections.abc import Sequence
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery

from labels import clock
from labels.bulk_insert import insert_all
from labels.jobs.wake_up import wake_worker
from labels.options import NO_OPTIONS
from packages_app.imports import SourceState
from packages_app.models import Order, OrderStatus, Package
from packages_app.models.order import IN_QUEUE, MAX_REFERENCE_LENGTH, search_words
from packages_app.orders import existing_labels
from packages_app.orders.identity import is_same_destination
from packages_app.orders.resolving.checking import CheckedOrder, combined_with, validate
from packages_app.orders.resolving.resolver import Resolver
from packages_app.orders.statuses import source_state, update_status
from packages_app.signals import packages_adopted
from packages_app.validation import MAX_LENGTHS, MAX_WEIGHT_G

COLUMNS = [field.attname for field in Order._meta.concrete_fields if not field.primary_key]
_all_columns = attrgetter(*COLUMNS)
_what_is_bought = attrgetter("weight_g", "service", "box_id", "provider_id", "sender_id", "options", "edits")


def locked(orders: QuerySet[Order]) -> list[Order]:
    return list(orders.select_for_update(no_key=True, of=("self",)).order_by("pk"))


def refresh_later(orders: QuerySet[Order] | None = None) -> None:
    """Call after a rule, product, box, sender or provider has changed. The worker brings the queue up to date."""
    (Order.objects.all() if orders is None else orders).filter(status__in=IN_QUEUE).update(follow_up_at=clock.now())
    wake_worker()


class _Watched(NamedTuple):
    """An order, with its values as they were before any change."""

    order: Order
    columns: object
    what_is_bought: object


class Update:
    """Collects changes to orders, and saves those that differ. Replace a JSON value; never change it in place."""

    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self._new: list[Order] = []
        self._watched: dict[int, _Watched] = {}
        self._owners: list[tuple[Order, list[int]]] = []

    def add(self, order: Order) -> Order:
        self._new.append(order)
        return order

    def watch(self, *orders: Order) -> None:
        """Call before changing them."""
        for order in orders:
            self._watched.setdefault(order.pk, _Watched(order, _all_columns(order), _what_is_bought(order)))

    def refresh(self, orders: Sequence[Order]) -> list[CheckedOrder | None]:
        """Work out again the orders that have no packages. Returns a result for each order, or None if it is left."""
        is_due = [not (each.has_packages or each.combined_into_id or each.erased_at) for each in orders]
        checked = iter(self._check(list(compress(orders, is_due))))
        return [next(checked) if due else None for due in is_due]

    def _check(self, orders: list[Order]) -> list[CheckedOrder]:
        """In the order given, followed by any that had to leave another's box."""
        combined = combined_with(orders)
        for lead in list(orders) if combined else ():
            others = [self._as_watched(other) for other in combined.pop(lead.pk, ())]
            others = [other for other in others if other.combined_into_id == lead.pk]
            if belong_together(lead, others):
                combined[lead.pk] = others
            else:
                orders += self.separate(others)
        checked = [validate(resolved) for resolved in self.resolver.resolve(orders, combined)]
        for each in checked:
            self._copy_to_columns(each)
        self._owners += existing_labels.reconcile([order for order in orders if order.status == OrderStatus.OPEN])
        return checked

    def _as_watched(self, order: Order) -> Order:
        """The copy that holds this update's changes, if there is one."""
        return self._watched[order.pk].order if order.pk in self._watched else order

    def separate(self, combined: Sequence[Order]) -> Sequence[Order]:
        self.watch(*combined)
        for order in combined:
            order.combined_into = None
            order.set_status(OrderStatus.OPEN)
        return combined

    def _copy_to_columns(self, checked: CheckedOrder) -> None:
        resolved, shipment = checked.resolved, checked.shipments[0]
        order, details, weight_g = resolved.order, resolved.details, resolved.weight_g
        update_status(order, [rule for rule in resolved.rules if rule.holds])
        order.reference = shipment.reference[:MAX_REFERENCE_LENGTH]
        order.weight_g = weight_g if weight_g and 0 < weight_g <= MAX_WEIGHT_G else None
        order.service = shipment.service[: MAX_LENGTHS["service"]]
        order.provider_id, order.sender_id = resolved.provider.pk, resolved.sender.pk
        order.options = None if resolved.options == NO_OPTIONS else resolved.options
        order.box_id, order.box_weight_g = (resolved.box.pk, resolved.box.weight_g) if resolved.box else (None, None)
        order.ordered_at, order.ship_by = details.ordered_at or order.created_at, details.ship_by
        order.problem_fields = " ".join(checked.problems)
        order.follow_up_at, order.changed_since_label = None, False
        address = shipment.recipient
        order.search_text = search_words(
            (
                order.reference,
                *(other.reference for other in resolved.combined),
                *(address.name, address.company, address.email, address.city, address.postal_code),
                *details.tags,
                *(item.sku for item in resolved.items),
            )
        )
        if order.pk in self._watched and _what_is_bought(order) != self._watched[order.pk].what_is_bought:
            order.raise_version()

    def save(self) -> None:
        changed = [each.order for each in self._watched.values() if _all_columns(each.order) != each.columns]
        for order in changed:
            order.is_indexed = False
        insert_all(self._new)
        # An upsert writes many different rows far sooner than `bulk_update`, which builds a CASE for each column.
        Order.objects.bulk_create(changed, update_conflicts=True, unique_fields=["id"], update_fields=COLUMNS)
        copy_status_to_combined([order.pk for order in changed])
        for order, package_ids in self._owners:
            Package.objects.filter(pk__in=package_ids).update(order=order)
        packages_adopted.send(Package, package_ids=[pk for _order, ids in self._owners for pk in ids])


def belong_together(lead: Order, others: Sequence[Order]) -> bool:
    """Whether one box may still hold them all."""
    return not others or all(
        source_state(order) == SourceState.TO_SHIP
        and (
            order is lead
            or (not order.conflicts and is_same_destination(order.details.recipient, lead.details.recipient))
        )
        for order in (lead, *others)
    )


def copy_status_to_combined(lead_ids: Sequence[int]) -> None:
    """An order that goes in another's box has that one's status."""
    if not lead_ids:
        return
    lead = Order.objects.filter(pk=OuterRef("combined_into"))
    Order.objects.filter(combined_into__in=lead_ids).update(status=Subquery(lead.values("status")))
