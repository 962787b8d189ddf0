"""An order on the bench, and which of its items have been scanned."""

from dataclasses import dataclass, field
from typing import Self

from django.contrib.sessions.backends.base import SessionBase

from labels.items import Item
from packages_app.common.views import version_of
from packages_app.models import Order
from packages_app.orders.resolving import catalog
from packages_app.orders.resolving.checking import CheckedOrder, check
from packages_app.validation import clean_text

SESSION_KEY = "packing"


@dataclass(slots=True)
class Line:
    item: Item
    packed: int = 0

    @property
    def is_done(self) -> bool:
        return self.packed >= self.item.quantity

    @property
    def has_sku(self) -> bool:
        return bool(clean_text(self.item.sku))


@dataclass(slots=True)
class Packing:
    checked: CheckedOrder
    lines: list[Line] = field(default_factory=list)

    @classmethod
    def of(cls, order: Order) -> Self:
        [checked] = check([order])
        return cls(checked, [Line(item) for item in checked.resolved.items])

    @classmethod
    def resume(cls, session: SessionBase) -> Self | None:
        """If the order's items have changed meanwhile, the count starts over."""
        order_id, contents, counts = session.get(SESSION_KEY) or (None, "", [])
        if not (order := order_id and Order.objects.filter(pk=order_id, erased_at=None).first()):
            return None
        packing = cls.of(order.lead)
        if contents == packing._contents:
            for line, count in zip(packing.lines, counts, strict=True):
                line.packed = count
        return packing

    def keep(self, session: SessionBase) -> None:
        session[SESSION_KEY] = [self.order.pk, self._contents, [line.packed for line in self.lines]]

    @property
    def _contents(self) -> str:
        return version_of([(line.item.sku, line.item.options, line.item.quantity) for line in self.lines])

    @property
    def order(self) -> Order:
        return self.checked.resolved.order

    @property
    def units_left(self) -> int:
        return sum(line.item.quantity - line.packed for line in self.lines if not line.is_done)

    @property
    def unscannable(self) -> list[Line]:
        return [line for line in self.lines if not (line.has_sku or line.is_done)]

    def lines_for(self, code: str) -> list[Line]:
        """Those with this SKU, or whose product has this barcode."""
        if exact := [line for line in self.lines if line.has_sku and clean_text(line.item.sku) == code]:
            return exact
        products = catalog.products_for(line.item for line in self.lines)
        skus = {sku for sku, each in products.items() if each.barcode and _key(each.barcode) == _key(code)}
        skus |= {sku for line in self.lines if (sku := clean_text(line.item.sku)) and sku.casefold() == code.casefold()}
        return [line for line in self.lines if clean_text(line.item.sku) in skus]


def _key(barcode: str) -> str:
    """One product's UPC, EAN and GTIN-14 differ only in their leading zeros."""
    return barcode.zfill(14) if barcode.isdecimal() and len(barcode) >= 8 else barcode.casefold()
