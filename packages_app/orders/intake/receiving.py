"""Making and updating orders. Nothing here buys a label."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction
from django.utils import timezone

from labels import clock
from labels.chunking import chunked, chunked_for_writing
from packages_app.models import Order, OrderReason, OrderStatus
from packages_app.models.upload import OrderSnapshot
from packages_app.orders.following import follow_ups
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.matching import Match, Matcher
from packages_app.orders.intake.merging import merge
from packages_app.orders.intake.undoing import snapshot
from packages_app.orders.resolving.checking import CheckedOrder
from packages_app.orders.resolving.resolver import Resolver
from packages_app.orders.statuses import ENDED_STATES
from packages_app.orders.updating import Update
from packages_app.packages.locking import lock_references

ORDERS_PER_CHUNK = 250


class Outcome(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    KNOWN = "known"
    REPEATED = "repeated"  # An earlier row of the same import is this order.
    IGNORED = "ignored"  # It is unknown here, and its source has already cancelled or shipped it.


@dataclass(slots=True)
class Received:
    incoming: IncomingOrder
    outcome: Outcome
    order: Order | None = None
    repeats_row: int | None = None
    checked: CheckedOrder | None = None  # For an order that has no packages.
    before: OrderSnapshot | None = None  # For an order that was changed.


Recorder = Callable[[list[Received]], None]


def receive(
    incoming: Iterable[IncomingOrder],
    source: str,
    *,
    resolver: Resolver | None = None,
    release: Collection[OrderReason] = (),
    rereads: Mapping[int, int] | None = None,
    save: bool = True,
    record: Recorder | None = None,
) -> Iterator[Received]:
    """Yields what became of each order, in the order given. The work is done as the result is read.

    Each chunk commits by itself. Receiving the same orders again changes nothing, so an import that was cut off can be
    repeated. `release` names the holds that sending an order again overrules. Call it outside any transaction.
    `record` is called with each chunk's results, in that chunk's transaction.
    `rereads` gives, by row, the id of the order that an earlier reading of the same file made.
    `incoming` may be read more than once, so it must not be an iterator.
    """
    matcher, resolver = Matcher(incoming, rereads or {}), resolver or Resolver()
    for chunk in (chunked_for_writing if save else chunked)(incoming, ORDERS_PER_CHUNK):
        if save:
            yield from _save_chunk(chunk, source, matcher, resolver, release, record)
        else:
            yield from _rehearse_chunk(chunk, source, matcher, resolver, release)


def _save_chunk(
    chunk: list[IncomingOrder],
    source: str,
    matcher: Matcher,
    resolver: Resolver,
    release: Collection[OrderReason],
    record: Recorder | None,
) -> list[Received]:
    with transaction.atomic():
        lock_references(exclusive=True)  # No index can cover a match that depends on time and likeness.
        update = Update(resolver)
        results = [_apply(match, source, update, release) for match in matcher.match(chunk, lock=True)]
        _refresh(results, update)
        update.save()
        if record:
            record(results)
    orders = [each.order for each in results if each.order]
    matcher.accounted_for.update(order.pk for order in orders)
    # Labels are locked before orders, so packages follow in transactions of their own.
    for each in results:
        if each.order and each.order.follow_up_at:
            follow_ups.follow_up(each.order.combined_into_id or each.order.pk, resolver, release)
            each.order.refresh_from_db()
    return results


def _rehearse_chunk(
    chunk: list[IncomingOrder], source: str, matcher: Matcher, resolver: Resolver, release: Collection[OrderReason]
) -> list[Received]:
    update = Update(resolver)
    results = [_apply(match, source, update, release) for match in matcher.match(chunk, lock=False)]
    for each in results:
        if each.order and each.order.changed_since_label and follow_ups.is_stuck(each.order.packages.with_label()):
            each.order.set_status(OrderStatus.OPEN)
    _refresh(results, update)
    return results


def _refresh(results: list[Received], update: Update) -> None:
    checked = iter(update.refresh([each.order for each in results if each.order]))
    for each in results:
        each.checked = next(checked) if each.order else None


def _apply(match: Match, source: str, update: Update, release: Collection[OrderReason]) -> Received:
    incoming, order = match.incoming, match.order
    if match.repeats_row:
        return Received(incoming, Outcome.REPEATED, repeats_row=match.repeats_row)
    if order is None:
        if incoming.state in ENDED_STATES:
            return Received(incoming, Outcome.IGNORED)
        return Received(incoming, Outcome.NEW, update.add(_new_order(match, source)))

    update.watch(order)
    before = snapshot(order)
    if incoming.source_key and not order.source_key:
        order.source, order.source_key = source, incoming.source_key
    has_changed = merge(order, incoming, is_reread=match.rereads is not None)
    if match.is_correction:
        order.identify_as(incoming.details)
    if order.changed_since_label or (has_changed and order.combined_into_id):
        order.follow_up_at = clock.now()
    if order.status == OrderStatus.ON_HOLD and order.reason in release:
        order.set_status(OrderStatus.OPEN)
    if has_changed:
        return Received(incoming, Outcome.CHANGED, order, before=before)
    return Received(incoming, Outcome.KNOWN, order)


def _new_order(match: Match, source: str) -> Order:
    incoming, now = match.incoming, timezone.now()
    order = Order(
        source=source,
        source_key=incoming.source_key,
        source_state=incoming.state,
        source_details=incoming.details,
        allow_duplicate=incoming.allow_duplicate,
        created_at=now,
        ordered_at=now,
    )
    order.identify_as(incoming.details)
    if match.doubt:
        order.set_status(OrderStatus.ON_HOLD, match.doubt, match.doubt_note)
    return order
