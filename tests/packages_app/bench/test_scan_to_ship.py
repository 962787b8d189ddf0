import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from labelkeep.sandbox import Fault
from labels.models import Label, Tracking
from packages_app.models import Batch, Bench, Handover, Order, Package, Printout, Product
from packages_app.orders import actions
from packages_app.packages.registration import register
from packages_app.signals import before_buying
from tests.labels.documents.helpers import pages
from tests.packages_app.orders.samples import buy, order_for
from tests.packages_app.samples import shipment_input

pytestmark = pytest.mark.usefixtures("as_kiosk")
ITEMS = [{"sku": "MUG", "description": "Blue mug", "quantity": 2}, {"description": "Sticker"}]


def scan(client, code="", **values):
    return client.post("/scan/", {"code": code} | values, headers={"X-Print-Frame": "1"})


def titles(client, *codes):
    return [scan(client, code).context["result"].title for code in codes]


def work_at(client, **settings):
    client.post("/bench/", {"bench": Bench.objects.create(name="Packing", **settings).pk, "kiosk": "on"})


def test_a_scan_shows_the_order_and_buys_and_prints_once(house, operator):
    order = order_for("#1001", items=ITEMS, note="Wrap <it>")
    shown = scan(operator, f"]C0{order.code.lower()}")
    assert all(text in shown.text for text in ("Printing 1 label", "Blue mug", "Wrap &lt;it&gt;"))
    assert pages(operator.get(shown.context["pdf_url"]).content, dpi=1)[0].shows("#1001")
    assert titles(operator, order.code, "1001") == ["Already printed"] * 2
    assert (Package.objects.get().order, Batch.objects.count()) == (order, 0)


def test_two_benches_buy_and_print_once(provider, operator, django_user_model):
    order, other = order_for(), Client()
    other.force_login(django_user_model.objects.create_user("bo"))
    other.cookies["kiosk"] = "1"

    def at(client):
        try:
            return re.search("<h2>(.*?)</h2>", scan(client, order.code).text)[1]  # Threads share `context`.
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(at, [operator, other])) == ["Already printed", "Printing 1 label"]
    assert (Label.objects.count(), Printout.objects.count()) == (1, 1)


def test_a_number_that_two_shops_use_buys_nothing(house, operator):
    first, second = (order_for("1001", name=name, source_key=name) for name in ("Ann Lee", "Bo Other"))
    actions.cancel([first.pk])
    assert titles(operator, "1001", first.code) == ["Which order?", "Cancelled"]
    assert not Package.objects.exists()
    assert titles(operator, second.code) == ["Printing 1 label"]


def test_an_order_that_cannot_ship_says_why(house, operator):
    held, invalid, stopped = order_for("1"), order_for("2", weight_g=None), order_for("3")
    actions.hold([held.pk], "Call first")
    buy(stopped)
    Package.objects.update(warning="cancelled_after_label")
    for order, why in ((held, "Call first"), (invalid, "Weight:"), (stopped, "cancelled after its label")):
        shown = scan(operator, order.code)
        assert (shown.context["result"].sound, why in shown.text) == ("bad", True)
    assert (Package.objects.count(), Printout.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    ("change", "title"),
    [(actions.cancel, "Cancelled"), (lambda ids: actions.edit(ids, {"weight_g": 9}), "This order has just changed")],
)
def test_what_the_last_look_finds_stops_the_purchase(house, operator, change, title):
    def look(order_ids, **signal):
        change(order_ids)

    before_buying.connect(look)
    try:
        assert titles(operator, order_for().code) == [title]
    finally:
        before_buying.disconnect(look)
    assert not Package.objects.exists()


def test_a_provider_that_is_down_gives_one_box_ticket(provider, sandbox, operator):
    sandbox.script(*[Fault.UNAVAILABLE] * 9)
    order = order_for()
    on_tablet = operator.post("/scan/", {"code": order.code})
    assert (on_tablet.context["result"].title, Printout.objects.count()) == ("Tap to print a box ticket", 0)
    [ticket] = pages(operator.get(scan(operator, order.code).context["pdf_url"]).content)
    assert [code.text for code in ticket.codes()] == [Package.objects.get().ticket_code]
    assert titles(operator, order.code) == ["No label yet"]


@pytest.mark.parametrize("is_bought", [False, True])
def test_each_item_is_scanned_by_sku_or_barcode_first(house, operator, is_bought):
    work_at(operator, checks_items=True)
    Product.objects.create(sku="MUG", barcode="012345678905")
    order, _other = order_for("1", items=ITEMS), order_for("2")
    if is_bought:
        buy(order)
    assert titles(operator, "1", "mug", "2", order.code) == [
        "Scan 3 more items",
        "Scan 2 more items",
        "Wrong item",
        "Scan 2 more items",
    ]
    assert "1 / 2" in operator.get("/scan/").text
    assert titles(operator, "0012345678905", "MUG") == ["Scan 1 more item", "One too many"]
    assert (Package.objects.exists(), Printout.objects.exists()) == (is_bought, False)
    assert titles(operator, "CMDCONFIRM", "1") == ["Printing 1 label", "Already printed"]


def test_an_order_that_changes_while_it_is_packed_is_counted_again(house, operator):
    work_at(operator, checks_items=True)
    order = order_for("1", items=ITEMS[:1])
    titles(operator, "1", "MUG")
    order_for("1", items=[{"sku": "MUG", "quantity": 4}])
    assert titles(operator, "MUG", "CMDCANCEL", "MUG", "1") == [
        "Scan 3 more items",
        "Put aside",
        "Not found",
        "Scan 4 more items",
    ]
    actions.hold([order.pk])
    assert titles(operator, "MUG") == ["On hold"]


def test_a_weight_needs_its_unit_and_its_own_order(house, operator):
    work_at(operator, asks_weight=True)
    order, other = order_for("A", weight_g=None), order_for("1002")
    assert titles(operator, "A", "1002") == ["Weigh the box", "That is not a weight"]
    scan(operator, order=other.pk, weight="9 kg")
    assert not Package.objects.exists()
    assert titles(operator, "2 lb") == ["Printing 1 label"]
    assert list(Package.objects.values_list("order", "weight_g")) == [(order.pk, 907)]


def test_only_close_and_then_confirm_close_a_handover(house, operator, clock):
    order = order_for()
    scan(operator, order.code)
    for _scan in range(2):
        url = operator.post(scan(operator, "CMDLOAD").url).url
    for code in (order.code, "CMDCONFIRM", "CMDCLOSE", "CMDCLOSE", order.code, "CMDCONFIRM", "CMDCLOSE"):
        operator.post(url, {"code": code})
    clock.shift(61)
    operator.post(url, {"code": "CMDCONFIRM"})
    assert list(Handover.objects.values_list("count", "closed_at")) == [(1, None)]
    for code in ("CMDCLOSE", "CMDCONFIRM"):
        operator.post(url, {"code": code})
    assert Order.objects.get().status == "shipped"


@pytest.mark.parametrize("by_number", [False, True])
def test_an_order_ships_with_its_replacement_and_not_the_lost_box(house, operator, by_number):
    order = order_for("1001")
    code = order.reference if by_number else order.code
    buy(order)  # Another program printed it, and it left on no handover.
    lost = Package.objects.get()
    Tracking.objects.update_or_create(label=lost.label, defaults={"provider": house, "stage": "problem"})
    new = register(shipment_input("1001"), provider=house, replacement_for=Package.objects.get())

    assert titles(operator, code, code) == ["Printing 1 label", "Already printed"]
    truck = operator.post("/handovers/", {"name": "Noon"}).url
    operator.post(truck, {"code": code})
    assert list(Package.objects.filter(loaded__isnull=False)) == [new]
    operator.post(f"{truck}close/")
    assert Order.objects.get().status == "shipped"


def test_a_scan_shows_what_the_label_cost(provider, operator):
    shown = scan(operator, order_for().code)
    assert re.search(rf"(Price paid|Test price)\s+<strong>\D*{Label.objects.get().price:.2f}", shown.text)
