"""Passing what was read from a shop on to the queue, if it has changed."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from labels.chunking import ROWS_PER_TRANSACTION, chunked
from packages_app.imports import SourceState
from packages_app.models import Order, Shop, SyncedOrder
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.receiving import receive
from packages_app.orders.resolving.resolver import Resolver
from packages_app.orders.statuses import ENDED_STATES
from packages_app.shops import outbox, remainders
from packages_app.shops.connectors.base import ShopOrder


def digests_of(synced: QuerySet[SyncedOrder]) -> dict[str, str]:
    return dict(synced.values_list("external_id", "digest"))


def import_orders(shop: Shop, read: Sequence[ShopOrder], known: dict[str, str]) -> None:
    """`known` has the digests of the watched orders from before the read began. It is kept up to date.

    An order that someone else has imported since then is left, because their reading may be the later one.
    """
    changed = {order.id: order for order in read if _digest(order) != known.get(order.id)}
    for ids in chunked(list(changed), ROWS_PER_TRANSACTION):
        stored = SyncedOrder.objects.filter(shop=shop, external_id__in=ids)
        for external_id, digest, is_watched in stored.values_list("external_id", "digest", "is_watched"):
            was_overtaken = digest != known[external_id] if external_id in known else is_watched
            if was_overtaken or digest == _digest(changed[external_id]):
                del changed[external_id]
        if orders := [changed[external_id] for external_id in ids if external_id in changed]:
            known |= _import(shop, orders)


def _import(shop: Shop, orders: Sequence[ShopOrder]) -> dict[str, str]:
    """Receiving commits by itself, so the rows first get a mark in place of their digest.

    If the process dies, or another imports the same order meanwhile, the order is left without a digest. The next round
    then reads and imports it again.
    """
    resolver, mark = Resolver(), uuid.uuid4().hex
    synced = {each.id: SyncedOrder(shop=shop, external_id=each.id, digest=mark, is_watched=True) for each in orders}
    _upsert(synced.values(), "digest", "is_watched")
    received = receive(list(_incoming(shop, orders)), shop.source, resolver=resolver)
    order_by_key = {each.incoming.source_key: each.order for each in received}
    with transaction.atomic():
        stored = SyncedOrder.objects.filter(shop=shop, external_id__in=synced)
        by_id, linked = {each.id: each for each in orders}, []
        for before in stored.order_by("external_id").select_for_update(no_key=True):
            row, read = synced[before.external_id], by_id[before.external_id]
            row.pk, row.order = None, order_by_key.get(_source_key(shop, read))
            row.digest = _digest(read) if before.digest == mark else ""
            row.is_watched = read.state not in ENDED_STATES or not row.digest
            if row.order and row.order.has_packages and before.order_id is None:
                linked.append(row.order.pk)
        _upsert(synced.values(), "order", "digest", "is_watched")
        outbox.on_orders_linked(linked)
        outbox.on_orders_ready(shop, [each.id for each in orders if each.state == SourceState.TO_SHIP])
    return {external_id: row.digest for external_id, row in synced.items()}


def _upsert(rows: Iterable[SyncedOrder], *fields: str) -> None:
    in_lock_order = sorted(rows, key=lambda row: row.external_id)
    SyncedOrder.objects.bulk_create(
        in_lock_order, update_conflicts=True, unique_fields=["shop", "external_id"], update_fields=fields
    )


def _incoming(shop: Shop, orders: Sequence[ShopOrder]) -> Iterable[IncomingOrder]:
    for order in orders:
        key = _source_key(shop, order)
        stored = Order.objects.filter(source_key=key, source_key__gt="").values_list("source_details", flat=True)
        if details := order.details or stored.first():
            may_repeat = remainders.order_with_untold_box(shop, order)
            yield IncomingOrder(details=details, state=order.state, source_key=key, may_repeat=may_repeat)


def _source_key(shop: Shop, order: ShopOrder) -> str:
    return f"{shop.source}:{order.id}"


def _digest(order: ShopOrder) -> str:
    return hashlib.blake2b(
        repr((order.state.value, order.details)).encode(errors="replace"), digest_size=16
    ).hexdigest()
