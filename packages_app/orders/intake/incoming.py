"""An order as its source gives it, before Labelkeep knows whether it has seen it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from labels.money import Money
from labels.shipment import Address
from packages_app.imports import ImportedOrder, ImportResult, SkippedOrder, SourceState
from packages_app.imports.result import Unsaid
from packages_app.models.order_details import ExtraBox, OrderDetails
from packages_app.orders.following.same_items import counted_like
from packages_app.orders.statuses import ENDED_STATES


@dataclass(frozen=True, slots=True, kw_only=True)
class IncomingOrder:
    details: OrderDetails
    state: SourceState = SourceState.TO_SHIP
    row: int = 0
    source_key: str = ""  # With one, the order is known by this alone, and may share its reference with others.
    allow_duplicate: bool = False
    may_repeat: int | None = None  # An order whose box may already hold these items. If this one is new, it is held.
    may_readdress: bool = True  # False where another address under a labelled reference is a mistake, not a move.
    unsaid: Unsaid = field(default_factory=Unsaid)

    @property
    def is_anonymous(self) -> bool:
        """Marketplaces blank the name and street of an order that has ended."""
        recipient = self.details.recipient
        return self.state in ENDED_STATES and not (recipient.name or recipient.street1)

    def with_quantities_from(self, known: OrderDetails) -> OrderDetails:
        """Its details. A file with no quantity column lists each item once, which says nothing of how many."""
        if not self.unsaid.quantities or (items := counted_like(self.details.items, known.items)) == self.details.items:
            return self.details
        return replace(self.details, items=items, contents_weight_g=None)  # That was the weight of one of each.

    @classmethod
    def from_file(cls, order: ImportedOrder, *, currency: str = "", unsaid: Unsaid | None = None) -> Self:
        """`currency` is for the amounts that name none."""
        details = OrderDetails(
            reference=order.reference,
            recipient=Address(**order.recipient),
            items=tuple(item.with_default_currency(currency) for item in order.items),
            weight_g=None if order.weight_is_from_items else order.weight_g,
            contents_weight_g=order.weight_g if order.weight_is_from_items else None,
            length_mm=order.length_mm,
            width_mm=order.width_mm,
            height_mm=order.height_mm,
            extra_boxes=tuple(
                ExtraBox(weight_g=box.weight_g, length_mm=box.length_mm, width_mm=box.width_mm, height_mm=box.height_mm)
                for box in order.extra_boxes
            ),
            shipping_method=order.shipping_method,
            service=order.service,
            signature=order.signature,
            insurance=_in_currency(order.insurance, "" if order.value else currency),
            packaging=order.packaging,
            ship_date=order.ship_date,
            duties_paid_by=order.duties_paid_by,
            note=order.note,
            gift_message=order.gift_message,
            tags=order.tags,
            ordered_at=order.ordered_at,
            ship_by=order.ship_by,
            value=_in_currency(order.value, currency),
            invoice_key=order.invoice_key,
            problems={path: str(message) for path, message in order.problems.items()},
            raw_values=order.typed,
        )
        unsaid = unsaid or Unsaid()
        if "country" in unsaid.address_parts and not order.has_assumed_country:  # It shares a cell with the street.
            unsaid = replace(unsaid, address_parts=unsaid.address_parts - {"country"})
        return cls(details=details, state=order.state, row=order.row, unsaid=unsaid)


def _in_currency(money: Money | None, default: str) -> Money | None:
    return money and Money(money.amount, money.currency or default)


@dataclass(frozen=True, slots=True)
class _OrdersInFile:
    read: ImportResult
    currency: str

    def __iter__(self) -> Iterator[IncomingOrder]:
        for order in self.read.all_orders:
            yield IncomingOrder.from_file(order, currency=self.currency, unsaid=self.read.unsaid)


def orders_in(read: ImportResult, *, currency: str = "") -> tuple[Iterable[IncomingOrder], list[SkippedOrder]]:
    """A file's orders in every state, and its rows that are no orders. The orders are built anew on each pass."""
    order_rows = set(read.not_to_ship.rows)
    return _OrdersInFile(read, currency), [row for row in read.skipped if row.row not in order_rows]
