"""What a partial shipment leaves over is a new order. The shop does not know what is already in a box here."""

from django.db.models import Q

from packages_app.models import Shop, SyncedOrder
from packages_app.models.package import LIVE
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
