"""Orders that take a longer way than from paid to shipped."""

from dataclasses import replace

import pytest

from packages_app.models import Order, Package, Shop
from packages_app.orders import actions as order_actions
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.receiving import receive
from packages_app.shops.connectors import registry
from tests.packages_app.orders.samples import buy
from tests.packages_app.shops.stand_ins.base import Call
from tests.packages_app.shops.stand_ins.woocommerce import WooCommerceStandIn
from tests.packages_app.shops.steps import bought, number, once, order, print_labels, printed, statuses, sync, tell

pytestmark = pytest.mark.usefixtures("transactional_db", "house")


def test_one_that_is_shipped_unpaid_is_completed_once_it_is_paid(woo, connect):
    connect(woo)
    reference = woo.place(paid=False)
    sync()
    order_actions.release([order(reference).pk])
    printed(reference), tell(), sync()
    assert (len(woo.told(reference)), woo.is_shipped(reference)) == (1, False)
    woo.pay(reference), sync(), tell()
    assert (len(woo.told(reference)), woo.is_shipped(reference)) == (1, True)
    sync(), woo.pay(reference), sync(), tell()
    assert not woo.is_shipped(reference)  # Someone opened it again on purpose.


def test_a_plugins_status_is_watched_only_while_the_order_is_unfinished_here(woo, connect):
    connect(woo)
    reference = woo.place()
    sync()
    woo.order(reference)["status"] = "awaiting-stock"
    sync()
    seen = once(woo, None, None)
    sync()
    assert (statuses(), Call.READ in seen) == ({reference: "on_hold"}, True)
    order_actions.cancel([order(reference).pk])
    sync(), seen.clear(), sync()
    assert seen == [Call.LIST]


def test_two_shops_with_one_number_and_one_buyer(woo, connect):
    with WooCommerceStandIn() as other:
        connect(woo), connect(other, "other")
        [reference] = {woo.place(), other.place()}
        sync()
        packages = list(buy(*Order.objects.all()).packages.all())
        print_labels(*packages), tell()
        stand_ins = {Shop.objects.get(url=each.server.url).source: each for each in (woo, other)}
        assert len(packages) == 2
        for package in packages:
            [text] = stand_ins[package.order.source].told(reference)
            assert number(package) in text


@pytest.mark.parametrize("is_printed_first", [False, True])
def test_a_file_and_then_its_shop(stand_in, connect, sender, is_printed_first):
    reference, shop = stand_in.place(), Shop(**stand_in.settings())
    [[listed]] = registry.connector_for(shop.kind)(shop).open_orders()
    details = replace(listed.details, items=tuple(replace(item, line_id="") for item in listed.details.items))
    list(receive([IncomingOrder(details=details)], "file"))
    [package] = bought(reference)
    if is_printed_first:
        print_labels(package)
    connect(stand_in), sync(), tell()
    assert (Order.objects.count(), len(stand_in.told(reference))) == (1, is_printed_first)
    print_labels(package), tell()
    assert (len(stand_in.told(reference)), stand_in.is_shipped(reference)) == (1, True)


def test_a_partial_refund_lightens_an_order_and_stops_a_box(woo, connect):
    connect(woo)
    queued, packed = woo.place(), woo.place()
    sync()
    printed(packed)
    for reference in (queued, packed):
        woo.store.refund(int(reference), woo.order(reference)["line_items"][0]["id"], 1)
    sync(), tell()
    assert (order(queued).weight_g, Package.objects.get().warning, woo.told(packed)) == (600, "changed_after_label", [])
