"""What is remembered from one file to the next: its columns by layout, and weights by SKU."""

from collections.abc import Iterable, Mapping, Sequence

from labels.chunking import chunked
from packages_app.imports import ImportedOrder, Table, guess_mapping
from packages_app.models import Layout, SkuWeight
from packages_app.validation import clean_text

SKU_LENGTH = 200


def mapping_for(table: Table) -> dict[int, str]:
    saved = Layout.objects.filter(pk=table.fingerprint).values_list("mapping", flat=True).first()
    return {int(column): target for column, target in saved.items()} if saved else guess_mapping(table)


def is_known_layout(table: Table) -> bool:
    return Layout.objects.filter(pk=table.fingerprint).exists()


def defaults_for(table: Table) -> dict[str, str]:
    return Layout.objects.filter(pk=table.fingerprint).values_list("defaults", flat=True).first() or {}


def remember_layout(table: Table, mapping: Mapping[int, str], defaults: Mapping[str, str]) -> None:
    # Without headers, a layout is only a number of columns, which an unrelated file may share.
    if table.header_row:
        corrected = None if mapping == guess_mapping(table) else mapping
        Layout.objects.update_or_create(pk=table.fingerprint, defaults={"mapping": corrected, "defaults": defaults})


def sku_quantities(order: ImportedOrder) -> dict[str, int]:
    """How many of each SKU it holds. Empty unless that is known for every item."""
    counts: dict[str, int] = {}
    for item in order.items:
        sku, quantity = clean_text(item.sku), item.quantity
        if not (0 < len(sku) <= SKU_LENGTH and quantity > 0):
            return {}
        counts[sku] = counts.get(sku, 0) + quantity
    return counts


def lacks_weight(order: ImportedOrder) -> bool:
    """A weight that is there but cannot be read is a problem to show, not a gap to fill."""
    return order.weight_g is None and "weight_g" not in order.problems


def sku_weights(skus: Iterable[str]) -> dict[str, int]:
    wanted, found = list(skus), dict[str, int]()
    for chunk in chunked(wanted):
        found.update(SkuWeight.objects.filter(pk__in=chunk).values_list("pk", "weight_g"))
    return found


def weights_by_sku(orders: Sequence[ImportedOrder], typed: Mapping[str, int] | None = None) -> dict[int, int]:
    """Grams by row, for the orders without a weight whose every SKU has one."""
    held = {order.row: counts for order in orders if lacks_weight(order) and (counts := sku_quantities(order))}
    each = sku_weights({sku for counts in held.values() for sku in counts}) | dict(typed or {})
    return {
        row: sum(each[sku] * count for sku, count in counts.items())
        for row, counts in held.items()
        if counts.keys() <= each.keys()
    }


def remember_weights(grams_by_sku: Mapping[str, int]) -> None:
    weights = [SkuWeight(sku=sku, weight_g=grams) for sku, grams in grams_by_sku.items()]
    SkuWeight.objects.bulk_create(weights, update_conflicts=True, unique_fields=["sku"], update_fields=["weight_g"])
