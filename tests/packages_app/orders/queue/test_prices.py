from decimal import Decimal

import pytest

from labels.models import Label, Quote
from labels.money import Money
from packages_app.batches.actions import buy, new_batch
from packages_app.batches.queueing import OrderToBuy
from packages_app.models import Batch, Order
from packages_app.orders import actions
from tests.packages_app.orders.queue.pages import act, form_of, said
from tests.packages_app.orders.samples import order_for

pytestmark = pytest.mark.usefixtures("post", "sender")


def priced(client, **values):
    form = form_of(client.get("/orders/")) | values
    response = client.post("/orders/selected/prices/", form)
    return response, form | {"prices": form_of(response)["prices"]}


def test_prices_come_after_the_page_and_hold_each_order(operator):
    order_for("A"), order_for("B", weight_g=300), order_for("BAD", weight_g=None)
    operator.get("/orders/")
    assert not Quote.objects.exists()

    response, form = priced(operator)
    shown = [cell.price.amount for cell in response.context["pricing"].cells if cell.price.amount]
    assert "All at live rates" in response.text
    assert [order.quote for order in Order.objects.order_by("pk")] == [*shown, None]
    Order.objects.update(quote=None)  # Whatever another page stores, these are the prices that this one showed.
    operator.post("/batches/buy/", form | {"everything": ""})

    assert [label.shipment.quoted for label in Label.objects.order_by("pk")] == shown
    assert Batch.objects.get().expected[0].amount == sum(price.amount for price in shown)


def test_each_box_of_an_order_is_held_to_its_share_of_the_price_shown(operator):
    order_for("A", weight_g=300, extra_boxes=[{"weight_g": 9000}])
    response, form = priced(operator)
    operator.post("/batches/buy/", form | {"everything": ""})

    labels = Label.objects.order_by("pk")
    assert [label.shipment.quoted.amount for label in labels] == [label.price for label in labels]
    assert sum(label.price for label in labels) == response.context["pricing"].totals[0].amount


def test_a_box_that_costs_more_than_its_share_waits_for_approval(operator):
    order = order_for("A", extra_boxes=[{"weight_g": 9000}])
    wanted = OrderToBuy(order.pk, 1, quoted=Money(Decimal("2.01"), "USD"))
    buy(new_batch("olga"), [wanted])
    assert [(label.shipment.quoted.amount, label.bought_at) for label in Label.objects.order_by("pk")] == [
        (Decimal("1.00"), None),
        (Decimal("1.01"), None),
    ]


def test_a_total_for_other_orders_is_not_recorded(operator):
    first, _second = order_for("A"), order_for("B")
    _response, form = priced(operator)
    operator.post("/batches/buy/", form | {"order": first.pk})
    assert Batch.objects.get().expected == []


def test_orders_beyond_the_sample_are_estimated(operator, monkeypatch):
    monkeypatch.setattr("packages_app.orders.queue.pricing.MAX_PRICED", 1)
    monkeypatch.setattr("packages_app.orders.queue.pricing.SAMPLE_SIZE", 1)
    order_for("A"), order_for("B"), order_for("C")
    response, _form = priced(operator, on_page=[])
    assert "2 estimated" in response.text
    assert "Approximately" in response.text


def test_an_estimated_order_is_held_to_the_highest_price_in_the_total(operator, monkeypatch):
    monkeypatch.setattr("packages_app.orders.queue.pricing.MAX_PRICED", 1)
    monkeypatch.setattr("packages_app.orders.queue.pricing.SAMPLE_SIZE", 1)
    order_for("USUAL-1"), order_for("DEAR", service="UPS Express"), order_for("USUAL-2")
    _response, form = priced(operator, on_page=[])
    page = operator.post("/batches/buy/", form | {"everything": ""}, follow=True)

    held = Label.objects.get(bought_at=None)
    assert (held.reference, held.awaits_approval) == ("DEAR", True)
    assert "the total for its batch assumed at most" in page.text


def test_a_row_that_has_changed_gets_no_price(operator):
    order = order_for("A")
    form = form_of(operator.get("/orders/"))
    actions.edit([order.pk], {"weight_g": 9000})
    assert operator.post("/orders/selected/prices/", form).context["pricing"].cells == []


def test_the_first_quote_brings_the_list_of_services(operator):
    order_for("A", shipping_method="Express")
    assert "UPS Express" in priced(operator, service="")[0].text


def test_addresses_are_checked_from_the_list(operator):
    order = order_for("A", street1="1 Church St")
    assert said(act(operator, "addresses", order)) == "1 address needs a look."
    assert "Address needs a look" in operator.get("/orders/").text
