"""What is particular to Shopify. The contract suite has what all shops share."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import graphql
import pytest

from labelkeep.sandbox import Fault
from labels.items import Item
from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, Refused, Throttled
from packages_app.models import Order, Package, Shop
from packages_app.orders import actions as order_actions
from packages_app.orders.following import package_warnings
from packages_app.packages import actions
from packages_app.shops import syncing
from packages_app.shops.connectors.base import Parcel
from packages_app.shops.connectors.shopify import operations, replies
from packages_app.shops.connectors.shopify.connector import ShopifyConnector
from tests.packages_app.orders.samples import buy
from tests.packages_app.shops.stand_ins import shopify_schema
from tests.packages_app.shops.stand_ins.base import Call
from tests.packages_app.shops.stand_ins.shopify import ShopifyStandIn
from tests.packages_app.shops.steps import bought, number, print_labels, printed, statuses, sync, tell

OPERATIONS = [text for name, text in vars(operations).items() if name.isupper() and name[0] != "_" and "{" in str(text)]


@pytest.fixture
def shop():
    with ShopifyStandIn() as running:
        yield running


@pytest.fixture
def connector(shop):
    return ShopifyConnector(Shop(**shop.settings()))


def swept(connector):
    return [order for page in connector.open_orders() for order in page]


def state_of(connector, order):
    [current] = connector.read_orders([order.id])
    return current.state


def contents(order):
    return [(item.sku, item.quantity) for item in order.details.items]


def box(order, number="N1", carrier="usps", url=""):
    return Parcel(tracking_number=number, carrier=carrier, service="", tracking_url=url, items=order.details.items)


@pytest.mark.skipif(not shopify_schema.REAL.exists(), reason="needs Shopify's own schema")
def test_the_small_schema_is_part_of_the_real_one():
    real = shopify_schema.schema()
    for name, small in shopify_schema.small_schema().type_map.items():
        assert type(small) is type(real.type_map[name])
        assert set(getattr(small, "values", ())) <= set(getattr(real.type_map[name], "values", ()))
        for field_name, field in getattr(small, "fields", {}).items():
            theirs = real.type_map[name].fields[field_name]
            assert str(field.type) == str(theirs.type), f"{name}.{field_name}"
            for argument_name, argument in getattr(field, "args", {}).items():
                assert str(argument.type) == str(theirs.args[argument_name].type)


@pytest.mark.parametrize("schema", [shopify_schema.schema, shopify_schema.small_schema])
def test_every_operation_is_valid_and_uses_nothing_deprecated(schema):
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    assert OPERATIONS
    assert [error for text in OPERATIONS for error in graphql.validate(schema(), graphql.parse(text), rules)] == []


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("query Q { shop { nickname } }", "nickname"),
        ("query Q { orders(first: 250) { nodes { fulfillmentOrders(first: 9) { nodes { id } } } } }", "cost"),
    ],
)
def test_a_wrong_or_costly_query_fails(connector, query, words):
    with pytest.raises(NotProcessed, match=words):
        connector._client.read(query, replies.ShopInfo)


def test_a_token_is_kept_and_renewed_when_it_is_refused_or_old(shop, connector, time_machine):
    swept(connector)
    swept(ShopifyConnector(connector.shop))
    assert len(shop.tokens) == 1
    shop.tokens.clear()
    swept(connector)
    assert len(shop.tokens) == 1
    time_machine.move_to(datetime.now(UTC) + timedelta(hours=24))
    swept(connector)
    assert len(shop.tokens) == 2


def test_an_older_token_is_used_as_it_is(shop, connector):
    shop.place()
    connector.shop.key, connector.shop.secret = "", "shpat_old"
    with pytest.raises(AccountTrouble, match="Invalid API key or access token"):
        swept(connector)
    shop.tokens.append("shpat_old")
    assert len(swept(connector)) == 1


@pytest.mark.parametrize(
    ("change", "wrong"),
    [
        ({}, []),
        ({"url": "https://admin.shopify.com/store/quill"}, ["url"]),
        ({"url": "http://quill.myshopify.com"}, ["url"]),
        ({"key": ""}, ["key"]),
        ({"secret": ""}, ["secret"]),
    ],
)
def test_settings_are_checked(change, wrong):
    settings = {"url": "https://quill.myshopify.com/", "key": "id", "secret": "shpss_1"} | change
    assert list(ShopifyConnector.check_settings(Shop(**settings))) == wrong


def test_the_connection_test_says_what_is_missing(shop, connector):
    assert "no address could be read" in connector.check_connection()
    reference = shop.place()
    assert connector.check_connection() == f"Connected to Quill & Co. Order {reference} goes to New York."
    shop.version = "2027-10"
    assert "2027-10" in connector.check_connection()
    shop.order(reference)["shippingAddress"] = None
    with pytest.raises(AccountTrouble, match="without addresses"):
        connector.check_connection()
    shop.denied["Order.shippingAddress"] = "This app is not approved to use the address field."
    with pytest.raises(AccountTrouble, match="not approved to use the address field"):
        connector.check_connection()
    shop.store.scopes = ["write_orders", "read_locations", "read_merchant_managed_fulfillment_orders"]
    with pytest.raises(AccountTrouble, match=r"scopes: write_merchant_managed_fulfillment_orders\.$"):
        connector.check_connection()
    connector.shop.secret = "wrong"
    with pytest.raises(AccountTrouble, match="invalid_client: The client secret is invalid"):
        connector.check_connection()


def test_a_reply_with_data_and_errors_does_not_empty_an_address(shop, connector):
    shop.place()
    shop.denied["MailingAddress.address1"] = "Access denied."
    with pytest.raises(AccountTrouble):
        swept(connector)


@pytest.mark.parametrize(
    ("change", "states"),
    [
        ({"displayFinancialStatus": "AUTHORIZED"}, ["to_ship"]),
        ({"displayFinancialStatus": "PENDING"}, ["unpaid"]),
        ({"displayFinancialStatus": "PENDING", "paymentGatewayNames": ["Cash on Delivery (COD)"]}, ["to_ship"]),
        ({"displayFinancialStatus": "REFUNDED"}, ["cancelled"]),
        ({"risk": {"recommendation": "CANCEL"}}, ["high_risk"]),
        ({"test": True}, []),
    ],
)
def test_payment_risk_and_test_orders(shop, connector, change, states):
    shop.order(shop.place()).update(change)
    assert [order.state for order in swept(connector)] == states


def test_a_test_shop_brings_test_orders(shop, connector):
    shop.order(shop.place())["test"] = connector.shop.test = True
    assert [order.state for order in swept(connector)] == ["to_ship"]


def test_a_hold_in_the_shop_ends_by_itself(db, house, shop, connect):
    saved, reference = connect(shop), shop.place()
    for status, expected in [("ON_HOLD", ("on_hold", "held")), ("OPEN", ("open", ""))]:
        shop.order(reference)["work"][0]["status"] = status
        syncing.sync(saved, ShopifyConnector(saved))
        assert Order.objects.values_list("status", "reason").get() == expected


def test_each_location_is_an_order_and_what_we_do_not_ship_is_left_out(shop, connector):
    store, order = shop.store, shop.order(shop.place())
    store.add_work(order, [store.line("LAMP", 3, 1.5, "OUNCES"), store.line("GIFT", requiresShipping=False)], 2)
    store.add_work(order, [store.line("SOFA")], 3, method="PICK_UP")
    store.add_work(order, [store.line("RUG")], 4)["supportedActions"] = [{"action": "REQUEST_FULFILLMENT"}]
    first, second = swept(connector)
    assert (contents(first), contents(second)) == ([("MUG", 2), ("SHIRT-S", 1)], [("LAMP", 3)])
    assert (second.details.contents_weight_g, second.details.tags) == (128, ("location:Depot 2",))
    connector.send_tracking(first.id, [box(first)], [])
    assert swept(connector) == [second]
    assert connector.numbers_sent(second.id, ["N1"]) == set()
    connector.send_tracking(second.id, [box(second)], [])  # They went in one box.
    assert (state_of(connector, second), order["emails"]) == ("shipped", ["N1"])


def test_long_lists_are_read_whole(shop, connector):
    store, order = shop.store, shop.order(shop.place())
    for count in [120, *[1] * 13]:
        store.add_work(order, [store.line("PIN") for _ in range(count)])
    for _ in range(250):
        store.add_work(order, [], status="SCHEDULED")
    shop.place()
    assert [len(each.details.items) for each in swept(connector)] == [135, 2]


def test_a_brazilian_address_has_its_number_district_and_tax_id(shop, connector):
    order = shop.order(shop.place(street="Rua Augusta, \u20601500"))
    order["shippingAddress"] |= {"countryCodeV2": "BR", "address2": "Apto 12, \u2060Consolação"}
    order["localized"].append({"key": "TAX_CREDENTIAL_BR", "value": "529.982.247-25"})
    to = swept(connector)[0].details.recipient
    assert (to.street1, to.number, to.street2, to.district) == ("Rua Augusta", "1500", "Apto 12", "Consolação")
    assert to.tax_id == "529.982.247-25"


def test_an_order_that_is_too_old_to_be_shown_is_not_called_cancelled(shop, connector):
    references = [shop.place(), shop.place(at=datetime.now(UTC) - timedelta(days=60))]
    orders = swept(connector)
    for reference in references:
        shop.delete(reference)
    assert [state_of(connector, order) for order in orders] == ["cancelled", "held"]


def test_an_upsell_joins_the_box_until_it_is_packed_and_is_then_another_order(shop, connector):
    reference = shop.place()
    [first] = swept(connector)
    shop.add_item(reference)
    [packed] = swept(connector)
    assert (packed.id, packed.details.contents_weight_g) == (first.id, 1400)
    shop.add_item(reference)
    shop.order(reference)["work"][0]["lines"][0]["remainingQuantity"] += 3
    connector.send_tracking(packed.id, [box(packed)], [])
    [rest] = swept(connector)
    assert (state_of(connector, packed), contents(rest)) == ("shipped", [("MUG", 3), ("MUG", 1)])
    assert (rest.id != packed.id, shop.told(reference)) == (True, ["N1"])


def test_what_was_added_to_a_box_that_ships_anyway_returns_to_the_queue(transactional_db, house, shop, connect):
    connect(shop)
    reference = shop.place()
    sync()
    [package] = printed(reference)
    shop.add_item(reference)
    sync()
    package_warnings.ship_anyway(package, "ada")
    tell()
    sync()
    rest = Order.objects.get(status="open")
    assert (rest.reference, contents(rest), len(shop.told(reference))) == (reference, [("MUG", 1)], 1)


def test_what_a_fulfillment_by_hand_leaves_is_not_bought_again(transactional_db, house, shop, connect):
    connect(shop)
    reference = shop.place()
    sync()
    [package] = bought(reference)
    work = shop.order(reference)["work"][0]
    lines = [{"id": work["lines"][0]["id"], "quantity": 1}]
    shop.store.fulfill(
        {"lineItemsByFulfillmentOrder": [{"fulfillmentOrderId": work["id"], "fulfillmentOrderLineItems": lines}]}
    )
    sync()
    rest = Order.objects.latest("pk")
    assert (rest.status, rest.reason) == ("on_hold", "possible_duplicate")
    print_labels(package), tell(), sync()
    rest.refresh_from_db()
    assert (rest.status, shop.told(reference), shop.is_shipped(reference)) == ("shipped", [number(package)], True)


def test_voiding_an_earlier_part_leaves_the_later_one_alone(transactional_db, house, shop, connect):
    connect(shop)
    reference = shop.place()
    sync()
    [first] = printed(reference)
    tell(), shop.add_item(reference), sync()
    second = buy(Order.objects.get(status="open")).packages.get()
    print_labels(second), tell(), sync()
    actions.void(first, "olga")
    tell(), sync()
    assert list(Order.objects.order_by("pk").values_list("status", flat=True)) == ["on_hold", "labelled"]
    assert not Package.objects.exclude(warning="").exists()
    order_actions.release([first.order_id])
    [third] = printed(reference)
    sync(), tell(), sync()
    assert (shop.told(reference), shop.is_shipped(reference)) == (list(map(number, (first, second, third))), True)
    assert (Order.objects.count(), Package.objects.exclude(warning="").count()) == (2, 0)


@pytest.mark.parametrize(("was_imported", "status"), [(True, "on_hold"), (False, "open")])
def test_the_items_of_a_cancelled_fulfillment_return_after_a_later_box(
    transactional_db, house, shop, connect, was_imported, status
):
    connect(shop)
    reference = shop.place()
    if was_imported:
        sync()
    shop.ship_by_hand(reference)
    [by_hand] = shop.store.fulfillments.values()
    shop.store.add_work(shop.order(reference), [shop.store.line("LAMP")])
    sync()
    later = buy(Order.objects.get(status="open")).packages.get()
    print_labels(later), tell(), sync()
    shop.store.cancel_fulfillment(by_hand)
    sync()

    returned = Order.objects.exclude(pk=later.order_id).get()
    skus = [line["sku"] for line, _quantity in by_hand["taken"]]
    assert (returned.status, [item.sku for item in returned.details.items]) == (status, skus)
    order_actions.release([returned.pk])
    last = buy(returned).packages.get()
    print_labels(last), sync(), tell(), sync()
    assert (shop.told(reference), shop.is_shipped(reference)) == ([number(later), number(last)], True)
    assert (Order.objects.count(), Package.objects.exclude(warning="").count()) == (2, 0)


def test_a_fulfillment_that_replaces_a_cancelled_one_in_the_same_second_ends_the_same_part(shop, connector):
    reference = shop.place()
    [order] = swept(connector)
    shop.ship_by_hand(reference)
    shop.store.cancel_fulfillment(*shop.store.fulfillments.values())
    shop.ship_by_hand(reference)
    cancelled, second = shop.store.fulfillments.values()
    cancelled["updatedAt"] = second["createdAt"]
    shop.add_item(reference)
    assert [each.earlier_ids for each in swept(connector)] == [(order.id,)]


def test_a_new_order_and_a_cancellation_do_not_wait_for_a_long_round(db, house, shop, connect, monkeypatch):
    saved, references = connect(shop), [shop.place() for _ in range(2 * shop.page_size + 1)]
    syncing.sync(saved, ShopifyConnector(saved))
    monkeypatch.setattr(syncing, "CATCH_UP_EVERY_S", 0)

    class Watched(ShopifyConnector):
        def open_orders(self):
            pages = super().open_orders()
            yield next(pages)
            shop.cancel(references[0])
            new = shop.place()
            yield next(pages)
            assert statuses() == dict.fromkeys([*references, new], "open") | {references[0]: "cancelled"}
            assert list(self.recent_changes()) == []
            yield from pages

    syncing.sync(saved, Watched(saved))
    assert Order.objects.count() == len(references) + 1


def test_items_from_a_file_are_matched_by_sku(shop, connector):
    shop.place()
    [order] = swept(connector)
    connector.send_tracking(order.id, [replace(box(order), items=(Item(sku="MUG", quantity=2),))], [])
    assert contents(*swept(connector)) == [("SHIRT-S", 1)]


def test_a_held_line_stays_behind_and_a_held_box_waits(shop, connector):
    reference = shop.place()
    held = shop.store.add_work(shop.order(reference), [shop.store.line("LAMP")])
    [whole] = swept(connector)
    held["status"] = "ON_HOLD"
    with pytest.raises(NotProcessed, match="on hold"):
        connector.send_tracking(whole.id, [box(whole)], [])
    [ready] = swept(connector)
    connector.send_tracking(ready.id, [box(ready)], [])
    assert [(order.state, contents(order)) for order in swept(connector)] == [("held", [("LAMP", 1)])]


def test_boxes_share_a_fulfillment_and_voids_update_and_then_cancel_it(shop, connector):
    reference = shop.place()
    [order] = swept(connector)
    boxes = [box(order, f"N{n}", "dhl_express", f"https://track.example/{n}") for n in (1, 2, 3)]
    connector.send_tracking(order.id, boxes[:2], [])
    connector.send_tracking(order.id, boxes[2:], boxes[:2])
    connector.withdraw(order.id, ["N1", "N3"], boxes[1:2])
    [fulfillment] = shop.order(reference)["fulfillments"]
    assert fulfillment["trackingInfo"] == [{"company": "DHL Express", "number": "N2", "url": "https://track.example/2"}]
    for _ in range(2):
        connector.withdraw(order.id, ["N2"], [])
    assert (swept(connector), connector.numbers_sent(order.id, ["N2"])) == ([order], set())
    assert shop.told(reference) == ["N1 N2", "N1 N2 N3"]


def test_a_write_that_ran_is_in_doubt_when_its_reply_is_denied(shop, connector):
    reference = shop.place()
    [order] = swept(connector)
    shop.denied = {"Mutation.fulfillmentCreate": "Access denied for fulfillmentCreate field."}
    with pytest.raises(AccountTrouble):
        connector.send_tracking(order.id, [box(order)], [])
    shop.denied = {"FulfillmentCreatePayload.fulfillment": "Access denied for fulfillment field."}
    with pytest.raises(InDoubt):
        connector.send_tracking(order.id, [box(order)], [])
    assert (connector.numbers_sent(order.id, ["N1"]), shop.told(reference)) == ({"N1"}, ["N1"])


def test_a_closed_fulfillment_order_is_not_taken_for_success(shop, connector):
    reference = shop.place()
    [order] = swept(connector)
    connector.numbers_sent(order.id, ["N1"])
    shop.cancel(reference)
    with pytest.raises(Refused, match="unfulfillable"):
        connector.send_tracking(order.id, [box(order)], [])


def test_a_round_paces_itself_and_waits_out_a_short_throttle(shop, connector):
    for _ in range(50):
        shop.place()
    shop.restore_rate = 5000
    assert (len(swept(connector)), shop.times_throttled) == (50, 0)
    faults = [Fault.THROTTLED]
    shop.on_call = lambda call: faults.pop() if faults else Fault.NONE
    assert len(swept(connector)) == 50
    shop.restore_rate, shop.on_call = 2, lambda call: Fault.THROTTLED if call is Call.LIST else Fault.NONE
    with pytest.raises(Throttled) as raised:
        swept(connector)
    assert raised.value.retry_after_s == 50
