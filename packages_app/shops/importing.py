"""Passing what was read from a shop on to the queue, if it has changed."""

import hashlib
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from labels.chunking import chunked
from packages_app.models import Order, Shop, SyncedOrder
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.receiving import receive
from packages_app.orders.statuses import ENDED_STATES
from packages_app.shops import outbox
from packages_app.shops.connectors.base import ShopOrder


def digests_of(synced: QuerySet[SyncedOrder]) -> dict[str, str]:
    return dict(synced.values_list("external_id", "digest"))


def import_orders(shop: Shop, read: Sequence[ShopOrder], known: dict[str, str]) -> None:
    """`known` has the digests of the watched orders from before the read began. It is kept up to date.

    An order that someone else has imported since then is left, because their reading may be the later one.
    """
    changed = {order.id: (order, digest) for order in read if (digest := _digest(order)) != known.get(order.id)}
    for ids in chunked(list(changed)):
        stored = SyncedOrder.objects.filter(shop=shop, external_id__in=ids)
        for external_id, digest, is_watched in stored.values_list("external_id", "digest", "is_watched"):
            was_overtaken = digest != known[external_id] if external_id in known else is_watched
            if was_overtaken or digest == changed[external_id][1]:
                del changed[external_id]
    if not changed:
        return
    incoming = list(_incoming(shop, [order for order, _digest in changed.values()]))
    order_by_key = {each.incoming.source_key: each.order for each in receive(incoming, shop.source)}
    synced = [
        SyncedOrder(
            shop=shop,
            external_id=order.id,
            order=order_by_key.get(_source_key(shop, order)),
            digest=digest,
            is_watched=order.state not in ENDED_STATES,
        )
        for order, digest in changed.values()
    ]
    with transaction.atomic():
        SyncedOrder.objects.bulk_create(
            synced,
            update_conflicts=True,
            unique_fields=["shop", "external_id"],
            update_fields=["order", "digest", "is_watched"],
        )
        newly_watched = [each.order for each in synced if each.is_watched and each.external_id not in known]
        outbox.on_orders_linked([order.pk for order in newly_watched if order and order.has_packages])
    known |= {external_id: digest for external_id, (_order, digest) in changed.items()}


def _incoming(shop: Shop, orders: Sequence[ShopOrder]) -> Iterable[IncomingOrder]:
    for order in orders:
        key = _source_key(shop, order)
        stored = Order.objects.filter(source_key=key, source_key__gt="").values_list("source_details", flat=True)
        if details := order.details or stored.first():
            yield IncomingOrder(details=details, state=order.state, source_key=key)


def _source_key(shop: Shop, order: ShopOrder) -> str:
    return f"{shop.source}:{order.id}"


def _digest(order: ShopOrder) -> str:
    return hashlib.blake2b(
        repr((order.state.value, order.details)).encode(errors="replace"), digest_size=16
    ).hexdigest()
