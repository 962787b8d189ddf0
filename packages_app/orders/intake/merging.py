"""Applying what a source now says to an order, without undoing what people changed."""

from dataclasses import replace

from packages_app.models import Order
from packages_app.models.order import customer_key
from packages_app.models.order_details import OrderDetails
from packages_app.orders.intake.incoming import IncomingOrder

CONTACT_PATHS = {"recipient.phone", "recipient.email", "recipient.tax_id"}
UNREAD_PATHS = {"problems", "raw_values"}
# A change to any of these leaves the label as it would be.
INFORMATIVE_PATHS = {"reference", "note", "gift_message", "tags", "ordered_at", "ship_by", "value"} | UNREAD_PATHS


def merge(order: Order, incoming: IncomingOrder) -> bool:
    """Change the order in memory. Returns whether anything changed."""
    if order.source_key and order.source_key != incoming.source_key:
        return False  # A file cannot overrule the shop that an order came from.
    is_whole = incoming.source_key or incoming.rereads
    new = incoming.details if is_whole else _with_gaps_filled(incoming.details, order.source_details)
    if order.erased_at:
        new = order.source_details
    if (new, incoming.state) == (order.source_details, order.source_state):
        return False

    before, after = order.source_details.by_path(), new.by_path()
    changed = {path for path in after if after[path] != before[path]}
    if _is_older_file(order, incoming):
        order.edits = {path: before[path] for path in changed if path.startswith("recipient.")} | order.edits
    order.edits = {path: value for path, value in order.edits.items() if path not in changed or value != after[path]}
    if "items" in changed:  # A declaration that was typed for the old items may no longer be true.
        changed.add("customs")
    order.conflicts = sorted((changed | set(order.conflicts)) & order.edits.keys())
    is_new_state = incoming.state != order.source_state
    if is_new_state:
        order.overridden = [hold for hold in order.overridden if hold != order.source_state]
    order.source_details, order.source_state = new, incoming.state
    if is_new_state or changed - INFORMATIVE_PATHS:
        order.version += 1
        order.quote = None
        order.changed_since_label = order.has_packages
    return True


def _with_gaps_filled(new: OrderDetails, old: OrderDetails) -> OrderDetails:
    """An export that lacks a column says nothing about it. An emptied address line, though, is a change."""
    if new == old:
        return new
    kept = {
        path: value
        for path, value in old.by_path().items()
        if path not in UNREAD_PATHS | new.problems.keys() and (path in CONTACT_PATHS or "." not in path)
    }
    given = new.by_path()
    merged = OrderDetails.from_paths(given | {path: value for path, value in kept.items() if not given[path]})
    # `451` is `000451` after a spreadsheet has saved it, so the first spelling stays.
    return replace(merged, reference=old.reference or new.reference)


def _is_older_file(order: Order, incoming: IncomingOrder) -> bool:
    """The first address again, after another: this is an old export, or the buyer changed back. A person chooses."""
    first, latest = order.first_customer_key, customer_key(order.source_details.recipient)
    return not (incoming.source_key or incoming.rereads) and customer_key(incoming.details.recipient) == first != latest
