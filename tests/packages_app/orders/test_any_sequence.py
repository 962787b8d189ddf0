"""Seeded runs of imports, edits, purchases and voids, in any order."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from labels.purchase.actions import NotPossible
from packages_app.models import Order, Package
from packages_app.models.package import LIVE
from packages_app.orders import actions
from packages_app.orders.following import follow_ups
from packages_app.orders.identity import is_same_destination
from packages_app.packages.actions import cancel_or_void
from tests.packages_app.orders.samples import buy, order_for

REFERENCES = ("1", "2")
STREETS = ("1 Oak St", "2 Elm St")
STATES = ("to_ship", "to_ship", "to_ship", "to_ship", "cancelled", "unpaid")


def take_a_step(chance):
    order = chance.choice(Order.objects.order_by("pk"))
    step = chance.choice(["import", "import", "buy", "buy", "void", "edit", "release", "combine", "hold", "reopen"])
    if step == "import":
        reference = chance.choice(["", "#", "00"]) + order.reference
        order_for(reference, state=chance.choice(STATES), street1=chance.choice(STREETS))
    elif step == "buy":
        buy(order)
    elif step == "void":
        for package in order.packages.filter(status__in=LIVE):
            cancel_or_void(package, "olga")
    elif step == "edit":
        actions.edit([order.pk], {"recipient.street1": chance.choice(STREETS)})
    elif step == "combine":
        with suppress(NotPossible):
            actions.combine(list(Order.objects.values_list("pk", flat=True)))
    else:
        getattr(actions, step)([order.pk])


@pytest.mark.parametrize("seed", range(4))
def test_no_order_is_lost_or_has_two_labels_and_no_wrong_label_goes_unstopped(sender, house, seed):
    chance = random.Random(seed)
    for reference in REFERENCES:
        order_for(reference, street1=STREETS[0])
    for _ in range(40):
        take_a_step(chance)
        if is_worker_in_time := chance.random() < 0.7:
            follow_ups.follow_up_due()
        live = list(Package.objects.filter(status__in=LIVE))
        counts, orders = Counter(package.order_id for package in live), Order.objects.in_bulk()
        assert len(orders) == len(REFERENCES)
        for order in orders.values():
            carrier = order.combined_into_id or order.pk
            assert sum(counts[pk] for pk in {order.pk, carrier}) <= 1
            if is_worker_in_time:
                assert (order.status == "labelled") == bool(counts[carrier])
            for package in live:
                if package.order_id == carrier and not package.warning:
                    assert order.source_state in ("to_ship", *order.overridden)
                    assert is_same_destination(package.recipient, order.details.recipient)
