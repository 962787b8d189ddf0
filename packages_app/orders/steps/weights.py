"""Weights for the orders that have none: by product, or one for all the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from django.db.models import QuerySet

from packages_app.models import Order, Product
from packages_app.models.product import MAX_SKU_LENGTH
from packages_app.orders import actions
from packages_app.orders.resolving.resolver import Origin, ResolvedOrder
from packages_app.orders.steps.scope import MAX_EXAMINED, refresh_queue, resolved, with_problem
from packages_app.validation import clean_text


@dataclass(slots=True)
class UnweighedProduct:
    sku: str
    description: str
    orders: int = 0


def _candidates(orders: QuerySet[Order]) -> QuerySet[Order]:
    return with_problem(orders, "weight_g").filter(weight_g=None)


def unweighed(orders: QuerySet[Order], limit: int | None = MAX_EXAMINED) -> Iterator[ResolvedOrder]:
    """An order whose weight is given but unreadable is not among them, since no default may hide that."""
    found = resolved(_candidates(orders), limit)
    return (each for each in found if not each.weight_g and each.origins.get("weight_g") == Origin.DEFAULT)


def products_in(orders: list[ResolvedOrder]) -> list[UnweighedProduct]:
    """The most ordered come first."""
    found: dict[str, UnweighedProduct] = {}
    for each in orders:
        for sku, name in {clean_text(item.sku): item.description for item in each.items if not item.weight_g}.items():
            if 0 < len(sku) <= MAX_SKU_LENGTH:
                found.setdefault(sku, UnweighedProduct(sku, name)).orders += 1
    return sorted(found.values(), key=lambda product: -product.orders)


def weigh_products(grams_by_sku: Mapping[str, int], orders: QuerySet[Order]) -> None:
    products = [Product(sku=sku[:MAX_SKU_LENGTH], weight_g=grams) for sku, grams in grams_by_sku.items()]
    Product.objects.bulk_create(products, update_conflicts=True, unique_fields=["sku"], update_fields=["weight_g"])
    refresh_queue(first=_candidates(orders))


def weigh_the_rest(grams: int, orders: QuerySet[Order]) -> int:
    return actions.edit([each.order.pk for each in unweighed(orders, limit=None)], {"weight_g": grams})
