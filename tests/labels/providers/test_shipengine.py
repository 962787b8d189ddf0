from dataclasses import replace
from decimal import Decimal

import pytest

from labelkeep.sandbox import Fault
from labels.models import Status
from labels.providers.base import PurchaseRequest
from labels.providers.connection import connect
from labels.providers.errors import AccountTrouble, NotOffered, NotProcessed, PurchaseFailed, Refused, StillWorking
from labels.providers.shipengine import replies
from labels.shipment import Customs, CustomsLine
from tests.support.labels import RECIPIENT, fresh, health_of, run_for, shipment
from tests.support.stand_ins.shipengine import Provider, problem

MUGS = CustomsLine(description="Mug", quantity=2, unit_value=Decimal("4.50"), unit_weight_g=20, origin_country="US")


@pytest.fixture
def carrier():
    with Provider() as stand_in:
        yield stand_in


@pytest.fixture
def provider(make_provider, carrier):
    return make_provider("acme", carrier, kind="shipengine", free=True, idempotent=True, lookup=True)


@pytest.fixture
def adapter(provider):
    return connect(provider, provider.urls[0])


def test_no_setting_makes_it_send_a_purchase_twice(buy, carrier):
    assert (buy(Fault.DROP, seconds=3000).awaits_decision, carrier.ledger.sales) == (True, [])


def test_a_flat_rate_envelope_is_not_offered_for_a_package(adapter):
    assert {rate.name: rate.amount for rate in adapter.rates(shipment())} == {
        "USPS Ground": Decimal("6.25"),
        "USPS Priority": Decimal("9.50"),
        "UPS Express": Decimal("31.00"),
    }


@pytest.mark.parametrize(("grams", "ounces"), [(1, 0.1), (40, 1.4), (454, 16)])
def test_weight_is_never_zero_and_one_pound_is_not_rounded_up(adapter, carrier, grams, ounces):
    adapter.draft(shipment(weight_g=grams))
    assert carrier.requests[-1].json["shipment"]["packages"][0]["weight"] == {"value": ounces, "unit": "ounce"}


def test_a_label_that_is_processing_is_waited_for(buy, carrier, provider, clock):
    carrier.label_fields = {"status": "processing"}
    label = buy()
    assert label.status == Status.PENDING
    carrier.label_fields = {}
    run_for(clock, 200, provider, tick_s=20)
    assert (fresh(label).status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))


@pytest.mark.parametrize(
    ("fields", "error"),
    [({"status": "voided"}, Refused), ({"status": "error"}, StillWorking), ({"shipment_id": "se-9"}, StillWorking)],
)
def test_only_a_completed_label_of_this_shipment_is_adopted(buy, adapter, carrier, fields, error):
    buy()
    carrier.label_fields = fields
    with pytest.raises(error) as raised:
        adapter.look_up(
            PurchaseRequest(key="k", shipment=shipment(), draft={"shipment_id": carrier.ledger.sales[0].key})
        )
    assert not isinstance(raised.value, PurchaseFailed)


@pytest.mark.parametrize(
    ("refusal", "reason"),
    [
        (problem("No money", "insufficient_funds"), "account"),
        (problem("Already bought", "invalid_status"), "in_doubt"),
        (problem("Timed out", kind="system", source="carrier"), "in_doubt"),
        (problem("Malformed", kind="system"), "refused"),
    ],
)
def test_a_400_is_classified_by_its_code_and_source(buy, carrier, refusal, reason):
    carrier.refusal = refusal
    assert buy(Fault.REFUSED, seconds=0.1).reason_code == reason


def test_an_ambiguous_carrier_error_reaches_a_person_soon_and_stays_in_doubt(buy, carrier, provider):
    carrier.refusal = problem("Ask the depot", source="carrier")
    label = buy(Fault.REFUSED)
    assert (label.awaits_decision, "Ask the depot" in label.last_error) == (True, True)
    assert (health_of(provider).is_down, carrier.ledger.sales) == (False, [])


@pytest.mark.parametrize(
    ("why", "error"),
    [
        (problem("Timed out", kind="system", source="carrier"), NotProcessed),
        (problem("Sign in again", "carrier_disconnected"), AccountTrouble),
    ],
)
def test_a_200_without_rates_is_classified_by_its_cause(adapter, carrier, why, error):
    carrier.offers, carrier.rate_errors = [], [why]
    with pytest.raises(error, match=why["message"]):
        adapter.draft(shipment())


def test_a_named_service_waits_for_its_carrier_while_others_are_still_quoted(adapter, carrier):
    carrier.rate_errors = [problem("FedEx timed out", kind="system", source="carrier")]
    assert len(adapter.rates(shipment(service="FedEx Ground"))) == 3
    with pytest.raises(NotProcessed):
        adapter.draft(shipment(service="FedEx Ground"))


def test_a_purchase_with_a_malformed_price_is_still_recorded(buy, carrier):
    carrier.label_fields = {"shipment_cost": "unknown", "form_download": []}
    label = buy()
    assert (label.status, label.price, label.test) == (Status.READY, Decimal("6.25"), True)


def test_a_corrupt_file_is_fetched_again_and_not_bought_again(buy, carrier, provider, clock):
    carrier.label_fields = {"label_download": {"href": "data:application/pdf;base64,AAA"}}
    label = buy(seconds=1)
    assert label.status == Status.PENDING
    carrier.label_fields = {}
    run_for(clock, 100, provider, tick_s=10)
    assert (fresh(label).status, len(carrier.ledger.sales)) == (Status.READY, 1)


@pytest.mark.parametrize("fault", [Fault.NONE, Fault.LOSE_REPLY])
def test_customs_forms_come_with_the_label(buy, fault):
    label = buy(fault, customs=Customs(lines=(MUGS,), currency="USD"))
    assert (label.status, label.has_forms) == (Status.READY, True)


def test_a_void_can_be_sent_again_but_a_real_refusal_stands(buy, adapter, carrier):
    label = buy()
    adapter.void(label.purchase_id, {})
    adapter.void(label.purchase_id, {})
    carrier.label_fields = {"voided": False}
    with pytest.raises(Refused):
        adapter.void(label.purchase_id, {})


def test_a_street_that_does_not_fit_is_refused_before_any_call(adapter, carrier):
    with pytest.raises(Refused, match="Shorten"):
        adapter.draft(shipment(recipient=replace(RECIPIENT, street1="Long " * 20)))
    assert carrier.requests == []


def test_shipstations_v2_has_its_own_paths_and_no_address_check(provider, carrier):
    adapter = connect(provider, f"{carrier.url}/v2")
    adapter.probe()
    with pytest.raises(NotOffered):
        adapter.check_address(RECIPIENT)
    assert [request.path for request in carrier.requests] == ["/v2/carriers"]


@pytest.mark.parametrize(("postal_code", "suggested"), [("10007-1234", False), ("10008", True)])
def test_only_a_real_correction_is_suggested(postal_code, suggested):
    match = {
        "address_line1": "1 ELM ST",
        "city_locality": "NEW YORK",
        "state_province": "NY",
        "postal_code": postal_code,
    }
    advice = replies.address_advice({"status": "verified", "matched_address": match}, RECIPIENT)
    assert bool(advice.suggestion) == suggested
