"""The SKUs for want of whose weight an order cannot be bought."""

from dataclasses import dataclass

from packages_app.models import Order
from packages_app.models.order import IN_QUEUE
from packages_app.orders.resolving import catalog
from packages_app.validation import clean_text

MAX_ORDERS_READ = 1000


@dataclass(slots=True)
class UnweighedSku:
    sku: str
    name: str
    orders: int = 0


def unweighed_skus() -> tuple[list[UnweighedSku], bool]:
    """Those that most orders wait for come first. Also returns whether there were more orders than could be read."""
    waiting = Order.objects.filter(status__in=IN_QUEUE, weight_g=None).only("source_details", "edits").order_by("pk")
    all_details = [order.details for order in waiting[: MAX_ORDERS_READ + 1]]
    products = catalog.products_for(item for details in all_details for item in details.items)
    found: dict[str, UnweighedSku] = {}
    for details in all_details[:MAX_ORDERS_READ]:
        items = (catalog.completed(item, products) for item in details.items)
        for sku, name in {clean_text(item.sku): item.description for item in items if not item.weight_g}.items():
            if sku:
                found.setdefault(sku, UnweighedSku(sku, name)).orders += 1
    return sorted(found.values(), key=lambda each: (-each.orders, each.sku)), len(all_details) > MAX_ORDERS_READ
