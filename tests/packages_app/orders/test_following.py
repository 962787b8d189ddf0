from dataclasses import replace

import pytest

from labelkeep.sandbox import Fault
from labels.models import Label, Provider
from packages_app.batches import actions as batch_actions
from packages_app.batches.queueing import OrderToBuy
from packages_app.models import Order, Package
from packages_app.orders import actions
from packages_app.orders.resolving.checking import check
from packages_app.packages.editing import fix
from packages_app.packages.registration import correct
from tests.packages_app.orders.samples import buy, order_for
from tests.packages_app.samples import shipment_input

pytestmark = pytest.mark.usefixtures("sender")
MUG = {"sku": "MUG", "description": "Mug", "quantity": 1}


@pytest.fixture
def pending(house):
    Provider.objects.update(paused=True)
    return buy(order_for(), wait=0).packages.get()


def test_a_second_import_applies_only_what_changed_at_the_source(house):
    order = order_for(postal_code="100", phone="212 555 0100")
    actions.edit([order.pk], {"recipient.postal_code": "10007"})
    recipient = order_for(postal_code="100", street1="91 Church St").details.recipient
    assert (recipient.postal_code, recipient.street1, recipient.phone) == ("10007", "91 Church St", "212 555 0100")


def test_where_both_changed_a_field_a_person_chooses(house):
    order = order_for()
    actions.edit([order.pk], {"weight_g": 900})
    assert list(check([order_for(weight_g=2000)])[0].problems) == ["weight_g"]
    assert not buy(order).packages.exists()
    actions.edit([order.pk], {}, undo=["weight_g"])
    assert buy(order).packages.get().weight_g == 2000


@pytest.mark.parametrize("state", ["unpaid", "high_risk"])
def test_a_hold_from_the_source_ends_with_its_cause_or_by_hand(house, state):
    first, second = (order_for(reference, state=state) for reference in "AB")
    assert (first.status, first.reason) == ("on_hold", state)
    actions.release([second.pk])
    assert (order_for("A").status, order_for("B", state=state).status) == ("open", "open")


def test_an_older_export_does_not_bring_back_a_cancelled_order_or_an_old_address(house):
    order_for("A"), order_for("B")
    assert order_for("A", state="cancelled").status == "cancelled"
    assert order_for("A").reason == "reinstated"
    order_for("B", street1="2 New St")
    again = order_for("B")
    assert (again.details.recipient.street1, again.problem_fields) == ("2 New St", "recipient.street1")


def test_a_pending_label_takes_the_new_address(pending):
    order = order_for(street1="77 Moved St")
    pending.refresh_from_db()
    assert (pending.status, pending.label.shipment.recipient.street1) == ("pending", "77 Moved St")
    assert (order.status, order.edits, order.follow_up_at) == ("labelled", {}, None)


def test_a_pending_label_is_cancelled_with_its_order(pending):
    assert (order_for(state="cancelled").status, Label.objects.get().status) == ("cancelled", "cancelled")


def test_a_pending_label_is_cancelled_if_the_new_address_is_invalid(pending):
    order = order_for(postal_code="1")
    assert (order.status, order.problem_fields, Label.objects.get().status) == (
        "open",
        "recipient.postal_code",
        "cancelled",
    )


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"state": "cancelled"}, "cancelled_after_label"),
        ({"street1": "77 Moved St"}, "changed_after_label"),
        ({"items": [MUG | {"quantity": 2}]}, "changed_after_label"),
        ({"weight_g": 1400}, "changed_after_label"),
        ({"state": "shipped"}, ""),
        ({"phone": "212 555 0100", "weight_g": 1490, "street1": "90 CHURCH ST."}, ""),
    ],
)
def test_a_bought_label_gets_a_warning_only_if_it_is_no_longer_right(house, change, warning):
    buy(order_for(items=[MUG]))
    order_for(**{"items": [MUG]} | change)
    assert list(Package.objects.values_list("status", "warning")) == [("ready", warning)]


def test_a_purchase_in_doubt_is_warned_of_a_new_address_and_asked_to_cancel(sandbox, make_provider):
    make_provider("mute", sandbox)
    sandbox.script(Fault.LOSE_REPLY)
    buy(order_for())
    assert order_for(street1="77 Moved St").follow_up_at
    assert Package.objects.get().warning == "changed_after_label"
    order_for(street1="77 Moved St", state="cancelled")
    assert Label.objects.get().cancel_requested


def test_a_fix_on_the_package_outlasts_the_same_file_and_a_later_change(sandbox, provider, sender):
    sandbox.script(Fault.REFUSED)
    package = buy(order_for()).packages.get()
    fixed = shipment_input(street1="90 Church Street")
    correct(
        package, fixed, label_id=package.label_id, provider=provider, sender=sender, allow_duplicate=False, actor="olga"
    )
    order = order_for(phone="212 555 0100")
    assert (order.details.recipient.street1, Package.objects.get().warning) == ("90 Church Street", "")


def test_an_order_that_changed_after_it_was_shown_is_not_bought(house):
    order = order_for()
    shown = OrderToBuy(order.pk, 1, order.version)
    order_for(weight_g=9000)
    batch = batch_actions.buy(batch_actions.new_batch("olga"), [shown])
    assert (batch.packages.count(), batch.skipped.count(), Order.objects.get().status) == (0, 1, "open")


def test_combined_orders_share_one_label(house):
    first, second = (order_for(reference, items=[MUG]) for reference in "AB")
    actions.combine([first.pk, second.pk])
    package = buy(first, second).packages.get()
    assert (package.weight_g, len(package.items), second.status) == (3000, 2, "labelled")
    order_for("B", items=[MUG], state="cancelled")
    assert Package.objects.get().warning == "changed_after_label"


@pytest.mark.parametrize(("cancelled", "left"), ["AB", "BA"])
def test_combined_orders_part_when_one_is_cancelled(house, cancelled, left):
    actions.combine([order_for(reference).pk for reference in "AB"])
    order_for(cancelled, state="cancelled")
    found = {order.reference: (order.status, order.weight_g, order.combined_into) for order in Order.objects.all()}
    assert found == {cancelled: ("cancelled", 1500, None), left: ("open", 1500, None)}


def test_an_older_export_does_not_bring_back_an_old_apartment_either(house):
    for apartment in ("Apt 1", "Apt 2", "Apt 3", "Apt 2"):
        order = order_for(street2=apartment)
    assert (order.details.recipient.street2, order.problem_fields) == ("Apt 3", "recipient.street2")


def test_a_fix_on_the_second_box_outlasts_a_new_address(house, sender):
    Provider.objects.update(paused=True)
    house.refresh_from_db()
    boxes = {"extra_boxes": [{"weight_g": 3000}]}
    second = buy(order_for(**boxes), wait=0).packages.get(piece=2)
    fixed = replace(shipment_input(), weight_g=3500, service="Overnight")
    fix(second, fixed, label_id=second.label_id, provider=house, sender=sender, actor="olga")
    order_for(street1="77 Moved St", **boxes)
    shipment = Package.objects.get(pk=second.pk).label.shipment
    assert (shipment.recipient.street1, shipment.weight_g, shipment.service) == ("77 Moved St", 3500, "Overnight")
