"""Filling the gaps in an order's items from the products."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from labels.items import Item
from packages_app.models import Product
from packages_app.models.order_details import OrderDetails
from packages_app.validation import clean_text


def products_for(items: Iterable[Item]) -> dict[str, Product]:
    return Product.objects.in_bulk({clean_text(item.sku) for item in items} - {""})


def completed(item: Item, products: Mapping[str, Product]) -> Item:
    """What the item itself says stays."""
    if (product := products.get(clean_text(item.sku))) is None:
        return item
    return replace(
        item,
        description=item.description or product.name,
        weight_g=item.weight_g or product.weight_g,
        hs_code=item.hs_code or product.hs_code,
        origin_country=item.origin_country or product.origin_country,
    )


def given_weight(details: OrderDetails) -> int | None:
    """The order's own weight, with no help from the products."""
    return details.weight_g or details.contents_weight_g or total_weight(details.items)


def total_weight(items: Sequence[Item]) -> int | None:
    """None unless every item's weight and quantity are known."""
    if not items or not all(item.weight_g and item.quantity > 0 for item in items):
        return None
    return sum((item.weight_g or 0) * item.quantity for item in items)
