"""What people can do to orders that have no packages. Each returns how many orders it changed."""

from collections.abc import Callable, Collection, Iterable, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from labels.chunking import chunked_for_writing
from labels.purchase.actions import NotPossible
from packages_app.models import Order, OrderReason, OrderStatus
from packages_app.models.order import IN_QUEUE
from packages_app.models.order_details import Edits
from packages_app.orders.resolving.checking import combined_with
from packages_app.orders.resolving.resolver import Resolver
from packages_app.orders.statuses import DUPLICATE_HOLDS, ENDED_STATES, rule_hold
from packages_app.orders.updating import Update, belong_together, locked
from packages_app.packages.locking import lock_references

ORDERS_PER_TRANSACTION = 250
MAX_COMBINED = 20


def edit(order_ids: Iterable[int], edits: Edits, *, undo: Collection[str] = (), version: int | None = None) -> int:
    """`undo` names the paths that go back to the source's value. With `version`, an order that has changed is left."""

    def change(order: Order) -> bool:
        if order.status not in IN_QUEUE or version not in (None, order.version):
            return False
        order.edits = {path: value for path, value in (order.edits | edits).items() if path not in undo}
        order.conflicts = [path for path in order.conflicts if path not in edits and path not in undo]
        return True

    return _change_each(order_ids, change)


def hold(order_ids: Iterable[int], note: str = "") -> int:
    def change(order: Order) -> bool:
        if is_open := order.status == OrderStatus.OPEN:
            order.set_status(OrderStatus.ON_HOLD, OrderReason.PERSON, note)
        return is_open

    return _change_each(order_ids, change)


def release(order_ids: Iterable[int]) -> int:
    """End the hold that each order shows. If another applies too, the order then shows that one."""
    resolver = Resolver()

    def change(order: Order) -> bool:
        if order.status != OrderStatus.ON_HOLD:
            return False
        if order.reason == OrderReason.RULE:
            shown = [rule_hold(rule) for rule in resolver.rules if rule.name == order.reason_note]
            order.overridden = [*order.overridden, *shown]
        elif order.reason == order.source_state:
            order.overridden = [*order.overridden, order.source_state]
        order.allow_duplicate |= order.reason in DUPLICATE_HOLDS
        order.set_status(OrderStatus.OPEN)
        return True

    return _change_each(order_ids, change)


def cancel(order_ids: Iterable[int]) -> int:
    def change(order: Order) -> bool:
        if is_in_queue := order.status in IN_QUEUE:
            order.set_status(OrderStatus.CANCELLED, OrderReason.PERSON)
        return is_in_queue

    return _change_each(order_ids, change)


def reopen(order_ids: Iterable[int]) -> int:
    """Bring back orders that were cancelled, or that their source calls shipped."""

    def change(order: Order) -> bool:
        if order.status in IN_QUEUE:
            return False
        if order.source_state in ENDED_STATES:
            order.overridden = [*order.overridden, order.source_state]
        order.set_status(OrderStatus.OPEN)
        return True

    return _change_each(order_ids, change)


@transaction.atomic
def combine(order_ids: Sequence[int]) -> Order:
    """Put open orders to one address in one box. Returns the oldest, which now stands for them all."""
    lock_references(exclusive=True)
    if not 1 < len(set(order_ids)) <= MAX_COMBINED:
        raise NotPossible(_("Select from 2 to %(limit)s orders to combine.") % {"limit": MAX_COMBINED})
    chosen = locked(Order.objects.filter(pk__in=order_ids, status=OrderStatus.OPEN, combined_into=None))
    if len(chosen) != len(set(order_ids)):
        raise NotPossible(_("Only open orders can be combined."))
    lead, *others = chosen
    others += [order for members in combined_with(others).values() for order in members]
    if not belong_together(lead, others):
        raise NotPossible(_("Only orders to the same person and address can be combined."))
    if any(order.details.extra_boxes or order.details.customs for order in chosen):
        raise NotPossible(_("An order with several boxes or its own customs declaration cannot be combined."))
    Order.objects.filter(pk__in=[order.pk for order in others]).update(combined_into=lead)
    _reweigh(lead, Update(Resolver()))
    return lead


@transaction.atomic
def separate(order_id: int) -> int:
    lock_references(exclusive=True)
    leads = locked(Order.objects.filter(pk=order_id, status__in=IN_QUEUE))
    others = locked(Order.objects.filter(combined_into__in=leads))
    if others:
        update = Update(Resolver())
        _reweigh(leads[0], update, update.separate(others))
    return len(others)


def _reweigh(lead: Order, update: Update, others: Sequence[Order] = ()) -> None:
    """A weight or declaration that was typed for the box no longer holds once its contents change."""
    update.watch(lead)
    lead.edits = {path: value for path, value in lead.edits.items() if path not in ("weight_g", "customs")}
    lead.conflicts = [path for path in lead.conflicts if path in lead.edits]
    lead.raise_version()
    update.refresh([lead, *others])
    update.save()


def _change_each(order_ids: Iterable[int], change: Callable[[Order], bool]) -> int:
    count, resolver = 0, Resolver()
    for ids in chunked_for_writing(sorted(order_ids), ORDERS_PER_TRANSACTION):
        with transaction.atomic():
            lock_references(exclusive=True)
            update = Update(resolver)
            found = locked(Order.objects.filter(pk__in=ids, combined_into=None, erased_at=None))
            orders = [order for order in found if not order.has_packages]
            update.watch(*orders)
            changed = [order for order in orders if change(order)]
            update.refresh(changed)
            update.save()
            count += len(changed)
    return count
