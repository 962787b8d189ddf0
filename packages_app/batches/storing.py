"""Turn a batch's queued orders into packages and labels, or give them back to the queue."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from django.utils.translation import gettext as _

from labels.bulk_insert import insert_all
from labels.models import Label, Provider, Status
from labels.pricing.totals import split_quote
from labels.purchase import intake
from labels.shipment import Shipment
from packages_app.batches.skipping import SkipReason, reasons_for
from packages_app.models import Batch, Order, OrderReason, OrderStatus, Package, QueuedOrder, SkippedRow
from packages_app.orders.explaining import explain
from packages_app.orders.intake.receiving import Received
from packages_app.orders.resolving.checking import CheckedOrder
from packages_app.orders.resolving.resolver import Defaults, Resolver
from packages_app.orders.resolving.services import has_rates
from packages_app.orders.updating import Update, locked
from packages_app.packages import duplicates
from packages_app.packages.shipments import SIZES
from packages_app.signals import packages_stored
from packages_app.validation import MAX_LENGTHS, clean_text

# A batch that keeps invalid rows makes one of an order that is held for one of these reasons.
REFERENCE_HOLDS = (OrderReason.REFERENCE_TAKEN, OrderReason.LOST_IN_RESTORE)


def defaults_of(batch: Batch) -> Defaults:
    return Defaults(provider=batch.provider, sender=batch.sender, service=batch.service, weight_g=batch.weight_g)


def problems_of(checked: CheckedOrder) -> dict[str, str]:
    order = checked.resolved.order
    return checked.problems | ({"duplicate": explain(order)} if order.reason in REFERENCE_HOLDS else {})


def store_orders(batch: Batch, queued: Sequence[QueuedOrder]) -> set[int]:
    """Returns the providers' ids."""
    orders = locked(Order.objects.filter(pk__in=[each.order_id for each in queued]))
    providers, skipped = make_packages(batch, queued, orders)
    _record_skipped(batch, skipped, {order.pk: order for order in orders})
    return providers


def store_new_orders(batch: Batch, received: Sequence[Received]) -> None:
    """Call in the transaction that made and checked the orders, so that nothing has changed since."""
    orders = {each.order.pk: each.order for each in received if each.order}
    checked = {each.order.pk: each.checked for each in received if each.order}
    queued = [QueuedOrder(order_id=each.order.pk, row=each.incoming.row) for each in received if each.order]
    kept, skipped = _sort_out(batch, queued, orders, checked)
    _store_packages(batch, kept)
    bought = Order.objects.filter(pk__in=[entry.order_id for entry, _checked in kept])
    bought.update(status=OrderStatus.LABELLED, reason="", reason_note="")
    _record_skipped(batch, skipped, orders)


def make_packages(
    batch: Batch, queued: Sequence[QueuedOrder], locked_orders: Sequence[Order]
) -> tuple[set[int], list[tuple[QueuedOrder, str]]]:
    """Each order is worked out again, since its source or a rule may have changed it.

    Returns the providers' ids, and the orders that were skipped. An unsaved batch gives only the defaults: its
    packages belong to no batch, and go ahead of any backlog.
    """
    orders = {order.pk: order for order in locked_orders}
    update = Update(Resolver(defaults_of(batch)))
    update.watch(*orders.values())
    for order in orders.values():
        order.status = OrderStatus.ON_HOLD if order.reason else OrderStatus.OPEN
    checked = dict(zip(orders, update.refresh(list(orders.values())), strict=True))
    kept, skipped = _sort_out(batch, queued, orders, checked)
    providers = _store_packages(batch, kept)
    for _entry, each in kept:
        if batch.cancelled_at:
            each.resolved.order.set_status(OrderStatus.ON_HOLD, OrderReason.LABEL_CANCELLED)
        else:
            each.resolved.order.set_status(OrderStatus.LABELLED)
    update.save()
    return providers, skipped


def _sort_out(
    batch: Batch, queued: Sequence[QueuedOrder], orders: Mapping[int, Order], checked: Mapping[int, CheckedOrder | None]
) -> tuple[list[tuple[QueuedOrder, CheckedOrder]], list[tuple[QueuedOrder, str]]]:
    """Those to buy, and those to skip with the reason."""
    kept, skipped = [], []
    for entry in queued:
        result = checked[entry.order_id]
        reason = _reason_to_skip(batch, entry, orders[entry.order_id], result)
        if result and reason is None:
            kept.append((entry, result))
        else:
            skipped.append((entry, reason or ""))
    return kept, skipped


def _reason_to_skip(batch: Batch, entry: QueuedOrder, order: Order, checked: CheckedOrder | None) -> str | None:
    """Empty where the order's status says why."""
    is_invalid_row = batch.keeps_invalid_rows and order.reason in REFERENCE_HOLDS
    if checked is None or not (order.status == OrderStatus.OPEN or is_invalid_row):
        return ""
    if entry.version not in (None, order.version):
        return _("It changed after it was shown, so it is back in the queue.")
    return " ".join(checked.problems.values()) if checked.problems and not batch.keeps_invalid_rows else None


def _record_skipped(batch: Batch, skipped: Sequence[tuple[QueuedOrder, str]], orders: dict[int, Order]) -> None:
    by_status = reasons_for([orders[entry.order_id] for entry, reason in skipped if not reason])
    rows = []
    for entry, text in skipped:
        order = orders[entry.order_id]
        reason, earlier_id = SkipReason(text) if text else by_status[order.pk]
        rows.append(
            SkippedRow(
                batch=batch, row=entry.row, order=order, reference=order.reference, reason=reason, earlier_id=earlier_id
            )
        )
    SkippedRow.objects.bulk_create(rows)


def _store_packages(batch: Batch, kept: Sequence[tuple[QueuedOrder, CheckedOrder]]) -> set[int]:
    orders = [checked.resolved.order for _entry, checked in kept]
    # Two shops may both have an order 1001. Any other order whose reference is taken has been held by now.
    uses = duplicates.uses_of(order.reference for order in orders if order.source_key)
    taken = {use.reference for use in uses if use.takes_reference}
    earlier, gives_rates = _ended_packages(orders), cache(has_rates)
    packages, to_buy = [], defaultdict[Provider, list[tuple[Package, Shipment]]](list)
    for entry, checked in kept:
        order, problems = checked.resolved.order, problems_of(checked)
        consignment = uuid.uuid4() if len(checked.shipments) > 1 else None
        for shipment in _held_to_price(batch, checked, entry, gives_rates):
            package = _build_package(batch, entry, checked, shipment, problems)
            package.consignment, package.replaces_id = consignment, earlier.get((order.pk, shipment.piece))
            package.allow_duplicate = order.allow_duplicate or (
                order.reference in taken and "duplicate" not in problems
            )
            packages.append(package)
            if not (problems or batch.cancelled_at):
                to_buy[checked.resolved.provider].append((package, shipment))
        if order.reference and not problems:
            taken.add(order.reference)
    labels: list[Label] = []
    for provider, boxes in to_buy.items():
        shipments = [each for _box, each in boxes]
        submitted = intake.submit(shipments, provider, group=batch.pk, urgent=not batch.pk, actor=batch.created_by)
        for (package, _shipment), label in zip(boxes, submitted, strict=True):
            package.label_id, package.status = label.pk, label.status
        labels += submitted
    insert_all(packages)
    packages_stored.send(Package, packages=packages, labels=labels)
    return {provider.pk for provider in to_buy}


def _held_to_price(
    batch: Batch, checked: CheckedOrder, entry: QueuedOrder, gives_rates: Callable[[Provider, str], bool]
) -> Sequence[Shipment]:
    """To its own quote, or else to the prices that its batch's total came from. Bought by itself, to the usual one."""
    boxes, provider = checked.shipments, checked.resolved.provider
    if checked.problems:
        return boxes
    if entry.quoted:
        shares = split_quote(entry.quoted, boxes, provider)
        return [replace(box, quoted=share) for box, share in zip(boxes, shares, strict=True)]
    if (batch.highest_shown or not batch.pk) and gives_rates(provider, checked.resolved.service):
        return [replace(box, highest_shown=tuple(batch.highest_shown), price_unseen=not batch.pk) for box in boxes]
    return boxes


def _ended_packages(orders: Sequence[Order]) -> dict[tuple[int | None, int], int]:
    """The last package of each box that was voided or cancelled, by order and box, so that it links to the new one."""
    packages = Package.objects.filter(order__in=[order.pk for order in orders]).order_by("pk")
    return {(order_id, piece): pk for order_id, piece, pk in packages.values_list("order", "piece", "pk")}


def _build_package(
    batch: Batch, entry: QueuedOrder, checked: CheckedOrder, shipment: Shipment, problems: dict[str, str]
) -> Package:
    resolved = checked.resolved
    package = Package(
        batch_id=batch.pk,
        order_id=entry.order_id,
        row=entry.row,
        sender_id=resolved.sender.pk,
        created_at=batch.created_at,
        created_by=batch.created_by,
        status=Status.CANCELLED if batch.cancelled_at else Status.NEEDS_ATTENTION,
        items=resolved.items,
        metadata=resolved.details.metadata,
        shipping_method=clean_text(resolved.details.shipping_method)[:200],
        problems=problems,
    )
    if problems:
        # A value that does not fit its column is kept as typed, for the form that fixes it.
        prefix = f"more_boxes.{shipment.piece - 2}." if shipment.piece > 1 else ""
        invalid = [name for name in ("weight_g", *SIZES) if prefix + name in problems]
        typed = {name: f"{value} {name.rpartition('_')[2]}" for name in invalid if (value := getattr(shipment, name))}
        too_long = {
            name: text for name in ("reference", "service") if len(text := getattr(shipment, name)) > MAX_LENGTHS[name]
        }
        package.raw_values = typed | too_long | resolved.details.raw_values
        storable: dict[str, Any] = dict.fromkeys(invalid) | {
            name: text[: MAX_LENGTHS[name]] for name, text in too_long.items()
        }
        shipment = replace(shipment, **storable)
    package.copy_from_shipment(shipment)
    return package
