import pytest

from packages_app.models import BoxPreset, Order, Product, Rule
from packages_app.orders import actions
from packages_app.orders.following import follow_ups
from packages_app.orders.resolving.checking import check
from packages_app.orders.updating import refresh_later
from tests.packages_app.orders.samples import buy, order_for

pytestmark = pytest.mark.usefixtures("sender", "house")
MUGS = [{"sku": "MUG", "description": "Mug", "quantity": 3}]


@pytest.fixture
def mailer(db):
    return BoxPreset.objects.create(name="Mailer", length_mm=200, width_mm=150, height_mm=20, weight_g=25)


def test_products_give_the_weight_and_the_box_counts_once(mailer):
    Product.objects.create(sku="MUG", weight_g=100)
    rule = Rule.objects.create(name="Light", conditions={"weight_under_g": 301}, box=mailer)
    order = order_for(weight_g=None, items=MUGS)
    origins = check([order])[0].resolved.origins
    assert (origins["weight_g"], origins["box_id"]) == ("products", rule)
    package = buy(order).packages.get()
    assert (package.weight_g, package.length_mm) == (325, 200)


def test_a_later_rule_overrides_an_earlier_one_and_none_overrides_a_person():
    order = order_for(street1="PO Box 12")
    Rule.objects.create(name="All", position=1, service="Ground")
    Rule.objects.create(name="PO box", position=2, conditions={"po_box": True}, service="USPS")
    refresh_later()
    follow_ups.follow_up_due()
    assert Order.objects.get().service == "USPS"
    actions.edit([order.pk], {"service": "Express"})
    assert Order.objects.get().service == "Express"


def test_a_rules_hold_stays_released():
    Rule.objects.create(name="Dear", conditions={"value_over": "200"}, holds=True)
    assert order_for("A", value={"amount": "200", "currency": "USD"}).status == "open"
    order = order_for("B", value={"amount": "201", "currency": "USD"})
    assert (order.status, order.reason_note) == ("on_hold", "Dear")
    actions.release([order.pk])
    assert buy(order).packages.get().status == "ready"


def test_an_order_in_several_boxes_gets_a_label_for_each():
    packages = buy(order_for(extra_boxes=[{"weight_g": 3000}])).packages.order_by("piece")
    assert list(packages.values_list("weight_g", "piece", "pieces")) == [(1500, 1, 2), (3000, 2, 2)]
