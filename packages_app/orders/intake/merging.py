"""Applying what a source now says to an order, without undoing what people changed."""

from dataclasses import replace

from labels.shipment import Address
from packages_app.imports import SourceState
from packages_app.models import Order
from packages_app.models.order import customer_key
from packages_app.models.order_details import OrderDetails
from packages_app.orders.following.same_items import completed_from, items_differ
from packages_app.orders.identity import destination_digest
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.statuses import ENDED_STATES

MAX_FORMER_ADDRESSES = 10
CONTACT_PATHS = {"recipient.phone", "recipient.email", "recipient.tax_id"}
WEIGHT_PATHS = {"weight_g", "contents_weight_g", "extra_boxes"}
UNREAD_PATHS = {"problems", "raw_values"}
# A change to any of these leaves the label as it would be.
INFORMATIVE_PATHS = {
    "reference",
    "metadata",
    "note",
    "gift_message",
    "tags",
    "ordered_at",
    "ship_by",
    "value",
} | UNREAD_PATHS


def merge(order: Order, incoming: IncomingOrder, *, is_reread: bool) -> bool:
    """Change the order in memory. Returns whether anything changed. `is_reread` means that this very row made it."""
    if order.source_key and order.source_key != incoming.source_key:
        return False  # A file cannot overrule the shop that an order came from.
    is_whole = incoming.source_key or is_reread
    new = incoming.details if is_whole else _with_gaps_filled(incoming, order.source_details)
    state = incoming.state if is_whole else _state_after(order, incoming)
    if order.erased_at:
        new = order.source_details
    if (new, state) == (order.source_details, order.source_state):
        return False

    before, after = order.source_details.by_path(), new.by_path()
    changed = {path for path in after if after[path] != before[path]}
    latest, given = (destination_digest(each.recipient) for each in (order.source_details, new))
    if not is_whole and given != latest:
        if given in order.former_addresses:  # This is an old export, or the buyer changed back. A person chooses.
            order.edits = {path: before[path] for path in changed if path.startswith("recipient.")} | order.edits
        order.former_addresses = [*order.former_addresses, latest][-MAX_FORMER_ADDRESSES:]
    order.edits = {path: value for path, value in order.edits.items() if path not in changed or value != after[path]}
    if "items" in changed:  # A declaration that was typed for the old items may no longer be true.
        changed.add("customs")
    if items_differ(new.items, order.source_details.items):  # Nor may a weight.
        changed.add("weight_g")
    order.conflicts = sorted((changed | set(order.conflicts)) & order.edits.keys())
    is_new_state = state != order.source_state
    if is_new_state:
        order.overridden = [hold for hold in order.overridden if hold != order.source_state]
    order.source_details, order.source_state = new, state
    if is_new_state or changed - INFORMATIVE_PATHS:
        order.raise_version()
        order.changed_since_label = order.has_packages
    return True


def _state_after(order: Order, incoming: IncomingOrder) -> SourceState:
    """A file may be an older export, or lack a column. Neither ends a hold or lets a stopped package go."""
    known = SourceState(order.source_state)
    if incoming.state in ENDED_STATES:
        return incoming.state
    is_stopped = order.has_packages and known in (SourceState.CANCELLED, SourceState.NOTHING_TO_SHIP)
    is_unsaid = incoming.state == SourceState.TO_SHIP and known in incoming.unsaid.states
    return known if is_stopped or is_unsaid else incoming.state


def _with_gaps_filled(incoming: IncomingOrder, old: OrderDetails) -> OrderDetails:
    """An export that lacks a column says nothing about it. An emptied address line, though, is a change."""
    new = incoming.with_quantities_from(old)
    if new == old:
        return new
    outdated = UNREAD_PATHS | new.problems.keys()
    if items_differ(new.items, old.items):
        outdated |= WEIGHT_PATHS
    elif new.weight_g:  # It lists its boxes.
        outdated |= {"extra_boxes"}
    kept = {
        path: value
        for path, value in old.by_path().items()
        if path not in outdated and (path in CONTACT_PATHS or "." not in path)
    }
    given = replace(new, recipient=_recipient_after(incoming, old.recipient)).by_path()
    merged = OrderDetails.from_paths(given | {path: value for path, value in kept.items() if not given[path]})
    # `451` is `000451` after a spreadsheet has saved it, so the first spelling stays.
    return replace(merged, reference=old.reference or new.reference, items=completed_from(merged.items, old.items))


def _recipient_after(incoming: IncomingOrder, old: Address) -> Address:
    new = incoming.details.recipient
    if incoming.is_anonymous:
        return old
    if customer_key(new)[1:] != customer_key(old)[1:]:  # What is known of another address does not carry over.
        return new
    kept = {part: getattr(old, part) for part in incoming.unsaid.address_parts if not getattr(new, part)}
    if "country" in incoming.unsaid.address_parts and old.country:  # The new one is only a default.
        kept["country"] = old.country
    if old.postal_code.lstrip("0") == new.postal_code:
        kept["postal_code"] = old.postal_code
    return replace(new, **kept)
