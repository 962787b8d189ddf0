"""What EasyPost and Shippo must do alike."""

import random
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from labels.models import Status
from labels.options import Packaging, ShipmentOptions, Signature
from labels.providers.carrier_remarks import Remark
from labels.providers.connection import connect
from labels.providers.easypost import payloads as easypost_payloads
from labels.providers.errors import NotProcessed, Refused
from labels.providers.shippo import payloads as shippo_payloads
from labels.providers.translate import GRAMS_PER_OUNCE
from labels.purchase.calls import request_for
from labels.shipment import Customs
from tests.support.labels import RECIPIENT, fresh, health_of, new_label, run_for, shipment
from tests.support.postage import MUGS, bought, manifest_request
from tests.support.stand_ins import easypost, shippo


@pytest.fixture(params=[easypost, shippo], ids=["easypost", "shippo"])
def carrier(request):
    with request.param.Provider() as stand_in:
        yield stand_in


@pytest.fixture
def provider(make_provider, carrier):
    return make_provider("acme", carrier, kind=carrier.kind)


@pytest.fixture
def adapter(provider, carrier):
    return connect(provider, carrier.url)


def remark(source, text):
    """In both providers' shapes."""
    return {"carrier": source, "message": text, "source": source, "text": text}


def easypost_weights(parcel):
    sent = easypost_payloads.shipment_json(parcel)
    return sent["parcel"]["weight"], [item["weight"] for item in sent["customs_info"]["customs_items"]]


def shippo_weights(parcel):
    sent = shippo_payloads.shipment_json(parcel)
    return sent["parcels"][0]["weight"], [item["net_weight"] for item in sent["customs_declaration"]["items"]]


@pytest.mark.parametrize("weights_sent", [easypost_weights, shippo_weights])
def test_customs_lines_never_outweigh_the_parcel(weights_sent):
    rng = random.Random(15)
    for _ in range(500):
        heaviest = rng.choice([2, 40, 900])
        lines = [
            replace(MUGS, quantity=rng.randint(1, 4), unit_weight_g=rng.randint(1, heaviest))
            for _ in range(rng.randint(1, 12))
        ]
        grams = [line.quantity * line.unit_weight_g for line in lines]
        customs = Customs(lines=tuple(lines), currency="USD")
        parcel, sent = weights_sent(shipment(weight_g=sum(grams) + rng.choice([0, 0, 1, 50]), customs=customs))
        ounces = [Decimal(str(weight)) for weight in sent]
        assert sum(ounces) <= Decimal(str(parcel))
        assert min(ounces) > 0
        assert all(abs(weight * GRAMS_PER_OUNCE - true) < 12 for weight, true in zip(ounces, grams, strict=True))


def test_media_mail_is_sold_only_by_name(provider, carrier, clock):
    carrier.offers.append(("USPS", "Media Mail", Decimal(3), 7))
    assert bought(provider, clock, service="cheapest").service == "Ground"
    assert bought(provider, clock, reference="A-2", service="USPS Media Mail").service == "Media Mail"


@pytest.mark.parametrize(
    ("said", "is_outage"),
    [
        (Remark("UPS", "Hard", "10429"), True),
        (Remark("Shippo", "UPS API did not respond. Please try again in a few minutes."), True),
        (Remark("FedEx", "The system is temporarily unavailable"), True),
        (Remark("UPS", "The package is over 150 lb. Correct it and try again."), False),
        (Remark("UPS", "The requested service is unavailable between the selected locations."), False),
        (Remark("UPS", "The postal code 10429 is invalid for TX."), False),
    ],
)
def test_an_outage_is_told_from_a_refusal(said, is_outage):
    assert said.is_outage == is_outage


def test_cheapest_waits_for_a_carrier_that_is_down(provider, carrier, clock):
    carrier.messages = [remark("Shippo", "FedEx API did not respond.")]
    label = bought(provider, clock, service="cheapest")
    assert (label.status, "FedEx" in label.last_error) == (Status.PENDING, True)
    carrier.messages = []
    carrier.offers.append(("FedEx", "Ground", Decimal(5), 3))
    run_for(clock, 60, provider, tick_s=10)
    assert fresh(label).carrier == "FedEx"


@pytest.mark.parametrize(
    "fields",
    [
        {"service": "USPS Priority"},
        {"service": "USPS Not Offered"},
        {"options": ShipmentOptions(packaging=Packaging.USPS_SMALL_FLAT_RATE_BOX)},
    ],
)
def test_another_carriers_outage_holds_nothing_up(adapter, carrier, fields):
    carrier.messages = [remark("FedEx", "The request timed out")]
    assert adapter.draft(shipment(**fields)).rates
    with pytest.raises(NotProcessed):
        adapter.draft(shipment(service="fedex_ground"))


def test_an_overweight_parcel_is_refused_after_one_call(provider, carrier, clock):
    carrier.offers, carrier.messages = [], [remark("UPS", "The weight is over the limit. Please try again.")]
    assert (bought(provider, clock, 60).reason_code, len(carrier.requests)) == ("refused", 1)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        (ShipmentOptions(packaging=Packaging.USPS_FLAT_RATE_ENVELOPE), ["USPS Priority"]),
        (ShipmentOptions(packaging=Packaging.FEDEX_PAK), []),
        (ShipmentOptions(signature=Signature.REQUIRED), ["USPS Priority", "USPS Ground", "UPS Express"]),
    ],
)
def test_a_rate_that_cannot_honor_an_option_is_left_out_and_named(adapter, carrier, options, names):
    carrier.offers.append(("FedExSmartPost" if options.signature else "OnTrac", "Slow", Decimal(1), 9))
    draft = adapter.draft(shipment(options=options))
    assert ([rate.name for rate in draft.rates], "Slow" in draft.remarks) == (names, True)


def test_every_packaging_has_a_name_at_both():
    assert set(easypost_payloads.PACKAGES) == set(shippo_payloads.TEMPLATES) == set(Packaging)


@pytest.mark.parametrize(
    ("company", "checked", "residential"), [("", None, True), ("Acme", None, False), ("", False, False)]
)
def test_the_customer_is_marked_residential(company, checked, residential):
    parcel = shipment(recipient=replace(RECIPIENT, company=company), residential=checked)
    assert easypost_payloads.shipment_json(parcel)["to_address"]["residential"] is residential
    assert shippo_payloads.shipment_json(parcel)["address_to"]["is_residential"] is residential


def test_a_ship_date_that_has_passed_is_not_sent():
    parcel = shipment(options=ShipmentOptions(ship_date=date(2020, 1, 1)))
    assert "label_date" not in easypost_payloads.shipment_json(parcel)["options"]
    assert "shipment_date" not in shippo_payloads.shipment_json(parcel)


def test_a_purchase_has_its_tracking_link(provider, adapter, clock):
    assert adapter.look_up(request_for(bought(provider, clock))).tracking_url == "https://track.example/1"


def test_a_manifest_is_found_after_a_lost_reply_and_followed_to_its_file(provider, adapter, clock):
    first, second, other = (bought(provider, clock, reference=f"A-{number}") for number in range(3))
    request = manifest_request(first, second)
    assert adapter.find_manifest(request) is None
    made = adapter.create_manifest(request)
    assert (made.files, adapter.find_manifest(request)) == ((), made)
    assert adapter.find_manifest(replace(request, manifest_id=made.id)).files[0].startswith(b"%PDF")
    assert adapter.find_manifest(manifest_request(other)) is None
    with pytest.raises(Refused, match="Already manifested"):
        adapter.create_manifest(request)


def test_labels_that_wait_for_one_carrier_do_not_stop_another_carriers(provider, carrier, clock):
    carrier.messages = [remark("Shippo", "FedEx API did not respond.")]
    waiting = [new_label(provider, f"A-{n}", service="cheapest") for n in range(2 * provider.failures_to_open)]
    run_for(clock, 4, provider)
    assert ({fresh(label).status for label in waiting}, health_of(provider).circuit) == ({Status.PENDING}, "closed")
    assert bought(provider, clock, reference="B-1", service="USPS Priority").status == Status.READY
