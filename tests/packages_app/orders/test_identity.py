from datetime import timedelta

import pytest
from django.utils import timezone

from packages_app.models import Order, Package
from packages_app.orders import actions
from packages_app.orders.following import follow_ups
from packages_app.orders.intake import receiving
from packages_app.orders.intake.receiving import receive
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.registration import register
from tests.packages_app.orders.samples import buy, incoming, order_for
from tests.packages_app.samples import at_once, shipment_input

pytestmark = pytest.mark.usefixtures("sender", "house")


def outcomes(*orders):
    return [each.outcome for each in receive(orders, "file")]


@pytest.mark.parametrize(("first", "again"), [("000451", "451"), ("#1001", "1001"), ("so-7", "SO-7")])
def test_a_reference_is_known_however_a_spreadsheet_saved_it(first, again):
    order = order_for(first)
    assert order_for(again) == order
    assert Order.objects.get().reference == first


def test_a_customers_second_order_is_new():
    assert [order_for(reference).status for reference in ("A", "B")] == ["open", "open"]


def test_the_same_reference_for_someone_else_is_held_until_a_person_releases_it():
    buy(order_for("1001"))
    other = order_for("1001", name="Bo Marsh", street1="1 Pine St")
    assert (other.status, other.reason) == ("on_hold", "reference_taken")
    actions.release([other.pk])
    buy(other)
    assert list(Package.objects.values_list("status", flat=True)) == ["ready", "ready"]


def test_two_shops_may_both_have_an_order_1001():
    orders = [order_for("1001", source_key=f"shop:{shop}:7") for shop in (1, 2)]
    assert buy(*orders).packages.filter(status="ready").count() == 2


def test_an_order_that_came_by_file_and_then_from_its_shop_is_one_and_follows_only_the_shop():
    order = order_for("#1001")
    assert order_for("1001", source_key="shop:1:7", street1="2 New St") == order
    assert order_for("1001").details.recipient.street1 == "2 New St"


@pytest.mark.parametrize(("first", "again"), [("", "G-1"), ("G-1", "")])
def test_a_reference_that_only_one_file_has_makes_a_possible_duplicate(first, again):
    order_for(first)
    held = order_for(again)
    assert (held.reason, order_for(again)) == ("possible_duplicate", held)
    assert Order.objects.filter(status="open").count() == 1
    assert Order.objects.count() == 2


@pytest.mark.parametrize("chunk", [1, 250])
def test_of_two_rows_to_one_customer_without_a_reference_the_new_one_is_new(monkeypatch, chunk):
    monkeypatch.setattr(receiving, "ORDERS_PER_CHUNK", chunk)
    order_for("", weight_g=100)
    assert outcomes(incoming("", weight_g=900), incoming("", weight_g=100, row=2)) == ["new", "known"]


def test_without_a_reference_a_customer_is_known_for_two_days():
    order_for("")
    assert outcomes(incoming("")) == ["known"]
    Order.objects.update(created_at=timezone.now() - timedelta(days=2, minutes=1))
    assert outcomes(incoming("")) == ["new"]


def test_a_corrected_row_without_a_reference_mends_the_invalid_one():
    order = order_for("", postal_code="100")
    assert (order_for(""), Order.objects.get().problem_fields) == (order, "")


def test_a_row_that_a_file_repeats_is_one_order():
    assert outcomes(incoming("A"), incoming("A", row=2)) == ["new", "repeated"]


def test_the_same_file_sent_by_several_people_at_once_makes_each_order_once(transactional_db):
    at_once(4, lambda _: outcomes(incoming("A"), incoming("", row=2, name="Bo Marsh")))
    assert Order.objects.count() == 2


def test_an_order_takes_the_package_that_was_registered_for_it_by_hand_before_or_after():
    before = register(shipment_input("0007"))
    assert list(order_for("7").packages.all()) == [before]
    order = order_for("8")
    after = register(shipment_input("8"))
    assert buy(order).skipped.get().earlier == after
    follow_ups.follow_up_due()
    assert list(Order.objects.values_list("status", flat=True)) == ["labelled", "labelled"]


@pytest.mark.parametrize(("registered", "ordered"), [("100.234", "100234"), ("1001", "1,001")])
def test_thousands_separators_do_not_make_another_order(registered, ordered):
    package = register(shipment_input(registered))
    assert list(order_for(ordered).packages.all()) == [package]


def test_an_order_whose_label_was_voided_waits_and_then_links_its_packages():
    order = order_for()
    voided = buy(order).packages.get()
    cancel_or_void(voided, "olga")
    assert (order_for().reason, buy(order).packages.count()) == ("label_voided", 0)
    actions.release([order.pk])
    assert buy(order).packages.get().replaces == voided


def test_people_who_press_buy_together_buy_each_order_once(transactional_db):
    orders = [order_for(f"R{number}") for number in range(5)]
    at_once(4, lambda _: buy(*orders))
    assert Package.objects.count() == 5


def test_another_weight_for_a_customer_without_a_reference_may_be_a_second_order():
    first, second = (order_for("", weight_g=grams) for grams in (100, 900))
    first.refresh_from_db()
    assert (first.weight_g, first.status, second.reason) == (100, "open", "possible_duplicate")
