import pytest

from packages_app.models import Package
from packages_app.packages.registration import register
from tests.packages_app.samples import RECIPIENT, details, shipment_input

JSON = "application/json"


def send(api, package, body=None, **headers):
    return api.post(f"/api/v1/packages/{package.pk}/replacement", body or {}, JSON, headers=headers)


@pytest.fixture
def lost(api, house):
    sent = details("SO-1") | {"items": [{"sku": "MUG", "quantity": 2}], "quoted": {"amount": "5", "currency": "USD"}}
    pk = api.post("/api/v1/packages", sent, JSON).json()["id"]
    api.post(f"/api/v1/packages/{pk}/printed")
    return Package.objects.get(pk=pk)


def test_a_replacement_keeps_the_items_and_voids_nothing(api, lost):
    reply = send(api, lost)

    new = reply.json()
    assert (reply.status_code, new["status"], new["replacement_for"]) == (201, "ready", lost.pk)
    assert (new["reference"], new["weight_g"], new["items"][0]["sku"]) == ("SO-1", lost.weight_g, "MUG")
    assert Package.objects.get(pk=new["id"]).label.shipment.quoted is None
    assert list(Package.objects.values_list("status", flat=True)) == ["ready", "ready"]


def test_a_repeat_never_buys_a_second_replacement(api, lost):
    first, again = (send(api, lost, **{"Idempotency-Key": "k"}).json() for _ in range(2))
    without_key = send(api, lost)

    assert again["id"] == first["id"]
    assert (without_key.status_code, without_key.json()["package_id"]) == (409, first["id"])
    assert Package.objects.count() == 2


def test_a_replacement_can_go_to_a_corrected_address(api, lost):
    refused = send(api, lost, {"recipient": RECIPIENT | {"postal_code": "x"}})
    assert list(refused.json()["fields"]) == ["recipient.postal_code"]
    moved = send(api, lost, {"recipient": RECIPIENT | {"street1": "92 Church St"}})
    assert moved.json()["recipient"]["street1"] == "92 Church St"


def test_a_label_that_can_still_be_used_is_not_replaced(api, house):
    assert send(api, register(shipment_input())).json()["code"] == "not_possible"
