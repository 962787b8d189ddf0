"""Undoing what an import changed on an order, while keeping what people have done to it since."""

from dataclasses import fields

from labels import clock
from packages_app.models import Order, OrderStatus
from packages_app.models.order import has_packages
from packages_app.models.upload import OrderChange, OrderSnapshot

COLUMNS = [field.name for field in fields(OrderSnapshot)]
FROM_THE_SOURCE = [name for name in COLUMNS if name.startswith(("source_", "match_"))]


def snapshot(order: Order) -> OrderSnapshot:
    return OrderSnapshot(**{name: getattr(order, name) for name in COLUMNS})


def can_undo(order: Order, change: OrderChange) -> bool:
    """Not once a source has said something newer."""
    is_latest = (order.source_details, order.source_state) == (change.after.source_details, change.after.source_state)
    return is_latest and not (order.erased_at or order.source_key)


def undo(order: Order, change: OrderChange) -> None:
    """Change the locked order in memory. Its packages follow when `follow_up_at` is acted on."""
    before, after = change.before, change.after
    for name in FROM_THE_SOURCE:
        setattr(order, name, getattr(before, name))
    added = {path: value for path, value in after.edits.items() if path not in before.edits}
    dropped = {path: value for path, value in before.edits.items() if path not in after.edits}
    order.edits = dropped | {path: value for path, value in order.edits.items() if (path, value) not in added.items()}
    raised = set(after.conflicts) - set(before.conflicts)
    order.conflicts = [path for path in order.conflicts if path not in raised and path in order.edits]
    order.overridden = sorted({*order.overridden, *before.overridden})
    if (order.status, order.reason) == (after.status, after.reason) and not has_packages(before.status, before.reason):
        order.set_status(OrderStatus(before.status), before.reason, before.reason_note)
    order.raise_version()
    order.changed_since_label = order.has_packages
    if order.has_packages or order.combined_into_id:
        order.follow_up_at = clock.now()
