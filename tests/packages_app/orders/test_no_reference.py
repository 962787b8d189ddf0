import pytest
from django.test import Client

from labels.models import Label
from labels.purchase.actions import NotPossible
from packages_app.batches import queueing
from packages_app.models import Package
from packages_app.orders.intake import receiving
from packages_app.packages import registration
from packages_app.packages.shipment_input import ShipmentInput
from tests.packages_app.batches.api_calls import rows_of, send
from tests.packages_app.samples import at_once, details

ADA, BO = details(""), details("", name="Bo Marsh")


def statuses(api, batch):
    return [row["status"] for row in rows_of(api, batch)]


@pytest.mark.parametrize("slip", [{"postal_code": "1"}, {"name": ""}, {"street1": ""}, {"city": ""}])
def test_a_corrected_list_buys_only_the_correction_and_retires_its_bad_row(api, house, slip):
    first = send(api, [ADA, details("", **{"name": "Bo Marsh"} | slip)]).json()
    bad = Package.objects.get(label=None)
    second = send(api, [ADA, BO]).json()
    assert (statuses(api, first), statuses(api, second)) == (["ready", "cancelled"], ["ready"])
    with pytest.raises(NotPossible):
        registration.correct(
            bad,
            ShipmentInput.from_json(BO),
            label_id=None,
            provider=house,
            sender=bad.sender,
            allow_duplicate=False,
            actor="",
        )
    assert Label.objects.count() == 2


def test_a_row_that_is_still_wrong_leaves_one_bad_row(api, house):
    for postcode in ("1", "1", "2"):
        send(api, [details("", postal_code=postcode)])
    assert list(Package.objects.order_by("pk").values_list("status", flat=True)) == ["cancelled", "needs_attention"]


def test_a_neighbours_bad_row_is_not_retired(api, house):
    first = send(api, [details("", postal_code="1")]).json()
    send(api, [BO, details("", street1="9 Other Road")])
    assert statuses(api, first) == ["needs_attention"]


@pytest.mark.parametrize("chunk", [1, 250])
def test_each_earlier_label_accounts_for_one_row(api, house, monkeypatch, chunk):
    monkeypatch.setattr(receiving, "ORDERS_PER_CHUNK", chunk)
    assert [send(api, [ADA] * count).json()["total"] for count in (2, 2, 3)] == [2, 0, 1]
    assert send(api, [ADA | {"allow_duplicate": True}]).json()["total"] == 1


def test_of_two_parcels_to_one_recipient_the_corrected_one_is_bought(api, house):
    mixed = [ADA | {"weight_g": -1}, ADA | {"weight_g": 900}]
    assert [send(api, mixed).json()["total"] for _ in range(2)] == [2, 0]
    send(api, [ADA | {"weight_g": 200}, ADA | {"weight_g": 900}])
    assert list(Package.objects.order_by("pk").values_list("weight_g", "status")) == [
        (None, "cancelled"),
        (900, "ready"),
        (200, "ready"),
    ]


def test_simultaneous_copies_buy_each_label_once(api, house, monkeypatch, transactional_db):
    monkeypatch.setattr(queueing, "ORDERS_PER_CHUNK", 2)
    monkeypatch.setattr(receiving, "ORDERS_PER_CHUNK", 2)
    replies = at_once(6, lambda _: send(Client(**api.defaults), [ADA, BO, ADA, BO, ADA]))
    assert ({reply.status_code for reply in replies}, Label.objects.count()) == ({201}, 5)


@pytest.mark.parametrize("reference", ["", "SO-1"])
def test_a_return_is_not_an_earlier_shipment_of_its_order(api, house, reference):
    registration.register(ShipmentInput.from_json(details(reference) | {"is_return": True}))
    assert statuses(api, send(api, [details(reference)]).json()) == ["ready"]
