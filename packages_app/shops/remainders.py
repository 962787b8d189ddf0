"""What a partial shipment leaves over is a new order. The shop does not know what is already in a box here."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q

from packages_app.imports import SourceState
from packages_app.models import OrderStatus, Shop, SyncedOrder
from packages_app.models.package import LIVE
from packages_app.orders.statuses import ENDED_STATES
from packages_app.shops.connectors.base import ShopOrder


def order_with_untold_box(shop: Shop, read: ShopOrder) -> int | None:
    """An earlier part that was shipped by hand after its label was asked for. Its box may hold these items too."""
    if not read.earlier_ids:
        return None
    earlier = SyncedOrder.objects.filter(
        Q(order__packages__status__in=LIVE) | Q(order__combined_into__packages__status__in=LIVE),
        shop=shop,
        external_id__in=read.earlier_ids,
    )
    return next((order_id for order_id, told in earlier.values_list("order", "notice__numbers") if not told), None)


def without_returned_items(shop: Shop, read: Sequence[ShopOrder]) -> list[ShopOrder]:
    """When an earlier part's label is voided, the shop shows its items under the last part, which has shipped.

    The earlier part is back in the queue with those items, so the last one stays as it was.
    """
    later = [order for order in read if order.earlier_ids and order.state not in ENDED_STATES]
    if not later:
        return list(read)
    synced = SyncedOrder.objects.filter(shop=shop)
    told = synced.filter(external_id__in=[order.id for order in later], notice__sent_at__isnull=False)
    told_ids = set(told.values_list("external_id", flat=True))

    def has_returned_items(order: ShopOrder) -> bool:
        earlier = synced.filter(
            external_id__in=order.earlier_ids,
            order__status__in=(OrderStatus.OPEN, OrderStatus.ON_HOLD, OrderStatus.LABELLED),
            notice__isnull=False,
            notice__sent_at=None,
        )
        return order.id in told_ids and earlier.exists()

    return [
        replace(order, state=SourceState.SHIPPED, details=None) if has_returned_items(order) else order
        for order in read
    ]
