"""Orders as the API returns them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from django.db.models import QuerySet
from pydantic import BaseModel, Field

from labels.chunking import chunked
from labels.items import Item
from labels.money import Money
from packages_app.imports import SourceState
from packages_app.models import Order, OrderReason, OrderStatus, Package, Shop
from packages_app.models.package import LIVE
from packages_app.orders.api.new_orders import KEY_PREFIX
from packages_app.orders.explaining import explain
from packages_app.orders.intake.receiving import Outcome, Received
from packages_app.orders.resolving import catalog
from packages_app.orders.resolving.checking import check
from packages_app.packages.api.schemas import Address
from packages_app.validation import clean_address


class StoredOrder(BaseModel):
    id: int
    reference: str
    source: str = Field(description="`file`, `api` or `shop`.")
    source_key: str | None = Field(description="The id that you sent with it.")
    shop: str | None = Field(description="The name of the shop that it came from.")
    state: SourceState = Field(description="What its source last said.")
    status: OrderStatus
    reason: str | None = Field(description="Why it cannot be bought.")
    reason_code: OrderReason | None
    recipient: Address
    items: list[Item] = Field(description="Completed from the products.")
    weight_g: int | None = Field(description="Of its first box, packed.")
    shipping_method: str
    service: str
    provider: str | None
    sender: str | None
    box: str | None
    options: dict[str, Any] = Field(description="Its own and the rules'.")
    note: str
    gift_message: str
    tags: list[str]
    value: Money | None
    invoice_key: str
    metadata: dict[str, str]
    ordered_at: datetime
    ship_by: date | None
    created_at: datetime
    combined_into: int | None = Field(description="The order in whose box it goes.")
    problems: dict[str, str] = Field(description="What must be fixed before it can be bought, by field.")
    warnings: list[str] = Field(description="`cancelled_after_label` or `changed_after_label`.")
    packages: list[int] = Field(description="Their ids, oldest first, with those that were cancelled or voided.")


class OrderList(BaseModel):
    items: list[StoredOrder]
    count: int


@dataclass(slots=True)  # A model for each row of a large file would take more memory than its orders.
class ReceivedOrder:
    row: Annotated[int, Field(description="Its row in the file, or its place in the list, from 1.")]
    reference: str
    outcome: Outcome | Literal["skipped"]
    id: int | None = None
    status: OrderStatus | None = None
    reason: str | None = None
    problems: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, received: Received) -> Self:
        incoming = received.incoming
        result = cls(row=incoming.row, reference=incoming.details.reference, outcome=received.outcome)
        if order := received.order:
            result.id, result.status, result.reason = order.pk, OrderStatus(order.status), explain(order) or None
            result.problems = received.checked.problems if received.checked else {}
        elif received.repeats_row:
            result.reason = f"It repeats row {received.repeats_row}."
        else:
            result.reason = f"{OrderReason(incoming.state.value).label}."
        return result


class ReceivedOrders(BaseModel):
    items: list[ReceivedOrder]
    counts: dict[str, int] = Field(description="By outcome.")


def stored_orders(found: QuerySet[Order]) -> list[StoredOrder]:
    orders = list(found.prefetch_related("provider", "sender", "box", "combined_into"))
    return [stored for chunk in chunked(orders) for stored in _stored(chunk)]


def _stored(orders: Sequence[Order]) -> list[StoredOrder]:
    unbought = [each for each in orders if not (each.has_packages or each.combined_into_id or each.erased_at)]
    problems = {each.resolved.order.pk: each.problems for each in check(unbought)} if unbought else {}
    all_details = [order.details for order in orders]
    products = catalog.products_for(item for details in all_details for item in details.items)
    package_ids, warnings = defaultdict(list), defaultdict(set)
    packages = Package.objects.filter(order__in={order.combined_into_id or order.pk for order in orders})
    for order_id, pk, status, warning in packages.order_by("pk").values_list("order", "pk", "status", "warning"):
        package_ids[order_id].append(pk)
        if warning and status in LIVE:
            warnings[order_id].add(warning)

    shop_names = Shop.names_by_source()
    stored = []
    for order, details in zip(orders, all_details, strict=True):
        recipient, _problems = clean_address(details.recipient.to_json())
        lead_id = order.combined_into_id or order.pk
        stored.append(
            StoredOrder(
                id=order.pk,
                reference=order.reference,
                source="shop" if order.source in shop_names else order.source,
                source_key=order.source_key[len(KEY_PREFIX) :] if order.source_key.startswith(KEY_PREFIX) else None,
                shop=shop_names.get(order.source),
                state=SourceState(order.source_state),
                status=OrderStatus(order.status),
                reason=explain(order) or None,
                reason_code=OrderReason(order.reason) if order.reason else None,
                recipient=Address.model_construct(**recipient.to_json()),
                items=[catalog.completed(item, products) for item in details.items],
                weight_g=order.weight_g,
                shipping_method=details.shipping_method,
                service=order.service,
                provider=order.provider.name if order.provider else None,
                sender=order.sender.title if order.sender else None,
                box=order.box.name if order.box else None,
                options=order.options.to_json() if order.options else {},
                note=details.note,
                gift_message=details.gift_message,
                tags=list(details.tags),
                value=details.value,
                invoice_key=details.invoice_key,
                metadata=details.metadata,
                ordered_at=order.ordered_at,
                ship_by=order.ship_by,
                created_at=order.created_at,
                combined_into=order.combined_into_id,
                problems=problems.get(order.pk, {}),
                warnings=sorted(warnings[lead_id]),
                packages=package_ids[lead_id],
            )
        )
    return stored
