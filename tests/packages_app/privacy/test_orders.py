"""Erasing reaches orders, and no import brings an erased address back."""

from datetime import timedelta

import pytest
from django.utils import timezone

from packages_app.models import Order, Package
from packages_app.orders import actions
from packages_app.orders.following import follow_ups
from packages_app.packages.actions import void
from packages_app.privacy import retention
from packages_app.privacy.models import Policy
from tests.packages_app.orders.samples import buy, order_for

NAME = "Zebulon Quixby"
PAGE = "/admin/retention/erasure/"


def traces():
    return [row["reference"] for row in Order.objects.values() if "quixby" in str(row).lower()]


@pytest.mark.parametrize("values", [{"reference": "SO-1"}, {"reference": ""}, {"source_key": "shop:1:7"}])
def test_erasing_a_person_blanks_their_open_order_for_good(admin_client, house, sender, values):
    order, other = order_for(name=NAME, note="For Quixby", **values), order_for("SO-2", name="Bo", street1="2 Oak St")
    actions.edit([order.pk], {"recipient.street2": "c/o Quixby"})
    assert f'name="order" value="{order.pk}"' in " ".join(admin_client.get(PAGE, {"who": NAME}).text.split())
    admin_client.post(PAGE, {"who": NAME, "order": order.pk})

    again = order_for(name=NAME, weight_g=900, **values)
    assert (again.pk, again.status, traces()) == (order.pk, "cancelled", [])
    other.refresh_from_db()
    assert (other.status, other.erased_at) == ("open", None)
    assert admin_client.get(order.get_absolute_url()).status_code == 200


def test_orders_are_erased_with_their_package_and_kept_while_it_is(admin_client, house, sender):
    lead = actions.combine([order_for(reference, name=NAME).pk for reference in ("A", "B")])
    package = buy(lead).packages.get()
    fields = {"who": NAME, "package": package.pk, "order": lead.pk}
    assert "orders: 2" in admin_client.post(PAGE, fields, follow=True).text
    assert traces() == ["A", "B"]
    void(package, "olga")
    admin_client.post(PAGE, fields)
    follow_ups.follow_up_due()
    assert (traces(), set(Order.objects.values_list("status", flat=True))) == ([], {"cancelled"})


def test_finished_orders_age_out_and_those_to_ship_do_not(house, sender):
    orders = {name: order_for(name, name=NAME) for name in ("open", "cancelled", "printed", "unprinted")}
    actions.cancel([orders["cancelled"].pk])
    buy(orders["printed"], orders["unprinted"])
    Package.objects.filter(reference="printed").update(printed_at=timezone.now())
    for model in (Order, Package):
        model.objects.update(created_at=timezone.now() - timedelta(days=31))
    Policy.objects.create(erase_after_days=30)
    retention.sweep(None)
    assert sorted(traces()) == ["open", "unprinted"]
