"""The practice shop against exchanges that were recorded from a real WooCommerce. They are skipped without those."""

import base64
import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from email.message import Message
from pathlib import Path

import pytest
import time_machine

from labelkeep.sandbox.messages import Request
from labelkeep.sandbox.woocommerce import PracticeShop
from labelkeep.sandbox.woocommerce.signing_in import ApiKey
from packages_app.shops.connectors.woocommerce import orders
from packages_app.shops.connectors.woocommerce.catalog import Product, key_of

RECORDINGS = Path(__file__).parents[4] / "shared" / "shops" / "data" / "woocommerce-rest.jsonl"
pytestmark = pytest.mark.skipif(not RECORDINGS.exists(), reason="The recordings are not here.")

FIRST_ORDER = "orders: create, paid, Brazilian fields"
# These differ between any two shops, as do the ids of notes, refunds and lines.
OWN = {"date_modified", "date_modified_gmt", "date_created", "date_created_gmt"}


@pytest.fixture(scope="module")
def recorded():
    exchanges = map(json.loads, RECORDINGS.read_text(encoding="utf-8").splitlines())
    return {each["case"]: each for each in exchanges}


@pytest.fixture
def shop(recorded):
    """The recorded shop's products and orders."""
    shop = PracticeShop()
    shop.api_key = ApiKey(*recorded[FIRST_ORDER]["request"]["basic_auth"])
    store, order = shop.store, recorded[FIRST_ORDER]["response"]["body"]
    store.utc_offset = timedelta(hours=-3)
    size = {"length": "12", "width": "10", "height": "9"}
    store.add_product("Caneca &amp; Pires", "MUG746b", "0.35", price="30", id=10, dimensions=size)
    store.add_product("E-book", "EB746b", price="30", id=11, virtual=True)
    store.add_product("Adesivo", "ST746b", id=12)
    store.add_product("Camiseta", weight="0.2", id=13)
    for pk, option, weight in [(14, "P", ""), (15, "G", "0.3")]:
        attributes = [{"name": "Size", "option": option}]
        store.add_product(f"Camiseta - {option}", "", weight, price="50", parent_id=13, id=pk, attributes=attributes)
    with time_machine.travel(datetime.fromisoformat(order["date_created_gmt"]).replace(tzinfo=UTC), tick=False):
        for pk in range(16, 23):
            status = "pending" if pk == 18 else "processing"
            store.place({10: 2, 14: 1, 11: 1}, order["shipping"], email=order["billing"]["email"], id=pk, status=status)
    return shop


def differences(ours, theirs, path=""):
    """The practice shop may leave fields out, but must invent none."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in ours:
            if name not in theirs:
                yield f"{path}.{name} is invented"
            elif name not in OWN and not (name == "id" and ("note" in ours or "quantity" in ours or "total" in ours)):
                yield from differences(ours[name], theirs[name], f"{path}.{name}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif ours != theirs:
        yield f"{path}: {ours!r} is not {theirs!r}"


def replay(shop, exchange):
    sent, expected, headers = exchange["request"], exchange["response"], Message()
    headers["X-Forwarded-Proto"] = sent["scheme"]
    headers["Authorization"] = "Basic " + base64.b64encode(":".join(sent["basic_auth"]).encode()).decode()
    path, _, query = sent["path"].partition("?")
    emails = len(shop.store.emails)
    reply = shop.carry_out(Request(sent["method"], path, headers, json.dumps(sent["body"] or {}).encode(), query))
    body, case = json.loads(reply.body), exchange["case"]
    assert reply.status == expected["status"], case
    if case == "edit: its refunds":
        del body[0]["id"]
    assert list(differences(body, expected["body"])) == [], case
    assert list(differences(reply.headers, expected["headers"])) == [], case
    assert len(shop.store.emails) - emails == len(exchange["customer_emails"]), case


def replay_all(shop, recorded, *beginnings):
    for beginning in beginnings:
        exchanges = [each for case, each in recorded.items() if case.startswith(beginning)]
        assert exchanges, beginning
        for exchange in exchanges:
            replay(shop, exchange)


def test_signing_in(shop, recorded):
    replay_all(shop, recorded, "auth: Basic over plain", "auth: wrong secret", "auth: unknown key")
    shop.api_key = ApiKey(*recorded["auth: read-only key writes"]["request"]["basic_auth"], may_write=False)
    replay_all(shop, recorded, "auth: read-only key writes")


def test_products(shop, recorded):
    replay_all(shop, recorded, "settings: weight unit", "products:", "deleted product: by id")


def test_paging(shop, recorded):
    cases = ("per_page 101", "past the last", "all open", "page 1", "an order of page 1", "page 2")
    replay_all(shop, recorded, "list: unknown status", *(f"paging: {case}" for case in cases))


def test_refunds(shop, recorded):
    shop.store.refund(16, 1, 1)
    replay_all(shop, recorded, "edit: order after the partial refund", "edit: its refunds")


def test_notes_statuses_and_their_emails(shop, recorded):
    replay_all(shop, recorded, "note:", "status:", "fulfillments: feature off")


def test_trashed_and_deleted_orders(shop, recorded):
    shop.store.set_status(20, "completed")
    shop.store.set_status(21, "trash")
    replay_all(shop, recorded, "trash: default list", "trash: status=", "trash: by id")
    del shop.store.orders[21]
    replay_all(shop, recorded, "trash: deleted", "trash: note on")


def test_an_order_has_the_real_shops_fields(shop, recorded):
    real = recorded[FIRST_ORDER]["response"]["body"]
    ours = shop.store.orders[16]
    assert set(orders.FIELDS.split(",")) <= ours.keys() <= real.keys()
    same = {name: ours[name] for name in ("number", "status", "shipping", "line_items", "date_paid", "date_paid_gmt")}
    assert list(differences(same, real)) == []


def test_a_real_order_is_read(recorded):
    real = recorded[FIRST_ORDER]["response"]["body"]
    products = dict(
        zip(map(key_of, real["line_items"]), [Product(350), Product(200), Product(None, False)], strict=True)
    )
    details = orders.shop_order(real, products, Counter()).details
    found = details.recipient
    assert (found.street1, found.number, found.district) == ("Rua das Acácias", "120", "Bela Vista")
    assert (found.tax_id, found.phone, details.shipping_method) == ("52998224725", "11 5555-0100", "SEDEX Econômico")
    assert [(item.description, item.options) for item in details.items] == [
        ("Caneca & Pires", ""),
        ("Camiseta - P", "Size: P"),
    ]
    assert details.ordered_at == datetime(2027, 1, 2, 16, 37, 12, tzinfo=UTC)
