"""Keeping an order and its packages in step, after its source or a person changed one of them.

| Its label               | When the source changes or cancels the order                              |
| Known not to be bought  | It is replaced or cancelled.                                              |
| In doubt                | A cancellation is requested. A new address waits for the outcome.         |
| Bought                  | The package gets a warning, and is stopped until a person decides.        |

A replacement was asked for by a person, so only a cancellation ends it. The parcel that it replaces is left alone.

`Order.follow_up_at` is set in the transaction that made the change, so the worker finishes what a crash left undone.
"""

import logging
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from labels import clock
from labels.chunking import chunked_for_writing
from labels.models import Status
from packages_app.imports import SourceState
from packages_app.models import Order, OrderReason, OrderStatus, Package, QueuedOrder
from packages_app.models.package import LIVE, PackageWarning
from packages_app.orders.following.package_warnings import boxes_added, is_accepted, new_weight
from packages_app.orders.following.same_items import items_differ
from packages_app.orders.identity import is_same_destination
from packages_app.orders.resolving.checking import CheckedOrder, shipment_input, validate
from packages_app.orders.resolving.resolver import Defaults, Resolver
from packages_app.orders.statuses import rule_hold, source_state
from packages_app.orders.updating import Update, belong_together, locked
from packages_app.packages import actions, editing
from packages_app.packages.locking import lock_packages, lock_references
from packages_app.packages.reshipping import replaced_ids
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import validate_shipment
from packages_app.signals import order_warning_raised, warnings_ended

logger = logging.getLogger(__name__)

ACTOR = "Order update"
RETRY = timedelta(seconds=3)  # While a purchase is in doubt.
RETRY_AFTER_ERROR = timedelta(seconds=30)
LEFT_THE_BUILDING = timedelta(days=7)  # A label that was printed this long ago can no longer be stopped.
ORDERS_PER_RUN = 5000


def due() -> QuerySet[Order]:
    now = clock.now()
    is_due = Q(follow_up_at__lte=now) | Q(follow_up_at__gt=now + RETRY_AFTER_ERROR)  # The clock has stepped back.
    return Order.objects.filter(is_due, follow_up_at__isnull=False)


def follow_up_due() -> None:
    found = list(due().order_by("follow_up_at").values_list("pk", "status", "combined_into")[:ORDERS_PER_RUN])
    singly = {lead or pk for pk, status, lead in found if lead or status in (OrderStatus.LABELLED, OrderStatus.SHIPPED)}
    for order_id in sorted(singly):
        try:
            follow_up(order_id, Resolver())
        except Exception:  # One order must not hold up the others.
            logger.exception("Order %s could not be followed up", order_id)
            members = Order.objects.filter(Q(pk=order_id) | Q(combined_into=order_id))
            members.update(follow_up_at=clock.now() + RETRY_AFTER_ERROR)
    refresh([pk for pk, _status, lead in found if not lead and pk not in singly])


def refresh(order_ids: Iterable[int]) -> None:
    """Apply today's rules, products and defaults to orders that have no packages."""
    for ids in chunked_for_writing(order_ids, 250):
        with transaction.atomic():
            lock_references(exclusive=True)
            update = Update(Resolver())
            orders = [order for order in locked(Order.objects.filter(pk__in=ids)) if not order.has_packages]
            update.watch(*orders)
            for order in orders:
                order.follow_up_at = None
            update.refresh(orders)
            update.save()


@transaction.atomic
def follow_up(order_id: int, resolver: Resolver, release: Collection[OrderReason] = ()) -> None:
    lock_references(exclusive=True)
    packages = lock_packages(list(Package.objects.filter(order=order_id).order_by("pk").values_list("pk", flat=True)))
    members = locked(Order.objects.filter(Q(pk=order_id) | Q(combined_into=order_id)))
    order = next(each for each in members if each.pk == order_id)
    update = Update(resolver)
    update.watch(*members)
    is_changed, is_settled = any(each.changed_since_label for each in members), True
    if order.has_packages and not QueuedOrder.objects.filter(order=order).exists():
        live = [package for package in packages if package.status in LIVE]
        if live and is_changed:
            is_settled = _pass_change_on(order, [each for each in members if each is not order], live, resolver)
        if not any(package.status in LIVE for package in Package.objects.filter(order=order).only("status")):
            _return_to_queue(order, packages, was_asked=bool(live), release=release)
    for each in members:
        each.changed_since_label &= not is_settled
        each.follow_up_at = None if is_settled else clock.now() + RETRY
    update.refresh([order])
    update.save()
    if is_settled:  # Cancelling a package above asks for a follow-up, which this already is.
        Order.objects.filter(pk=order_id).update(follow_up_at=None)


def _return_to_queue(
    order: Order, packages: Sequence[Package], *, was_asked: bool, release: Collection[OrderReason]
) -> None:
    """`was_asked` means that the source's change ended the packages. If a person did, the order waits for one."""
    was_voided = bool(packages) and any(package.status == Status.VOIDED for package in packages[-packages[-1].pieces :])
    reason = OrderReason.LABEL_VOIDED if was_voided else OrderReason.LABEL_CANCELLED
    if was_voided and order.source_state == SourceState.SHIPPED:  # It was that label which the source knew of.
        order.overridden = [*order.overridden, order.source_state]
    if order.erased_at:
        order.set_status(OrderStatus.CANCELLED, OrderReason.PERSON)
    elif (was_asked and not was_voided) or reason in release:
        order.set_status(OrderStatus.OPEN)
    else:
        order.set_status(OrderStatus.ON_HOLD, reason)
    order.raise_version()


def _pass_change_on(order: Order, others: list[Order], live: list[Package], resolver: Resolver) -> bool:
    """Returns False if a purchase is in doubt, so that this must be done again."""
    states = {source_state(each) for each in (order, *others)}
    first = live[0]
    provider = first.label.provider if first.label and not first.label.provider.archived else resolver.provider
    as_bought = Defaults(provider=provider, sender=first.sender, service=first.service, weight_g=first.weight_g)
    checked = validate(Resolver(as_bought, resolver.rules).resolve([order], {order.pk: others})[0])
    replacements = [package for package in live if package.replacement_for_id]
    firsts = [package for package in live if package not in replacements]
    unbought = list(filter(_is_unbought, firsts))
    bought = [package for package in firsts if package.label and package.label.is_bought]
    in_doubt = [package for package in firsts if package not in unbought and package not in bought]

    is_wanted = states == {SourceState.TO_SHIP} and belong_together(order, others)
    is_held = any(rule.holds and rule_hold(rule) not in order.overridden for rule in checked.resolved.rules)
    fits = is_wanted and not is_held and not checked.problems and len(checked.shipments) == first.pieces
    can_replace = fits and not is_stuck(live)
    for package in unbought:
        if can_replace:
            _replace(package, checked)
        else:
            actions.cancel_or_void(package, ACTOR)
    if states <= {SourceState.CANCELLED, SourceState.NOTHING_TO_SHIP, SourceState.SHIPPED}:
        for package in in_doubt:
            actions.cancel_or_void(package, ACTOR)
        in_doubt = []
    if states == {SourceState.CANCELLED}:
        for package in [each for each in replacements if not (each.label and each.label.is_bought)]:
            actions.cancel_or_void(package, ACTOR)
            replacements.remove(package)
    replaced = replaced_ids(live)
    for package in bought + in_doubt + replacements:
        _set_warning(package, "" if package.pk in replaced else _warning_for(package, checked, states, is_wanted))
    return not in_doubt


def is_stuck(packages: Iterable[Package]) -> bool:
    """Nothing is bought, and a box was refused or is invalid. A correction then puts the order back in the queue."""
    live = [package for package in packages if package.status in LIVE]
    return all(map(_is_unbought, live)) and any(package.status == Status.NEEDS_ATTENTION for package in live)


def _is_unbought(package: Package) -> bool:
    return package.label is None or package.label.can_edit


def _replace(package: Package, checked: CheckedOrder) -> None:
    resolved, label = checked.resolved, package.label
    has_same_items = not items_differ(package.items, resolved.items)
    package.items, package.warning = resolved.items, ""
    package.save(update_fields=["items", "warning"])
    if label is None:
        return
    given = shipment_input(resolved).split_boxes()[package.piece - 1]
    given.reference, given.quoted = package.reference, label.shipment.quoted
    given.price_unseen, given.highest_shown = label.shipment.price_unseen, label.shipment.highest_shown
    # The order does not hold all that a person can fix on one box, so the rest is taken from the box's label.
    as_fixed = ShipmentInput.from_json(label.frozen_shipment)
    same_country = checked.shipments[0].recipient.country == package.recipient.country
    if has_same_items and same_country and given.weight_g == as_fixed.weight_g and not resolved.details.customs:
        given.customs = as_fixed.customs or given.customs
    provider = resolved.provider
    if package.piece > 1 and same_country and not label.provider.archived:
        given.options, given.service, provider = as_fixed.options, as_fixed.service, label.provider
    shipment, problems = validate_shipment(given, resolved.sender, provider)
    if problems:
        actions.cancel_or_void(package, ACTOR)
    elif (shipment, provider) != (label.shipment, label.provider):
        editing.fix(package, given, label_id=label.pk, provider=provider, sender=resolved.sender, actor=ACTOR)
        if package.piece == 1:
            resolved.order.weight_g = shipment.weight_g
            resolved.order.box_weight_g = resolved.box.weight_g if resolved.box else None


def _warning_for(package: Package, checked: CheckedOrder, states: set[SourceState], is_wanted: bool) -> str:
    has_left = package.shipped_at or (package.printed_at and package.printed_at < timezone.now() - LEFT_THE_BUILDING)
    if has_left or package.delivery or package.erased_at or states == {SourceState.SHIPPED}:
        return ""
    if states <= {SourceState.CANCELLED, SourceState.NOTHING_TO_SHIP}:
        return PackageWarning.CANCELLED
    resolved = checked.resolved
    is_same = (
        is_wanted
        and not any(path.startswith("recipient.") for path in resolved.order.conflicts)
        and is_same_destination(package.recipient, resolved.details.recipient)
        and not items_differ(package.items, resolved.items)
        and not boxes_added(resolved.order, package)
        and not new_weight([resolved.order, *resolved.combined], package)
    )
    return "" if is_same else PackageWarning.CHANGED


def _set_warning(package: Package, warning: str) -> None:
    if warning and is_accepted(package):
        warning = ""
    if package.warning != warning:
        package.warning = warning
        package.save(update_fields=["warning"])
        if warning:
            order_warning_raised.send(Package, package=package)
        else:
            warnings_ended.send(Package, package_ids=[package.pk])
