"""Saving many products at once."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from labels.chunking import chunked_for_writing
from packages_app.models import Product
from packages_app.orders.products.reading import FIELDS
from packages_app.orders.refreshing import refresh_for_skus
from packages_app.packages.locking import lock_references

PRODUCTS_PER_TRANSACTION = 5000  # Each transaction may mark every order in the queue.


@dataclass(slots=True)
class Saved:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


def merge_products(products: Iterable[Product]) -> Saved:
    """A value that a product lacks leaves the stored one alone."""
    saved = Saved()
    for chunk in chunked_for_writing(products, PRODUCTS_PER_TRANSACTION):
        with transaction.atomic():
            lock_references(exclusive=True)
            stored = Product.objects.in_bulk([product.sku for product in chunk])
            changed = [product for product in chunk if _fill_gaps(product, stored.get(product.sku))]
            Product.objects.bulk_create(changed, update_conflicts=True, unique_fields=["sku"], update_fields=FIELDS)
            refresh_for_skus([product.sku for product in changed])
        added = len(chunk) - len(stored)
        saved.added += added
        saved.updated += len(changed) - added
        saved.unchanged += len(chunk) - len(changed)
    return saved


def _fill_gaps(product: Product, stored: Product | None) -> bool:
    """Returns whether the product is then new or different."""
    if stored is None:
        return True
    for name in FIELDS:
        setattr(product, name, getattr(product, name) or getattr(stored, name))
    return any(getattr(product, name) != getattr(stored, name) for name in FIELDS)
