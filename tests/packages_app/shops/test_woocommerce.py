import base64
import json
from dataclasses import replace
from decimal import Decimal

import pytest
from django.utils import translation

from labelkeep.sandbox import Fault
from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, Throttled
from labels.providers.transport import Reply
from packages_app.models import Shop
from packages_app.shops.connectors.base import Parcel
from packages_app.shops.connectors.woocommerce import catalog
from packages_app.shops.connectors.woocommerce.connector import WooCommerceConnector
from tests.packages_app.shops.stand_ins.woocommerce import ADDRESS

PARCEL = Parcel(tracking_number="AA123456785BR", carrier="Correios", service="SEDEX", tracking_url="")


def connector(woo, **settings):
    return WooCommerceConnector(Shop(**woo.settings() | settings))


def listed(woo):
    return [order for page in connector(woo).open_orders() for order in page]


def only(woo):
    [order] = listed(woo)
    return order


def weights(woo):
    return [item.weight_g for item in only(woo).details.items]


def answering(monkeypatch, status, body, headers=None):
    """A connector to an HTTPS shop that gives one reply, and the requests that it would have sent."""
    requests, content = [], body if isinstance(body, bytes) else json.dumps(body).encode()

    def request(self, method, url, **options):
        requests.append((url, options["headers"]))
        return Reply(status, headers or {}, content)

    monkeypatch.setattr(WooCommerceConnector, "request", request)
    return WooCommerceConnector(Shop(url="https://shop.example/store/", key="ck_1", secret="cs_2")), requests


@pytest.mark.parametrize(
    ("unit", "weight", "grams"),
    [
        ("kg", "1.500", 1500),
        ("g", "1.500", 2),
        ("lbs", ".5", 227),
        ("oz", "8", 227),
        ("kg", "", None),
        ("g", "0", None),
    ],
)
def test_weights_are_in_the_shops_unit(woo, unit, weight, grams):
    woo.store.weight_unit = unit
    woo.store.place({woo.store.add_product("Vase", weight=weight): 1}, ADDRESS)
    assert weights(woo) == [grams]


def test_items_have_their_options_and_lose_what_is_virtual_or_refunded(woo):
    book = woo.store.add_product("E-book", virtual=True)
    plain = woo.store.add_product("Shirt<span> - </span>Salt &amp; pepper", parent_id=woo.shirt)
    order = woo.store.place({woo.mug: 3, woo.small: 1, plain: 1, book: 1}, ADDRESS)
    order["line_items"][1]["meta_data"] += [
        {"key": "_reduced_stock", "value": "1"},
        {"key": "addons", "value": {"a": 1}, "display_value": {"a": 1}},
        {"key": "text", "display_key": "Text", "display_value": "<p>Tom &amp; I &lt;3</p>\n"},
    ]
    woo.store.refund(order["id"], order["line_items"][0]["id"], 1)
    assert [(each.description, each.quantity, each.weight_g, each.options) for each in only(woo).details.items] == [
        ("Mug", 2, 400, ""),
        ("Shirt - S", 1, 200, "Size: S, Text: Tom & I <3"),
        ("Shirt - Salt & pepper", 1, 900, ""),
    ]
    woo.store.refund(order["id"], order["line_items"][0]["id"], 2)
    assert [(each.sku, each.value) for each in only(woo).details.items] == [("SHIRT-S", Decimal(10)), ("", Decimal(10))]


def test_a_product_in_the_trash_keeps_its_weight_and_a_deleted_one_is_still_shipped(woo):
    vase = woo.store.add_product("Vase", weight="1")
    woo.store.place({woo.mug: 1, vase: 1}, ADDRESS)
    woo.store.edit_product(woo.mug, status="trash")
    woo.store.delete_product(vase)
    assert weights(woo) == [400, None]


def test_products_and_refunds_are_remembered_and_corrections_still_arrive(clock, woo):
    order = woo.order(woo.place())
    woo.store.refund(order["id"], order["line_items"][0]["id"], 1)
    listed(woo), woo.requests.clear(), listed(woo)
    assert len(woo.requests) == 3  # The orders, the unit, and which products were edited.
    clock.shift(2)
    woo.store.edit_product(woo.small, weight="0.25")
    assert weights(woo) == [400, 250]
    woo.store.products[woo.mug]["weight"] = "0.5"  # Such as an import straight into the database.
    clock.shift(catalog.KEEP_S)
    assert weights(woo) == [500, 250]
    woo.store.weight_unit = "lbs"
    assert weights(woo) == [227, 113]


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"date_paid": None}, "to_ship"),
        ({"shipping_lines": []}, "to_ship"),
        ({"shipping_lines": [{"method_id": "local_pickup"}, {"method_id": "flat_rate"}]}, "to_ship"),
        ({"shipping_lines": [{"method_id": "pickup_location"}]}, "nothing_to_ship"),
        ({"line_items": []}, "nothing_to_ship"),
        ({"status": "on-hold"}, "unpaid"),
        ({"status": "on-hold", "date_paid": "2027-01-02T13:37:12"}, "held"),
        ({"status": "fraud-review"}, "held"),
        ({"status": "delivered", "date_completed": "2027-01-02T13:37:12"}, "shipped"),
        ({"status": "pending"}, "unpaid"),
        ({"status": "refunded"}, "cancelled"),
        ({"status": "trash"}, "cancelled"),
    ],
)
def test_states(woo, fields, state):
    ids = [woo.store.place({woo.mug: 1}, ADDRESS, **fields)["number"] for _ in range(2)]
    assert [order.state for order in connector(woo).read_orders(ids)] == [state, state]


def test_a_brazilian_address_from_the_plugins_fields_or_its_meta(woo):
    order = woo.order(woo.place())
    order["shipping"] |= {"number": "120", "last_name": "D&#039;Ávila\x00"}
    order["billing"] |= {"cpf": "52998224725", "cellphone": "11 95555-0100", "number": "9"}
    meta = {"_shipping_neighborhood": "Bela Vista", "_billing_cnpj": "11.222.333/0001-81"}
    order["meta_data"] = [{"key": key, "value": value} for key, value in meta.items()]
    found = only(woo).details.recipient
    assert (found.name, found.number, found.district) == ("Ada D'Ávila", "120", "Bela Vista")
    assert (found.tax_id, found.phone, found.email) == ("52998224725", "11 95555-0100", "buyer@example.com")
    order["meta_data"].append({"key": "_billing_persontype", "value": "2"})
    order["shipping"] = dict.fromkeys(order["shipping"], "")
    found = only(woo).details.recipient
    assert (found.tax_id, found.street1, found.number, found.district) == (
        meta["_billing_cnpj"],
        "90 Church St",
        "9",
        "",
    )


def test_a_cancellation_comes_before_any_product_is_asked_for(woo):
    ids = [woo.place(), woo.place()]
    woo.cancel(ids[1])
    assert (next(connector(woo).read_orders(ids)).id, len(woo.requests)) == (ids[1], 1)


def test_the_note_is_escaped_html_in_the_sites_language(woo):
    reference = woo.place()
    with translation.override("pt-br"):
        parcel = replace(PARCEL, carrier="A&B <i>", tracking_url='https://track.example/?a=1&b="')
        connector(woo).send_tracking(reference, [parcel], [])
    assert woo.told(reference) == [
        "Your order is on its way. Tracking number:\n"
        '<a href="https://track.example/?a=1&amp;b=&quot;">AA123456785BR</a> (A&amp;B &lt;i&gt;)'
    ]


def test_only_a_whole_number_in_a_customer_note_counts_as_told(woo):
    reference = woo.place()
    woo.store.add_note(int(reference), "LK1234, A&amp;B", to_buyer=True)
    woo.store.add_note(int(reference), "LK9", to_buyer=False)
    assert connector(woo).numbers_sent(reference, ["LK1234", "LK123", "LK9", "A&B"]) == {"LK1234", "A&B"}


def test_withdrawing_twice_leaves_one_note_and_reopens_no_refunded_order(woo):
    reference = woo.place()
    woo.order(reference)["status"] = "refunded"
    for _ in range(2):
        connector(woo).withdraw(reference, ["LK1"], [])
    assert (len(woo.store.notes[int(reference)]), woo.order(reference)["status"]) == (1, "refunded")
    assert not woo.store.emails


def test_the_connection_test_reads_an_address_and_changes_nothing(woo):
    assert "No recent order" in connector(woo).check_connection()
    reference = woo.place()
    before = json.dumps(woo.store.orders)
    assert f"Order {reference} has an address in New York" in connector(woo).check_connection()
    assert (json.dumps(woo.store.orders), dict(woo.store.notes)) == (before, {})


def test_the_connection_test_says_what_is_missing(woo):
    for settings, words in [
        ({"key": "ck_other"}, "Consumer key is invalid"),
        ({"secret": "cs_other"}, "Invalid signature.*Site Address"),
        ({"url": f"{woo.server.url}/blog"}, "Permalinks"),
    ]:
        with pytest.raises(AccountTrouble, match=words):
            connector(woo, **settings).check_connection()
    woo.server.api_key.may_write = False
    with pytest.raises(AccountTrouble, match=r"does not have write permissions.*Read/Write"):
        connector(woo).check_connection()


def test_swapped_keys_and_an_admin_url_are_caught_without_a_call():
    shop = Shop(url="https://shop.example/wp-admin", key="cs_1", secret="ck_1")
    assert set(WooCommerceConnector.check_settings(shop)) == {"url", "key", "secret"}


def test_the_secret_is_sent_only_over_https_and_never_in_a_url(woo, monkeypatch):
    listed(woo)
    assert not any("cs_" in each.query or "Authorization" in each.headers for each in woo.requests)
    shop, requests = answering(monkeypatch, 200, [])
    assert list(shop.open_orders()) == [[]]
    [(url, headers)] = requests
    assert url.startswith("https://shop.example/store/wp-json/wc/v3/orders?")
    assert ("cs_2" in url, headers) == (False, {"Authorization": f"Basic {base64.b64encode(b'ck_1:cs_2').decode()}"})


@pytest.mark.parametrize(
    ("status", "body", "on_reading", "on_writing"),
    [
        (404, b"<h1>Not found</h1>", AccountTrouble, AccountTrouble),
        (404, {"code": "rest_no_route"}, AccountTrouble, AccountTrouble),
        (301, b"", AccountTrouble, AccountTrouble),
        (403, b"Blocked", AccountTrouble, AccountTrouble),
        (429, b"", Throttled, Throttled),
        (200, b"<p>Coming soon</p>", NotProcessed, InDoubt),
        (200, {}, NotProcessed, InDoubt),
        (502, b"", NotProcessed, InDoubt),
    ],
)
def test_a_reply_that_is_not_woocommerces_cancels_no_order(monkeypatch, status, body, on_reading, on_writing):
    shop, _requests = answering(monkeypatch, status, body)
    for read in (lambda: shop.read_orders(["1"]), shop.open_orders, lambda: shop.numbers_sent("1", ["LK1"])):
        with pytest.raises(on_reading):
            list(read())
    with pytest.raises(on_writing):
        shop.send_tracking("1", [PARCEL], [])


def test_a_shop_that_ignores_the_page_number_does_not_hold_a_round_forever(monkeypatch):
    shop, _requests = answering(monkeypatch, 200, [{"id": pk, "status": "completed"} for pk in range(1, 101)])
    with pytest.raises(NotProcessed, match="same page"):
        list(shop.open_orders())


def test_a_read_whose_reply_is_lost_is_not_in_doubt(woo):
    woo.on_call = lambda call: Fault.LOSE_REPLY
    with pytest.raises(NotProcessed):
        listed(woo)
