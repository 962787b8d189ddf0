"""What is to be picked for some orders, and the papers that say so."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from labels.chunking import chunked
from labels.documents import CaptionedCode, PickLine, pick_list_pdf, slips_pdf
from labels.models import Logo
from labels.pages import Slip
from packages_app.bench.sorting import bin_of, natural_key
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Order, OrderStatus, PickList
from packages_app.orders.resolving import catalog
from packages_app.orders.resolving.checking import combined_with
from packages_app.orders.resolving.resolver import ResolvedOrder, Resolver
from packages_app.validation import clean_text

MAX_ORDERS = 2_000


def save_selection(order_ids: Iterable[int]) -> PickList:
    ids = list(dict.fromkeys(order_ids))
    return PickList.objects.get_or_create(key=IdempotencyKey.of(ids, None).key, defaults={"order_ids": ids})[0]


@dataclass(frozen=True, slots=True)
class Picking:
    orders: list[ResolvedOrder]  # One for each box to fill: a combined order is with the one that it goes in.
    left_out: int

    @classmethod
    def of(cls, pick_list: PickList) -> Self:
        """Without the orders that were cancelled or erased, whether before they were selected or since."""
        selected = Order.objects.select_related("combined_into").in_bulk(pick_list.order_ids)
        leads = dict.fromkeys(selected[pk].lead for pk in pick_list.order_ids if pk in selected)
        wanted = [order for order in leads if order.status != OrderStatus.CANCELLED and not order.erased_at]
        combined = {pk: others for chunk in chunked(wanted) for pk, others in combined_with(chunk).items()}
        return cls(Resolver().resolve(wanted, combined), len(leads) - len(wanted))

    def count(self, status: OrderStatus) -> int:
        return sum(each.order.status == status for each in self.orders)

    def lines(self) -> list[PickLine]:
        """By bin and then SKU. Items that differ in their options, or have only a name, stay apart."""
        items = [item for each in self.orders for item in each.items if item.quantity > 0]
        products = catalog.products_for(items)
        lines: dict[tuple[str, str, str], PickLine] = {}
        for item in items:
            sku = clean_text(item.sku)
            new = PickLine(bin_of(item, products), sku, item.description, item.options)
            lines.setdefault((sku, "" if sku else item.description, item.options), new).quantity += item.quantity
        return sorted(lines.values(), key=lambda line: (natural_key(line.bin), natural_key(line.sku), line.name))


def list_document(picking: Picking) -> bytes:
    codes = [
        CaptionedCode(each.order.code, each.references or each.order.code, _contents(each)) for each in picking.orders
    ]
    return pick_list_pdf(picking.lines(), codes)


def slips_document(orders: Sequence[ResolvedOrder]) -> bytes:
    return slips_pdf(map(_slip, orders), Logo.current())


def _contents(resolved: ResolvedOrder) -> str:
    return ", ".join(f"{item.quantity} × {item.sku or item.description}" for item in resolved.items)


def _slip(resolved: ResolvedOrder) -> Slip:
    return Slip(
        resolved.references,
        None,
        resolved.sender.address,
        resolved.details.recipient,
        resolved.items,
        code=resolved.order.code,
        gift_message=resolved.gift_message,
        footer=resolved.sender.slip_footer,
    )
