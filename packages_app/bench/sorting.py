"""The order in which shelves are walked, and in which a batch is printed."""

import re
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import F, QuerySet

from labels.items import Item
from packages_app.models import Package, PrintRun, Product
from packages_app.orders.resolving import catalog
from packages_app.validation import clean_text

Sort = PrintRun.Sort
NaturalKey = tuple[bool, str]


def natural_key(text: str) -> NaturalKey:
    """`A2` comes before `a10`, and an empty text comes last."""
    return not text, re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text.casefold())


def bin_of(item: Item, products: Mapping[str, Product]) -> str:
    product = products.get(clean_text(item.sku))
    return product.bin if product else ""


def sorted_ids(packages: QuerySet[Package], sort: str) -> list[int]:
    """Boxes with the same contents end up together. Ties keep their row order."""
    by_row = packages.order_by(F("batch").asc(nulls_first=True), "row", "pk")
    if sort == Sort.ROW:
        return list(by_row.values_list("pk", flat=True))
    contents: dict[int, Sequence[Item]] = dict(by_row.values_list("pk", "items"))
    products = catalog.products_for(item for items in contents.values() for item in items) if sort == Sort.BIN else {}
    return sorted(contents, key=lambda pk: (not contents[pk], _contents_key(contents[pk], products)))


def _contents_key(items: Iterable[Item], products: Mapping[str, Product]) -> list[tuple[NaturalKey, NaturalKey, int]]:
    return sorted((natural_key(bin_of(item, products)), natural_key(item.sku), item.quantity) for item in items)
