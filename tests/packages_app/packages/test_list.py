import csv
import io
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from labels.items import Item
from labels.models import Label, Tracking
from packages_app.models import Order, OrderWord, Package, PackageWord
from packages_app.orders import actions as order_actions
from packages_app.orders.word_index import index_orders
from packages_app.packages import search
from packages_app.packages.registration import register
from packages_app.packages.word_index import index_packages
from packages_app.privacy import erasing
from packages_app.privacy import orders as erasing_orders
from tests.packages_app.orders.samples import buy, order_for
from tests.packages_app.samples import RECIPIENT, shipment_input

KING = {"name": "Dr. Martin King Jr.", "email": "mlk@atlanta.example"}
FINDS_KING = ("king", "KING martin", "mlk@atlanta.example", "mug-blue", "4455", "AB-9944")


def listed(operator, **query):
    return [package.reference for package, _reason in operator.get("/packages/", query).context["rows"]]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_any_word_finds_a_package_until_it_is_erased(sender, house, monkeypatch, is_indexed):
    monkeypatch.setattr(search, "ROWS_SCANNED_PER_HIT", 0)
    package = register(replace(shipment_input("AB-994455-X", **KING), items=[Item(sku="MUG-BLUE")]))
    register(shipment_input("OTHER"))
    if is_indexed:
        index_packages()
        assert not Package.objects.filter(is_indexed=False).exists()
    for text in FINDS_KING:
        assert search.find(text=text).packages == [package], text
    assert search.find(text="king ada").packages == []

    Package.objects.update(printed_at=timezone.now())
    erasing.erase([package.pk])
    assert not PackageWord.objects.filter(owner=package).exists()
    assert search.find(text="king").packages == []
    assert search.find(text="AB-994455-X").packages == [package]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_any_word_finds_an_old_order_until_it_is_erased(operator, house, monkeypatch, is_indexed):
    monkeypatch.setattr("packages_app.orders.queue.filters.ROWS_SCANNED_PER_HIT", 0)
    monkeypatch.setattr("packages_app.orders.queue.listing.RECENT_FINISHED", 1)
    order = order_for("AB-994455-X", recipient=RECIPIENT | KING, items=[{"sku": "MUG-BLUE"}])
    order_actions.cancel([order.pk, order_for("OTHER").pk])
    if is_indexed:
        index_orders()
    for text in FINDS_KING:
        rows = operator.get("/orders/", {"status": "all", "q": text}).context["rows"]
        assert [row.order.reference for row in rows] == ["AB-994455-X"], text

    erasing_orders.erase([order.pk])
    assert not OrderWord.objects.filter(owner=order).exists()
    index_orders()
    assert not OrderWord.objects.filter(word__startswith="king").exists()


def test_the_list_and_its_export_follow_the_filters_and_the_sort(operator, house, monkeypatch):
    buy(order_for("100"))
    register(shipment_input("99"))
    register(shipment_input("=7"))
    Label.objects.filter(reference="99").update(carrier="UPS", price=5, currency="USD")
    Package.objects.filter(reference="=7").update(created_at=timezone.now() - timedelta(days=3))

    assert listed(operator, sort="number") == ["=7", "99", "100"]
    assert listed(operator, sort="-cost")[0] == "99"
    assert listed(operator, carrier="UPS", q="ada") == ["99"]
    assert listed(operator, shop="file") == ["100"]
    assert listed(operator, first_day=timezone.localdate()) == ["99", "100"]
    assert listed(operator, last_day=timezone.localdate() - timedelta(days=1)) == ["=7"]

    monkeypatch.setattr("packages_app.packages.latest.MAX_READ", 2)
    assert "Only the latest" in operator.get("/packages/?sort=number").text
    file = operator.get("/packages/export/?format=csv&sort=number").getvalue().decode("utf-8-sig")
    rows = [(row["reference"], row["cost"]) for row in csv.DictReader(io.StringIO(file))]
    assert rows == [("'=7", ""), ("99", "5.00"), ("100", "")]


def test_a_narrow_filter_reaches_packages_of_any_age(operator, house, monkeypatch):
    monkeypatch.setattr("packages_app.packages.latest.MAX_READ", 2)
    monkeypatch.setattr("packages_app.packages.list_query.MAX_FOUND", 1)
    buy(order_for("OLD"))
    for reference in "ABC":
        register(shipment_input(reference))
    Label.objects.update(carrier="UPS")
    Label.objects.filter(reference="OLD").update(carrier="DHL")

    for narrow in ({"carrier": "DHL"}, {"shop": "file"}):
        for more in ({}, {"status": "ready"}, {"first_day": "2020-01-01"}, {"q": "ada"}, {"sort": "cost"}):
            assert listed(operator, **narrow, **more) == ["OLD"]
        for more in ({"status": "voided"}, {"last_day": "2020-01-01"}, {"q": "nobody"}):
            assert listed(operator, **narrow, **more) == []
        assert "Only the latest" not in operator.get("/packages/", narrow).text
    assert listed(operator, shop="file", carrier="UPS") == []

    page = operator.get("/packages/?carrier=UPS")
    assert page.context["carriers"] == ["DHL", "UPS"]
    assert listed(operator, carrier="UPS") == ["C", "B"]
    assert "Only the latest" in page.text


def test_a_busy_shops_list_starts_with_the_new_package_of_an_old_order(operator, house, monkeypatch):
    monkeypatch.setattr("packages_app.packages.latest.MAX_READ", 2)
    backorder = order_for("BACKORDER")
    for reference in "ABC":
        buy(order_for(reference))
    buy(backorder)
    register(shipment_input("BY-HAND"))

    assert listed(operator, shop="file") == ["BACKORDER", "C", "B"]
    Order.objects.filter(pk=backorder.pk).update(source="api")
    assert listed(operator, shop="file") == ["C", "B"]


def test_voiding_many_names_them_first_and_leaves_a_delivered_one_unchecked(operator, house):
    fresh, delivered = (register(shipment_input(reference)) for reference in ("FRESH", "GONE"))
    Tracking.objects.create(label=delivered.label, provider=house, stage="delivered")

    page = operator.post("/packages/void/", {"package": [fresh.pk, delivered.pk]})
    assert [[row[0] for row in page.context[name]] for name in ("unused", "used")] == [[fresh], [delivered]]
    assert "Delivered" in page.text
    assert not Package.objects.filter(status="voided").exists()

    operator.post("/packages/void/", {"package": [fresh.pk], "confirmed": "yes"})
    assert list(Package.objects.filter(status="voided")) == [fresh]
