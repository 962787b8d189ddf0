from dataclasses import replace

import pytest
from django.utils import timezone

from labels.models import Label, Provider, Tracking
from labels.purchase.actions import NotPossible
from labels.purchase.provider_changes import save_provider
from packages_app.models import Package
from packages_app.packages import actions, editing, registration, scanning
from packages_app.packages.reshipping import AlreadyReshipped
from packages_app.packages.shipment_input import BoxInput, ShipmentInput
from tests.packages_app.samples import details, shipment_input, typed
from tests.support.labels import one_round


def fix(package, **recipient):
    label = package.label
    given = shipment_input(package.reference, **recipient)
    return editing.fix(package, given, label_id=label.pk, provider=label.provider, sender=package.sender, actor="olga")


def three_boxes(provider):
    given = replace(shipment_input(), more_boxes=(BoxInput(weight_g=200), BoxInput(weight_g=300)))
    return list(registration.store(given, provider=provider).boxes)


@pytest.fixture
def paused(sender, house):
    house.paused = True
    save_provider(house)
    return house


@pytest.mark.parametrize("end", [actions.cancel, actions.cancel_or_void])
def test_a_cancel_reaches_the_label_of_an_edit_that_it_has_not_seen(paused, end):
    stale = registration.store(shipment_input())
    fix(stale, street1="92 Church St")

    end(stale, "bo")

    assert list(Label.objects.values_list("status", flat=True)) == ["cancelled"] * 2
    with pytest.raises(NotPossible):
        fix(stale, street1="92 Church St")


def test_a_new_street_reaches_every_unbought_box_and_the_bought_one_is_named(operator, paused):
    first, second, third = three_boxes(paused)
    Label.objects.filter(pk=third.label_id).update(
        status="ready", step="stored", tracking_number="LK1", drawn=True, next_attempt_at=None
    )
    Package.objects.filter(pk=third.pk).update(status="ready")

    fix(first, street1="92 Church St")

    shipments = [box.label.shipment for box in first.boxes]
    assert [each.recipient.street1 for each in shipments] == ["92 Church St", "92 Church St", "90 Church St"]
    assert shipments[1] == replace(second.label.shipment, recipient=shipments[0].recipient)
    page = operator.get(first.get_absolute_url())
    assert page.context["going_elsewhere"] == [third]
    assert "was bought for 90 Church St, New York" in page.text


def test_the_api_names_the_bought_box_that_keeps_its_address(api, paused):
    first, _second, third = three_boxes(paused)
    Label.objects.filter(pk=third.label_id).update(
        status="ready", step="stored", tracking_number="LK1", drawn=True, next_attempt_at=None
    )
    Package.objects.filter(pk=third.pk).update(status="ready")

    body = details(first.reference, street1="92 Church St")
    reply = api.post(f"/api/v1/packages/{first.pk}/fix", body, "application/json").json()

    assert [(each["code"], each["package_id"]) for each in reply["warnings"]] == [("old_address", third.pk)]


def test_a_box_that_is_not_valid_for_the_new_address_waits_for_a_person(operator, sender):
    carrier = Provider(name="carrier", kind="easypost", api_key="EZTK-test", paused=True)
    save_provider(carrier)
    first, second, _third = three_boxes(carrier)
    abroad = details(city="Toronto", state="ON", postal_code="M5V 2T6", country="CA", phone="416 555 0100")
    line = {"description": "Mug", "quantity": 1, "unit_value": "9", "unit_weight_g": 300, "origin_country": "US"}
    given = ShipmentInput.from_json(abroad | {"customs": {"currency": "USD", "lines": [line | {"hs_code": "691200"}]}})

    editing.fix(first, given, label_id=first.label_id, provider=carrier, sender=sender, actor="olga")

    assert [box.status for box in first.boxes] == ["pending", "needs_attention", "needs_attention"]
    assert {box.label.reason_code for box in first.boxes[1:]} == {"invalid"}
    assert "It must be fixed" in operator.get(second.get_absolute_url()).text
    fix(first.boxes[1])
    assert {(box.status, box.recipient.postal_code) for box in first.boxes} == {("pending", "10007")}


def test_a_package_without_a_reference_is_reshipped_once(operator, house):
    old = registration.register(shipment_input(""))
    actions.void(old, "olga")
    url = old.get_absolute_url()

    sent = [operator.post(f"{url}reship/", typed(reference="", token=token)) for token in ("one", "one", "two")]

    new = Package.objects.get(status="ready")
    assert [reply["Location"] for reply in sent] == [new.get_absolute_url()] * 3
    page = operator.get(f"{url}reship/", follow=True)
    assert "Already reshipped." in page.text
    assert f'href="{new.get_absolute_url()}"' in page.text
    assert f'href="{new.get_absolute_url()}"' in page.text
    assert "Ship it again" not in page.text


def test_an_old_ticket_leads_to_the_last_replacement_but_a_voided_label_does_not(operator, house):
    first = latest = registration.register(shipment_input(""))
    with pytest.raises(NotPossible):
        registration.store(shipment_input(""), in_place_of=first)
    for _ in range(2):
        actions.void(latest, "olga")
        latest = registration.store(shipment_input(""), in_place_of=latest)

    assert scanning.find(first.ticket_code) == [latest]
    assert operator.get("/packages/", {"q": first.ticket_code})["Location"] == latest.get_absolute_url()
    assert scanning.find(first.label.tracking_number) == [first]
    with pytest.raises(AlreadyReshipped, match=f"Package {latest.pk}"):
        registration.store(shipment_input(""), in_place_of=first)


def test_voiding_a_delivered_package_warns_and_keeps_its_scans(operator, provider):
    package = registration.store(shipment_input())
    one_round(provider)
    url = package.get_absolute_url()
    assert 'id="used"' not in operator.get(f"{url}cancel/").text
    scans = [{"at": None, "description": "Left at the door", "place": ""}]
    Tracking.objects.update(stage="delivered", scans=scans, checked_at=timezone.now())

    assert "Its tracking says “Delivered”" in operator.get(f"{url}cancel/").text
    page = operator.post(f"{url}cancel/", follow=True)

    assert page.context["package"].status == "voided"
    assert "Left at the door" in page.text
