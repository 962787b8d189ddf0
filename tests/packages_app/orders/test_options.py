"""Options on orders: from their source, a rule or a person."""

from decimal import Decimal

from django.urls import reverse

from labels.money import Money
from labels.options import Signature
from packages_app.models import Order, Rule
from packages_app.orders.api.order_input import from_packages
from packages_app.orders.following import follow_ups
from packages_app.orders.queue.selection import Selection
from packages_app.orders.resolving.checking import check
from tests.packages_app.orders.samples import order_for
from tests.packages_app.packages.test_options import HOME, INSURED, carrier  # noqa: F401

# ruff: noqa: F811


def checked(order):
    return check([Order.objects.get(pk=order.pk)])[0]


def press(operator, order, button, **typed):
    url = reverse("orders:detail", args=[order.pk])
    page = operator.get(url).context
    operator.post(url, page["form"].data | {"opened": page["form"].opened, "seen": page["seen"], "do": button} | typed)


def test_a_rule_insures_for_the_orders_value_and_makes_a_shown_price_stale(carrier):
    order = order_for(weight_g=500, value={"amount": "100.01", "currency": "USD"}, extra_boxes=[{"weight_g": 9}])
    Rule.objects.create(name="Valuable", insures=True, signature="adult")
    follow_ups.refresh([order.pk])
    options = [shipment.options for shipment in checked(order).shipments]
    assert [(each.signature, each.insurance) for each in options] == [("adult", Money(Decimal("50.01"), "USD"))] * 2
    assert Order.objects.get().version > order.version


def test_a_person_overrules_a_rule_and_an_unknown_value_is_asked_for(carrier, operator):
    Rule.objects.create(name="All", insures=True, signature="required")
    order = order_for(weight_g=500, items=[])
    assert list(checked(order).problems) == ["options.insurance"]
    press(operator, order, "save", signature="none", insurance="0")
    assert (checked(order).problems, checked(order).shipments[0].options.in_use) == ({}, set())
    assert operator.get(reverse("orders:detail", args=[order.pk])).status_code == 200


def test_one_press_accepts_a_latin_spelling(carrier, operator):
    order = order_for(weight_g=500, recipient=HOME | {"name": "김민준"})
    assert list(checked(order).problems) == ["recipient.name"]
    press(operator, order, "rewrite")
    assert (checked(order).problems, checked(order).shipments[0].recipient.name) == ({}, "Gim Minjun")


def test_many_orders_get_an_option_at_once(carrier, operator):
    order = order_for(weight_g=500, packaging="ups_pak")
    url, selected = reverse("orders:set-options"), {"shown": Selection.of_one(order).token, "everything": ""}
    assert not operator.post(url, selected).context["form"].errors
    operator.post(url, selected | {"signature": "adult", "insurance": "20 usd"})
    assert checked(order).shipments[0].options.in_use == {"signature", "insurance", "packaging"}
    operator.post(url, selected | {"signature": "", "reset_options": ""})
    assert checked(order).shipments[0].options.in_use == {"packaging"}


def test_a_batch_row_keeps_its_options_and_a_bad_one_is_a_problem(carrier):
    row = {"reference": "1", "recipient": HOME, "weight_g": 500}
    good, bad = from_packages([row | {"options": INSURED}, row | {"options": {"signature": "maybe"}}], None)
    assert (good.details.signature, good.details.insurance.amount) == (Signature.ADULT, 120)
    assert list(bad.details.problems) == ["options.signature"]
