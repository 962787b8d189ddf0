"""What an upload would buy. The preview shows the plan, and Buy makes a batch of it."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

from labels.models import Provider
from packages_app.imports import ImportedOrder, Table, read_orders
from packages_app.models import Sender
from packages_app.orders import remembered, services
from packages_app.orders.checking import CheckedRow, RowAction, check
from packages_app.orders.choices import Choices
from packages_app.orders.rows import Row
from packages_app.validation import parse_weight

REMEMBERED_SETTINGS = ("country", "weight_unit", "length_unit", "currency")
DISPLAY_ORDER = {RowAction.FIX: 0, RowAction.SKIP: 1, RowAction.BUY: 2}


class WeightSource(StrEnum):
    FILE = "file"
    TYPED = "typed"
    SKU = "sku"
    DEFAULT = "default"


@dataclass(frozen=True, slots=True)
class PreviewRow:
    checked: CheckedRow
    weight_source: WeightSource
    typed_weight: str

    @property
    def is_duplicate(self) -> bool:
        each = self.checked
        return each.action == RowAction.SKIP or "duplicate" in each.problems or each.row.allow_duplicate


@dataclass(slots=True)
class Product:
    """A SKU in orders that have no weight."""

    sku: str
    description: str
    orders: int = 0
    weight_g: int | None = None
    typed: str = ""
    problem: str = ""


@dataclass(slots=True)
class _ParsedWeights:
    grams: dict[str, int] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)


def _parse_weights(texts: dict[str, str], unit: str) -> _ParsedWeights:
    read = _ParsedWeights()
    for key, text in texts.items():
        try:
            if text:
                read.grams[key] = parse_weight(text, unit or None)
        except ValueError as error:
            read.problems[key] = str(error)
    return read


class Plan:
    def __init__(
        self, table: Table, mapping: dict[int, str], choices: Choices, provider: Provider, sender: Sender
    ) -> None:
        self.table, self.mapping, self.choices, self.provider, self.sender = table, mapping, choices, provider, sender
        settings = {"country": sender.address.country} | remembered.defaults_for(table) | choices.settings
        self.service = choices.service.get(str(provider.pk), "")
        self.settings = settings | {"provider": str(provider.pk), "sender": str(sender.pk), "service": self.service}
        unit = settings.get("weight_unit", "")
        self.read = read_orders(
            table,
            mapping,
            default_country=settings["country"],
            weight_unit=unit,
            length_unit=settings.get("length_unit", ""),
        )
        self._by_row = _parse_weights(choices.row_weights, unit)
        self._by_sku = _parse_weights(choices.sku_weights, unit)
        self._default = _parse_weights({"weight": settings.get("weight", "")}, unit)
        self.entries = self._entries()
        self.counts = Counter(entry.checked.action for entry in self.entries)

    def _entries(self) -> list[PreviewRow]:
        from_skus = remembered.weights_by_sku(self.read.orders, self._by_sku.grams)
        again, currency = set(self.choices.ship_again), self.settings.get("currency", "").upper()
        rows, notes = [], []
        for order in self.read.orders:
            key = str(order.row)
            grams, weight_source = self._weight(order, from_skus)
            row = Row.from_order(order, weight_g=grams, currency=currency, allow_duplicate=order.row in again)
            if problem := self._by_row.problems.get(key):
                row.shipment_input.weight_g = None
                row.problems["weight_g"], row.typed["weight_g"] = problem, self.choices.row_weights[key]
            rows.append(row)
            notes.append((weight_source, self.choices.row_weights.get(key, "")))
        chosen = self.choices.methods.get(str(self.provider.pk))
        self.methods = services.assign(rows, self.provider, self.service, chosen)
        checked = check(rows, self.provider, self.sender)
        return [PreviewRow(each, *note) for each, note in zip(checked, notes, strict=True)]

    def _weight(self, order: ImportedOrder, from_skus: dict[int, int]) -> tuple[int | None, WeightSource]:
        if self.choices.row_weights.get(str(order.row)):
            return self._by_row.grams.get(str(order.row)), WeightSource.TYPED
        if order.row in from_skus:
            return from_skus[order.row], WeightSource.SKU
        if remembered.lacks_weight(order) and self._default.grams:
            return self._default.grams["weight"], WeightSource.DEFAULT
        return None, WeightSource.FILE

    @property
    def default_weight_problem(self) -> str:
        return self._default.problems.get("weight", "")

    @property
    def has_unreadable_settings(self) -> bool:
        return bool(self._default.problems or any(product.problem for product in self.products()))

    @property
    def undecided_methods(self) -> int:
        return sum(not method.service for method in self.methods)

    def fingerprint(self) -> str:
        """Equal for two plans only if they would buy the same."""
        digest = hashlib.sha256(str(self.provider.pk).encode())
        for each in (entry.checked for entry in self.entries):
            digest.update(repr((each.row.number, each.action, each.shipment)).encode())
        return digest.hexdigest()

    def unused_columns(self) -> list[str]:
        """For a layout's first file, where one of them may hold a piece of the address."""
        if remembered.is_known_layout(self.table):
            return []
        unmapped = (column for column in range(len(self.table.headers)) if column not in self.mapping)
        return [self.table.headers[column] for column in unmapped if self.table.examples(column)]

    def problems_first(self) -> list[PreviewRow]:
        return sorted(self.entries, key=lambda entry: DISPLAY_ORDER[entry.checked.action])

    def problems_by_field(self) -> list[tuple[str, int]]:
        to_fix = (entry.checked for entry in self.entries if entry.checked.action == RowAction.FIX)
        return Counter(name for each in to_fix for name in each.problems).most_common()

    def products(self) -> list[Product]:
        """Those still without a weight come first, and the most ordered before the rest."""
        found: dict[str, Product] = {}
        for order in filter(remembered.lacks_weight, self.read.orders):
            for sku in remembered.sku_quantities(order):
                if sku not in found:
                    names = (item.description for item in order.items if item.sku == sku)
                    found[sku] = Product(sku, next(names, ""))
                found[sku].orders += 1
        known = remembered.sku_weights(found) | self._by_sku.grams
        for sku, product in found.items():
            product.weight_g, product.typed = known.get(sku), self.choices.sku_weights.get(sku, "")
            product.problem = self._by_sku.problems.get(sku, "")
        return sorted(found.values(), key=lambda each: (not each.problem, bool(each.weight_g), -each.orders))

    def remember_choices(self) -> None:
        """Save the columns, weights and services for the next upload."""
        defaults = {name: self.settings.get(name, "") for name in REMEMBERED_SETTINGS}
        remembered.remember_layout(self.table, self.mapping, defaults)
        remembered.remember_weights(self._single_item_weights() | self._by_sku.grams)
        services.remember(self.provider, self.methods)

    def _single_item_weights(self) -> dict[str, int]:
        """Only a box with one item in it tells what that item weighs, packed."""
        learnt = {}
        for order in self.read.orders:
            if grams := self._by_row.grams.get(str(order.row)):
                counts = remembered.sku_quantities(order)
                if sum(counts.values()) == 1:
                    learnt[next(iter(counts))] = grams
        return learnt
