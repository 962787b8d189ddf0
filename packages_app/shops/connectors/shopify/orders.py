"""What a part of a Shopify order says, in Labelkeep's terms."""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from fractions import Fraction

from django.utils import timezone

from labels.items import Item
from labels.shipment import Address
from packages_app.imports import SourceState
from packages_app.imports.mapped_rows import DISTRICT_MARK
from packages_app.imports.recipients import split_brazilian_street
from packages_app.models.order_details import OrderDetails
from packages_app.shops.connectors.base import ShopOrder
from packages_app.shops.connectors.shopify.parts import Part, PartId, lines_to_ship
from packages_app.shops.connectors.shopify.replies import FulfillmentOrder, Line, Order, number_in
from packages_app.validation.measures import WEIGHT_UNITS
from packages_app.validation.text import clean_text

PAID_STATUSES = ("PAID", "PARTIALLY_REFUNDED", "AUTHORIZED")
UNDONE_STATUSES = ("REFUNDED", "VOIDED")
CASH_ON_DELIVERY = "Cash on Delivery (COD)"
TAX_ID_KEYS = ("SHIPPING_CREDENTIAL_BR", "TAX_CREDENTIAL_BR")
SURELY_VISIBLE = timedelta(days=59)  # An app without `read_all_orders` sees the last 60 days.


def shop_order(part: Part, *, is_test_shop: bool) -> ShopOrder:
    work = (part.ready or part.held) if part.is_current else []
    state = _state(part, has_work=bool(work) and (is_test_shop or not part.order.test))
    details = _details(part.order, work) if work else None
    return ShopOrder(id=str(part.id), state=state, details=details, earlier_ids=tuple(map(str, part.id.earlier)))


def missing_order(part_id: PartId) -> ShopOrder:
    is_deleted = timezone.now().date() - part_id.created_on < SURELY_VISIBLE
    return ShopOrder(id=str(part_id), state=SourceState.CANCELLED if is_deleted else SourceState.HELD, details=None)


def _state(part: Part, *, has_work: bool) -> SourceState:
    order = part.order
    if order.cancelled_at or order.display_financial_status in UNDONE_STATUSES:
        return SourceState.CANCELLED
    if part.fulfillment or (part.precedes_a_fulfillment and not has_work):
        return SourceState.SHIPPED
    if not has_work:
        return SourceState.NOTHING_TO_SHIP
    # A person can overrule one state at a time, so the gravest comes first.
    if order.recommendation == "CANCEL":
        return SourceState.HIGH_RISK
    is_paid_later = order.display_financial_status == "PENDING" and CASH_ON_DELIVERY in order.payment_gateway_names
    if order.display_financial_status not in PAID_STATUSES and not is_paid_later:
        return SourceState.UNPAID
    return SourceState.TO_SHIP if part.ready else SourceState.HELD


def _details(order: Order, work: Sequence[FulfillmentOrder]) -> OrderDetails:
    lines = sorted((line for each in work for line in lines_to_ship(each)), key=lambda x: number_in(x.order_line_id))
    quantities = Counter[str]()
    for line in lines:
        quantities[line.order_line_id] += line.remaining_quantity
    is_weighed = all(map(_grams, lines))
    return OrderDetails(
        reference=clean_text(order.name),
        recipient=recipient_of(order),
        items=tuple({line.order_line_id: item_of(line, quantities[line.order_line_id]) for line in lines}.values()),
        contents_weight_g=math.ceil(sum(_grams(x) * x.remaining_quantity for x in lines)) if is_weighed else None,
        shipping_method=next((clean_text(each.method_name) for each in work if each.method_name), ""),
        note="\n".join(map(clean_text, order.note.splitlines())).strip(),
        tags=tuple(map(clean_text, (*order.tags, f"location:{work[0].location_name}"))),
        ordered_at=order.created_at,
        ship_by=min((each.fulfill_by.date() for each in work if each.fulfill_by), default=None),
    )


def item_of(line: Line, quantity: int) -> Item:
    return Item(
        sku=clean_text(line.sku),
        description=clean_text(line.product_title),
        options="" if line.variant_title == "Default Title" else clean_text(line.variant_title),
        quantity=quantity,
        value=line.price.amount,
        currency=line.price.currency_code,
        weight_g=math.ceil(_grams(line)) or None,
        line_id=str(number_in(line.order_line_id)),
    )


def _grams(line: Line) -> Fraction:
    if line.weight is None:
        return Fraction()
    return Fraction(line.weight.value) * WEIGHT_UNITS[line.weight.unit.lower().removesuffix("s")]


def recipient_of(order: Order) -> Address:
    if (address := order.shipping_address) is None:
        return Address()
    street2, _mark, district = address.address2.partition(DISTRICT_MARK)
    localized = {field.key: field.value for field in order.localized_fields}
    given = {
        "name": address.name,
        "company": address.company,
        "street1": address.address1,
        "street2": street2.rstrip(", "),
        "district": district,
        "city": address.city,
        "state": address.province_code,
        "postal_code": address.zip,
        "country": address.country,
        "phone": address.phone or order.phone,
        "email": order.email,
        "tax_id": next(filter(None, map(localized.get, TAX_ID_KEYS)), ""),
    }
    parts = {name: clean_text(text) for name, text in given.items()}
    if address.country == "BR":
        split_brazilian_street(parts)
    return Address(**parts)
