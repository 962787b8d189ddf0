"""A short list of new orders is stored and bought in one transaction. A long one is claimed and checked again."""

import pytest

from packages_app.batches import actions
from packages_app.models import Batch, Order, Package
from packages_app.orders.api import order_input
from packages_app.packages import registration
from packages_app.signals import packages_stored
from tests.packages_app.samples import details, shipment_input

pytestmark = pytest.mark.usefixtures("sender", "house")


def send(api, rows):
    return api.post("/api/v1/batches", {"packages": rows}, "application/json", headers={"Idempotency-Key": "one"})


@pytest.mark.parametrize("limit", [1, 250])
def test_both_ways_give_the_same_batch(api, monkeypatch, limit):
    monkeypatch.setattr(actions, "ORDERS_PER_CHUNK", limit)
    by_hand = registration.register(shipment_input("C"))
    other = {"name": "Bo Marsh", "street1": "1 Elm St"}
    rows = [details("A"), details("A"), details("A", **other), details("B", postal_code="x"), details("C")]

    batch = send(api, rows).json()

    packages = Package.objects.filter(batch=batch["id"]).order_by("row")
    assert [(each.row, each.status, list(each.problems)) for each in packages] == [
        (1, "ready", []),
        (3, "needs_attention", ["duplicate"]),
        (4, "needs_attention", ["recipient.postal_code"]),
    ]
    assert [(each["row"], each["package_id"]) for each in batch["skipped"]] == [(2, None), (5, by_hand.pk)]
    assert list(Order.objects.values_list("status", "reason")) == [("labelled", "")] * 4
    assert send(api, rows).json() == batch


def test_a_failure_leaves_nothing_so_that_a_repeat_buys_every_row(api):
    def fail(**signal):
        raise RuntimeError

    rows = [details("A"), details("B")]
    packages_stored.connect(fail)
    try:
        with pytest.raises(RuntimeError):
            actions.import_and_buy(actions.new_batch("olga"), order_input.from_packages(rows, None), "api")
    finally:
        packages_stored.disconnect(fail)
    assert (Batch.objects.count(), Order.objects.count(), Package.objects.count()) == (0, 0, 0)
    assert send(api, rows).json()["counts"]["ready"] == 2
