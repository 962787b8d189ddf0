"""Turning WooCommerce's orders into Labelkeep's."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from labels.items import Item
from labels.money import CENT, Money
from labels.providers.json_values import Json, as_dict, as_dicts, as_text
from labels.providers.translate import amount, moment
from labels.shipment import Address
from packages_app.imports import SourceState
from packages_app.models.order_details import OrderDetails
from packages_app.shops.connectors.base import ShopOrder
from packages_app.shops.connectors.woocommerce.catalog import Product, ProductKey, key_of
from packages_app.shops.connectors.woocommerce.texts import from_html, plain

FIELDS = (
    "id,number,status,currency,total,billing,shipping,line_items,shipping_lines,refunds,meta_data,customer_note,"
    "date_created,date_created_gmt,date_paid,date_completed"
)
OPEN_STATUSES = "processing,on-hold"
STATES = {
    "processing": SourceState.TO_SHIP,
    "pending": SourceState.UNPAID,
    "checkout-draft": SourceState.UNPAID,
    "completed": SourceState.SHIPPED,
    "cancelled": SourceState.CANCELLED,
    "refunded": SourceState.CANCELLED,
    "failed": SourceState.CANCELLED,
    "trash": SourceState.CANCELLED,
}
PICKUP_METHODS = {"local_pickup", "legacy_local_pickup", "local_pickup_plus", "pickup_location"}
COMPANY = "2"  # The Brazilian Market plug-in's `persontype`.


def state_of(order: Json) -> SourceState:
    """A plug-in's own status could mean anything, so its order waits, unless it has been completed before."""
    status = as_text(order.get("status"))
    if status == "on-hold":
        return SourceState.HELD if order.get("date_paid") else SourceState.UNPAID
    return STATES.get(status, SourceState.SHIPPED if order.get("date_completed") else SourceState.HELD)


def shop_order(order: Json, products: Mapping[ProductKey, Product], refunded: Counter[str]) -> ShopOrder:
    currency, total = plain(order.get("currency")), amount(order.get("total"))
    methods = as_dicts(order.get("shipping_lines"))
    details = OrderDetails(
        reference=plain(order.get("number")) or as_text(order["id"]),
        recipient=recipient_of(order),
        items=tuple(_items(order, products, refunded, currency)),
        shipping_method=", ".join(dict.fromkeys(from_html(each.get("method_title")) for each in methods)),
        note=plain(order.get("customer_note")),
        ordered_at=moment(order.get("date_created_gmt")),
        value=None if total is None else Money(total, currency),
    )
    is_picked_up = bool(methods) and all(as_text(each.get("method_id")) in PICKUP_METHODS for each in methods)
    state = SourceState.NOTHING_TO_SHIP if is_picked_up or not details.items else state_of(order)
    return ShopOrder(id=as_text(order["id"]), state=state, details=details)


def recipient_of(order: Json) -> Address:
    """A shop that ships only to the billing address may leave the shipping address empty."""
    meta = {as_text(each.get("key")): each.get("value") for each in as_dicts(order.get("meta_data"))}
    parts = {name: as_dict(order.get(name)) for name in ("shipping", "billing")}
    own = "shipping" if any(map(parts["shipping"].get, ("address_1", "city", "postcode"))) else "billing"

    def field(name: str, part: str = own) -> str:
        return plain(parts[part].get(name))

    def brazilian(name: str, part: str = own) -> str:
        return field(name, part) or plain(meta.get(f"_{part}_{name}"))

    cpf, cnpj, country = brazilian("cpf", "billing"), brazilian("cnpj", "billing"), field("country")
    return Address(
        name=f"{field('first_name')} {field('last_name')}".strip(),
        company=field("company"),
        street1=field("address_1"),
        number=brazilian("number"),
        street2=field("address_2"),
        district=brazilian("neighborhood"),
        city=field("city"),
        state=field("state").removeprefix(f"{country}-"),
        postal_code=field("postcode"),
        country=country,
        phone=field("phone") or brazilian("cellphone", "billing") or field("phone", "billing"),
        email=field("email", "billing"),
        tax_id=(cnpj or cpf) if as_text(meta.get("_billing_persontype")) == COMPANY else (cpf or cnpj),
    )


def _items(
    order: Json, products: Mapping[ProductKey, Product], refunded: Counter[str], currency: str
) -> Iterator[Item]:
    for line in as_dicts(order.get("line_items")):
        line_id, product = as_text(line.get("id")), products[key_of(line)]
        ordered = math.ceil(amount(line.get("quantity")) or 0)  # Plug-ins allow fractions.
        # Customs wants a value even for a line that a coupon made free.
        total = amount(line.get("total")) or amount(line.get("subtotal"))
        if product.is_shipped and ordered > refunded[line_id]:
            yield Item(
                sku=plain(line.get("sku")),
                description=from_html(line.get("name")),
                quantity=ordered - refunded[line_id],
                value=None if total is None else (total / ordered).quantize(CENT),
                currency=currency,
                weight_g=product.weight_g,
                options=", ".join(_options(line)),
                line_id=line_id,
            )


def _options(line: Json) -> Iterator[str]:
    """A key that starts with an underscore is hidden in the shop too."""
    for meta in as_dicts(line.get("meta_data")):
        key = as_text(meta.get("key"))
        if not key.startswith("_") and (value := from_html(meta.get("display_value", meta.get("value")))):
            yield f"{from_html(meta.get('display_key')) or plain(key)}: {value}"
