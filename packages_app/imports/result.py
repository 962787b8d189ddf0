"""The orders that were read from a file, and what the reader left out or could not decide."""

import heapq
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum
from itertools import groupby
from typing import Literal

from labels.items import Item
from labels.money import Money
from labels.options import DutyPayer, Packaging, Signature
from labels.serialization import type_adapter

ORDERS_PER_BLOCK = 250


class SourceState(StrEnum):
    """What the file says of an order."""

    TO_SHIP = "to_ship"
    UNPAID = "unpaid"
    HIGH_RISK = "high_risk"
    HELD = "held"  # By the shop, for a reason of its own.
    CANCELLED = "cancelled"  # Also refunded.
    SHIPPED = "shipped"
    NOTHING_TO_SHIP = "nothing_to_ship"


@dataclass(slots=True)
class ImportedBox:
    weight_g: int | None = None
    length_mm: int | None = None
    width_mm: int | None = None
    height_mm: int | None = None


@dataclass(slots=True)
class ImportedOrder:
    row: int
    reference: str = ""
    recipient: dict[str, str] = field(default_factory=dict)
    has_assumed_country: bool = False  # Its rows name none.
    # The first box. `boxes` gives it together with any others.
    weight_g: int | None = None
    length_mm: int | None = None
    width_mm: int | None = None
    height_mm: int | None = None
    extra_boxes: list[ImportedBox] = field(default_factory=list)
    # True if the weight is the sum of the items' weights, and so includes no packaging.
    weight_is_from_items: bool = False
    shipping_method: str = ""
    service: str = ""
    signature: Signature | Literal["", "none"] = ""
    insurance: Money | None = None  # Its currency is "" if the file names none.
    packaging: Packaging | Literal["", "none"] = ""
    ship_date: date | None = None
    duties_paid_by: DutyPayer | Literal[""] = ""
    items: list[Item] = field(default_factory=list)
    state: SourceState = SourceState.TO_SHIP
    source_id: str = ""  # The shop's own id, where it differs from the reference.
    note: str = ""
    gift_message: str = ""
    tags: tuple[str, ...] = ()
    ship_by: date | None = None
    ordered_at: datetime | None = None  # Always aware. A time with no zone is taken to be in the site's.
    value: Money | None = None  # Its currency is "" if the file names none.
    invoice_key: str = ""  # The 44 characters of an NF-e.
    problems: dict[str, str] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=dict)

    @property
    def boxes(self) -> list[ImportedBox]:
        """At least one, even if nothing is known of it."""
        return [ImportedBox(self.weight_g, self.length_mm, self.width_mm, self.height_mm), *self.extra_boxes]

    def add_problem(self, name: str, problem: str, typed: str = "") -> None:
        """Record a field's first problem, and the cell that could not be read."""
        if name not in self.problems:
            self.problems[name] = str(problem)
            if typed:
                self.typed[name] = typed


class PackedOrders:
    """Orders that are added in any order, and read back in the file's. They are kept as compressed JSON."""

    def __init__(self) -> None:
        self.rows: list[int] = []
        self._loose: list[ImportedOrder] = []
        self._blocks: dict[int, list[bytes]] = defaultdict(list)  # By the stretch of rows that they are from.

    def add(self, order: ImportedOrder) -> None:
        self.rows.append(order.row)
        self._loose.append(order)
        if len(self._loose) == ORDERS_PER_BLOCK:
            self._pack()

    def _pack(self) -> None:
        for stretch, orders in groupby(self._loose, lambda order: order.row // ORDERS_PER_BLOCK):
            text = type_adapter(list[ImportedOrder]).dump_json(list(orders), exclude_defaults=True)
            self._blocks[stretch].append(zlib.compress(text, level=1))
        self._loose = []

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[ImportedOrder]:
        self._pack()
        for stretch in sorted(self._blocks):
            texts = map(zlib.decompress, self._blocks[stretch])
            orders = (order for text in texts for order in type_adapter(list[ImportedOrder]).validate_json(text))
            yield from sorted(orders, key=lambda order: order.row)


@dataclass(frozen=True, slots=True)
class SkippedOrder:
    row: int
    reference: str
    reason: str


@dataclass(frozen=True, slots=True)
class UnusedColumn:
    column: int
    header: str
    example: str


@dataclass(frozen=True, slots=True)
class ColumnQuestion:
    """A doubt about the columns that only a person can settle."""

    target: str  # A key of TARGETS.
    columns: tuple[int, ...]  # Those in doubt. Empty if no column fits.
    message: str


@dataclass(frozen=True, slots=True)
class Unsaid:
    """What a file has no column for, so that its silence changes nothing on an order that is already known."""

    address_parts: frozenset[str] = frozenset()
    states: frozenset[SourceState] = frozenset()
    quantities: bool = False


@dataclass(slots=True)
class ImportResult:
    orders: PackedOrders = field(default_factory=PackedOrders)  # Only those whose state is TO_SHIP.
    not_to_ship: PackedOrders = field(default_factory=PackedOrders)  # Those in any other state, read just as fully.
    # The reason for each order in `not_to_ship`, under the same row number, and for each row that is no order.
    skipped: list[SkippedOrder] = field(default_factory=list)
    unused_columns: list[UnusedColumn] = field(default_factory=list)
    # Empty once the mapping is confirmed. Until then, the orders that a question affects also have it as a problem.
    questions: list[ColumnQuestion] = field(default_factory=list)
    needs_weight_unit: bool = False
    needs_length_unit: bool = False
    # Where the orders to ship go whose items have a value but no currency.
    countries_without_currency: set[str] = field(default_factory=set)
    unsaid: Unsaid = field(default_factory=Unsaid)

    @property
    def all_orders(self) -> Iterator[ImportedOrder]:
        """In every state, in the file's order."""
        return heapq.merge(self.orders, self.not_to_ship, key=lambda order: order.row)
