"""A reference whose package a restore lost is refused on every way in, until it is shipped again on purpose."""

from datetime import timedelta

import pytest

from labels.models import Label, Status
from packages_app.models import MissingPackage, Package
from packages_app.models.order import reference_key
from packages_app.packages.registration import register
from packages_app.packages.shipment_input import ShipmentInput
from tests.packages_app.samples import RECIPIENT, details, typed


@pytest.fixture(autouse=True)
def lost(house, sender):
    return MissingPackage.objects.create(
        restore_number=1,
        reference="N-3",
        match_reference=reference_key("N-3"),
        tracking_number="TRK3",
        takes_reference=True,
    )


def post(api, path, body):
    return api.post(f"/api/v1/{path}", body, content_type="application/json")


def test_the_api_refuses_it_with_its_tracking_number(api):
    reply = post(api, "packages", details("N-3"))
    assert reply.status_code == 409
    assert reply.json().items() >= {"code": "duplicate", "tracking_number": "TRK3", "package_id": None}.items()
    assert not Label.objects.exists()

    again = post(api, "packages", details("N-3") | {"allow_duplicate": True}).json()
    assert again["status"] == "ready"
    assert post(api, "packages", details("N-3")).json()["package_id"] == again["id"]


def test_a_batch_holds_its_row_and_the_form_offers_to_ship_it_again(api, admin_client):
    post(api, "batches", {"packages": [details("N-3"), details("N-4")]})
    held = Package.objects.get(reference="N-3")
    assert (held.status, held.label) == (Status.NEEDS_ATTENTION, None)
    assert "TRK3" in held.problems["duplicate"]
    assert Label.objects.get().reference == "N-4"

    page = admin_client.get(f"/packages/{held.pk}/fix/", follow=True).text
    assert "N-3 already has the label TRK3" in page
    assert 'name="ship_again"' in page


def test_its_return_is_not_refused():
    assert register(ShipmentInput.from_json(details("N-3") | {"is_return": True})).status == Status.READY


def test_one_without_a_reference_holds_its_recipient_for_a_week(lost, api, admin_client):
    MissingPackage.objects.update(reference="", recipient_fields=RECIPIENT)
    reply = post(api, "packages", details("", name="ADA QUILL"))
    assert (reply.status_code, reply.json()["tracking_number"]) == (409, "TRK3")
    page = admin_client.post("/register/", typed(reference="")).text
    assert "Ada Quill already has the label TRK3" in page
    assert 'value="-"' in page
    assert not Label.objects.exists()

    assert admin_client.post("/register/", typed(reference="", ship_again="-")).status_code == 302
    assert post(api, "packages", details("", street1="1 Other St")).status_code == 201
    MissingPackage.objects.update(listed_at=lost.listed_at - timedelta(days=7))
    assert post(api, "packages", details("")).status_code == 201
