"""Whether two lists name the same items, though one may lack the SKUs or the descriptions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace

from labels.items import Item
from packages_app.models.order import reference_key
from packages_app.validation.text import folded

ItemKey = Callable[[Item], str]


def _sku_or_description(item: Item) -> str:
    return reference_key(item.sku) or folded(item.description)


def quantities(items: Iterable[Item], key: ItemKey = _sku_or_description) -> Counter[str]:
    counts = Counter[str]()
    for item in items:
        counts[key(item)] += item.quantity
    return counts


def items_differ(one: Sequence[Item], other: Sequence[Item]) -> bool:
    """An empty list says nothing about the items, so it differs from none."""
    key = _shared_key(one, other)
    return bool(one and other) and quantities(one, key) != quantities(other, key)


def completed_from(new: Sequence[Item], old: Sequence[Item]) -> tuple[Item, ...]:
    """The new items, with what they lack taken from the one old item of the same name."""
    key = _shared_key(new, old)
    counts = Counter(map(key, old))
    known = {key(item): item for item in old if key(item) and counts[key(item)] == 1}

    def completed(item: Item) -> Item:
        if not (earlier := known.get(key(item))):
            return item
        gaps = [each.name for each in fields(Item) if getattr(item, each.name) in (None, "")]
        if item.value is None:
            gaps.append("currency")
        if earlier.sku:  # A spreadsheet drops a SKU's leading zeros.
            gaps.append("sku")
        return replace(item, **{name: getattr(earlier, name) for name in gaps})

    return tuple(map(completed, new))


def counted_like(uncounted: Sequence[Item], old: Sequence[Item]) -> tuple[Item, ...]:
    """The items, with the quantities of the old ones that have the same name and as many lines."""
    key = _shared_key(uncounted, old)
    lines, old_lines = Counter(map(key, uncounted)), defaultdict(list)
    for item in reversed(old):
        old_lines[key(item)].append(item)
    paired = {name: items for name, items in old_lines.items() if len(items) == lines[name]}

    def counted(item: Item) -> Item:
        if key(item) not in paired or (earlier := paired[key(item)].pop()).quantity == item.quantity:
            return item
        # Without the quantity, a line's total was taken for that of one unit.
        amounts = {name: getattr(earlier, name) for name in ("quantity", "value", "currency", "weight_g")}
        return replace(item, **amounts)

    return tuple(map(counted, uncounted))


def _shared_key(*lists: Sequence[Item]) -> ItemKey:
    if all(any(item.sku for item in items) for items in lists):
        return _sku_or_description
    if all(any(item.description for item in items) for items in lists):
        return lambda item: folded(item.description)
    return lambda _item: ""  # Only the count can be compared.
