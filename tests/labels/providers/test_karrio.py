import json
from decimal import Decimal
from types import SimpleNamespace

import pytest

from labelkeep.sandbox import Fault
from labels.models import Status, TrackingStage
from labels.providers.base import PurchaseRequest
from labels.providers.connection import connect
from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, Queued, Refused
from labels.providers.karrio.adapter import KarrioAdapter
from labels.providers.transport import Reply
from labels.shipment import Customs, CustomsLine
from tests.support.labels import health_of, shipment
from tests.support.stand_ins.karrio import Provider, message

REQUEST = PurchaseRequest(key="k", shipment=shipment(), draft={"shipment_id": "shp_1", "rate": {"id": "rat_1"}})


@pytest.fixture
def carrier():
    with Provider() as stand_in:
        yield stand_in


@pytest.fixture
def provider(make_provider, carrier):
    return make_provider("acme", carrier, kind="karrio", free=True, idempotent=True, lookup=True)


@pytest.fixture
def adapter(provider):
    return connect(provider, f"{provider.urls[0]}/v1")


@pytest.fixture
def adapter_receiving(provider_data):
    """An adapter that gets the reply recorded under this name from a real server."""
    calls = {
        call["name"]: call for call in map(json.loads, provider_data("karrio/calls.jsonl").read_bytes().splitlines())
    }

    def adapter(name):
        reply = Reply(calls[name]["status"], {}, json.dumps(calls[name]["response"]).encode())
        return KarrioAdapter(SimpleNamespace(api_key="k"), "http://k", SimpleNamespace(request=lambda *_, **__: reply))

    return adapter


def test_a_reply_that_karrio_itself_lost_is_never_bought_again_whatever_the_settings(buy, carrier):
    carrier.forgets = True
    assert (buy(seconds=3000).awaits_decision, len(carrier.ledger.sales)) == (True, 1)


def test_a_carriers_own_error_reaches_a_person_soon_and_stays_in_doubt(buy, carrier, provider):
    carrier.refusal = message("120100", "Ask the depot")
    label = buy(Fault.REFUSED)
    assert (label.awaits_decision, "Ask the depot" in label.last_error, health_of(provider).is_down) == (
        True,
        True,
        False,
    )


def test_a_draft_names_no_service_and_sends_a_minimum_weight(adapter, carrier):
    adapter.draft(shipment(service="USPS Ground", weight_g=1))
    [request] = carrier.requests
    assert (request.path, "service" in request.json, request.json["parcels"][0]["weight"]) == (
        "/v1/shipments",
        False,
        10,
    )


def test_showing_rates_leaves_no_draft(adapter, carrier):
    assert [rate.name for rate in adapter.rates(shipment())] == ["USPS Priority", "USPS Ground", "UPS Express"]
    assert carrier.shipments == {}


@pytest.mark.parametrize(
    ("code", "reason"), [("SHIPPING_SDK_INTERNAL_ERROR", "unavailable"), (401, "account"), ("9", "refused")]
)
def test_a_reply_without_rates_is_classified_by_its_cause(buy, carrier, code, reason):
    carrier.offers, carrier.messages = [], [message(code, "No")]
    assert buy(seconds=0.1).reason_code == reason


def test_a_named_service_waits_for_its_carrier(adapter, carrier):
    carrier.messages = [message("SHIPPING_SDK_INTERNAL_ERROR", "Connection refused")]
    with pytest.raises(NotProcessed):
        adapter.draft(shipment(service="FedEx Ground"))


@pytest.mark.parametrize("fault", [Fault.NONE, Fault.LOSE_REPLY])
def test_the_invoice_comes_with_the_label(buy, fault):
    line = CustomsLine(description="Mug", quantity=2, unit_value=Decimal("4.50"), unit_weight_g=20, origin_country="US")
    label = buy(fault, customs=Customs(lines=(line,), currency="USD"))
    assert (label.status, label.has_forms) == (Status.READY, True)


def test_cancelling_a_draft_is_not_taken_for_a_refund(buy, adapter, carrier):
    carrier.forgets = True
    buy()
    with pytest.raises(Refused, match="with the carrier"):
        adapter.void(carrier.ledger.sales[0].key, {})


def test_a_number_without_a_tracker_is_unknown(adapter):
    assert adapter.track("1", "", "").stage == TrackingStage.UNKNOWN


def test_recorded_rates_are_read(adapter_receiving):
    draft = adapter_receiving("draft").draft(shipment())
    [rate], [shown] = draft.rates, adapter_receiving("proxy rates").rates(shipment())
    assert (rate.name, rate.amount, rate.days, rate.id[:4]) == ("Local Courier Standard Service", Decimal(0), 1, "rat_")
    assert (shown.name, draft.remember["shipment_id"][:4]) == (rate.name, "shp_")


def test_a_recorded_purchase_is_found_again(adapter_receiving):
    bought, found = adapter_receiving("purchase").buy(REQUEST), adapter_receiving("retrieve").look_up(REQUEST)
    assert (bought.tracking_number, bought.test, bought.form_urls) == ("749280802794", True, ())
    assert (found.tracking_number, found.file) == (bought.tracking_number, None)
    assert found.file_url == f"http://k/v1/shipments/{bought.purchase_id}/label.pdf"
    assert adapter_receiving("draft").look_up(REQUEST) is None


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("stale rate", Refused),
        ("second purchase", InDoubt),
        ("purchase after cancel", InDoubt),
        ("ampersand", Queued),
        ("401 bad", AccountTrouble),
    ],
)
def test_recorded_purchase_failures_are_classified(adapter_receiving, name, error):
    with pytest.raises(error):
        adapter_receiving(name).buy(REQUEST)


@pytest.mark.parametrize(("name", "error"), [("empty", Refused), ("bad zip", Refused), ("bad carrier", AccountTrouble)])
def test_recorded_draft_failures_are_classified(adapter_receiving, name, error):
    with pytest.raises(error):
        adapter_receiving(name).draft(shipment())


@pytest.mark.parametrize("name", ["cancel", "404"])
def test_a_cancelled_or_missing_shipment_is_not_adopted(adapter_receiving, name):
    with pytest.raises(Refused):
        adapter_receiving(name).look_up(REQUEST)


@pytest.mark.parametrize("name", ["cancel", "cancel again"])
def test_a_recorded_void_is_done(adapter_receiving, name):
    assert adapter_receiving(name).void("shp_1", {}) is None
