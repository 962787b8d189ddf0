import json
from dataclasses import replace
from types import SimpleNamespace

import jsonschema
import pytest
from django.utils import timezone

from labelkeep.sandbox import Fault
from labels.models import Status, TrackingStage
from labels.options import Packaging, ShipmentOptions
from labels.providers.connection import connect
from labels.providers.errors import AccountTrouble, PurchaseFailed, Queued, Refused
from labels.providers.shippo.adapter import ShippoAdapter
from labels.purchase import actions, voids
from labels.purchase.spending import Budget
from tests.support.labels import RECIPIENT, SENDER, fresh, run_for, shipment
from tests.support.postage import (
    ABROAD,
    BOX,
    EVERY_OPTION,
    Replay,
    bodies_sent,
    bought,
    manifest_request,
    purchase_request,
)
from tests.support.stand_ins.shippo import Provider as Shippo

SHOP = ABROAD["sender"]
RETURN = BOX | {"sender": RECIPIENT, "recipient": SHOP, "is_return": True}
UPS_IS_SILENT = "UPS API did not respond. Please try again in a few minutes."
PAST_DUE = "Your account has one or more invoices that are past due."


@pytest.fixture
def carrier():
    with Shippo() as stand_in:
        yield stand_in


@pytest.fixture
def provider(make_provider, carrier):
    """With every guarantee turned on. The adapter must ignore them, because none is true of Shippo."""
    return make_provider("acme", carrier, kind="shippo", free=True, idempotent=True, lookup=True)


@pytest.fixture
def recorded(provider_data):
    with Replay("shippo", provider_data("providers/data/shippo/cassettes")) as replay:
        yield replay.play


def void_and_wait(label, clock):
    actions.cancel(label, "ada")
    for _ in range(4):
        voids.send_due()
        clock.shift(86_400)
    return label.voids.get().state


def test_a_queued_purchase_is_followed_by_its_id(provider, carrier, clock):
    carrier.queue_reads, carrier.list_lags = 3, True
    label = bought(provider, clock, 200)
    assert (label.status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))


def test_a_queued_purchase_that_ends_in_an_outage_is_bought_again(provider, carrier, clock):
    carrier.queue_reads = 2
    carrier.failures.append((UPS_IS_SILENT,))
    label = bought(provider, clock, 400)
    assert (label.status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))
    assert [row["status"] for row in carrier.transactions.values()] == ["ERROR", "SUCCESS"]


def test_an_empty_list_never_leads_to_a_second_purchase(provider, carrier, clock):
    carrier.list_lags = True
    carrier.script(Fault.LOSE_REPLY)
    label = bought(provider, clock, 2000)
    assert (label.awaits_decision, len(carrier.ledger.sales)) == (True, 1)
    carrier.list_lags = False
    actions.retry_now(label, "ada")
    run_for(clock, 30, provider, tick_s=15)
    assert (fresh(label).status, len(carrier.ledger.sales)) == (Status.READY, 1)


def test_a_failure_whose_reply_was_lost_is_found_and_shown(provider, carrier, clock):
    carrier.failures.append(("No such street", False))
    label = bought(provider, clock, 60)
    assert (label.reason_code, label.last_error, label.can_edit) == ("refused", "USPS: No such street.", True)


def test_an_unpaid_bill_holds_the_provider_and_the_label_is_bought_later(provider, carrier, clock):
    carrier.failures.append((PAST_DUE,))
    label = bought(provider, clock)
    assert (label.status, label.reason_code) == (Status.PENDING, "account")
    run_for(clock, 200, provider, tick_s=20)
    assert fresh(label).status == Status.READY


@pytest.mark.parametrize("words", [UPS_IS_SILENT, "Hard: 10429 Too Many Requests"])
def test_a_purchase_that_met_a_carriers_outage_is_bought_later(provider, carrier, clock, words):
    carrier.failures.append((words,))
    assert (bought(provider, clock, 60).status, len(carrier.ledger.sales)) == (Status.READY, 1)


def test_an_error_that_names_a_field_is_a_refusal(provider, carrier, clock):
    carrier.failures.append(("Billing information is incomplete: address_from.email must not be empty. Try again.",))
    assert bought(provider, clock).reason_code == "refused"


def test_a_return_is_paid_on_use_and_goes_only_by_a_carrier_whose_addresses_shippo_swaps(provider, carrier, clock):
    provider.max_daily_spend = 1
    provider.save()
    carrier.offers.append(("OnTrac", "Ground", 1, 1))
    label = bought(provider, clock, **RETURN)
    [sent] = bodies_sent(carrier, "/shipments")
    assert (sent["extra"]["is_return"], sent["address_from"]["name"], sent["address_to"]["is_residential"]) == (
        True,
        SHOP.name,
        True,
    )
    assert (label.status, label.carrier, label.pay_on_use) == (Status.READY, "USPS", True)
    assert Budget(provider, timezone.now()).spent == 0


def test_a_return_from_abroad_is_an_ordinary_label_to_the_shop(provider, carrier, clock):
    label = bought(provider, clock, **ABROAD | RETURN | {"sender": ABROAD["recipient"]})
    [sent] = bodies_sent(carrier, "/shipments")
    assert ("is_return" in sent["extra"], sent["address_to"]["name"], label.pay_on_use) == (False, SHOP.name, False)


def test_every_option_is_sent(provider, carrier, clock):
    label = bought(provider, clock, **ABROAD, options=EVERY_OPTION)
    [sent] = bodies_sent(carrier, "/shipments")
    customs = sent["customs_declaration"]
    assert (label.carrier, sent["shipment_date"], customs["incoterm"]) == ("UPS", "2099-01-05T12:00:00Z", "DDP")
    assert sent["extra"]["signature_confirmation"] == "ADULT"
    assert sent["extra"]["insurance"] == {"amount": "250.00", "currency": "USD", "content": "Mug"}
    assert customs["exporter_identification"] == {
        "eori_number": "XI123456789000",
        "tax_id": {"type": "IOSS", "number": "IM3720000001"},
    }
    assert (customs["notes"], label.price) == ("VAT number: GB123456789", 31)


@pytest.mark.parametrize("words", [PAST_DUE, UPS_IS_SILENT])
def test_an_earlier_temporary_failure_does_not_settle_a_later_lost_purchase(provider, carrier, clock, words):
    carrier.failures.append((words,))
    carrier.script(Fault.DROP)
    label = bought(provider, clock, 400)
    assert (len(bodies_sent(carrier, "/transactions")), label.is_unbought) == (2, False)


def test_customs_lines_are_totals_and_the_invoice_is_kept(provider, carrier, clock):
    label = bought(provider, clock, **ABROAD)
    [item] = bodies_sent(carrier, "/shipments")[0]["customs_declaration"]["items"]
    assert (item["value_amount"], item["net_weight"], label.forms.count()) == ("12.30", "10.6", 1)


@pytest.mark.parametrize(("grams", "sent"), [(1, "0.1"), (454, "16.0")])
def test_weight_is_never_zero_and_one_pound_is_not_rounded_up(provider, carrier, grams, sent):
    connect(provider, carrier.url).draft(shipment(weight_g=grams, **BOX))
    assert bodies_sent(carrier, "/shipments")[0]["parcels"][0]["weight"] == sent


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        (ABROAD, set()),
        ({"sender": SHOP}, {"length_mm"}),
        ({"sender": SHOP, "options": ShipmentOptions(packaging=Packaging.USPS_SMALL_FLAT_RATE_BOX)}, set()),
        (BOX, {"sender.phone", "sender.email"}),
        (BOX | {"service": "UPS Ground"}, set()),
        (BOX | {"sender": replace(SHOP, name="Acme")}, {"sender.name"}),
        (RETURN, set()),
        (RETURN | {"recipient": SENDER}, {"recipient.phone", "recipient.email"}),
        (ABROAD | {"sender": SENDER}, {"sender.phone", "sender.email"}),
        (BOX | {"sender": SHOP, "recipient": replace(RECIPIENT, street1="Long Street " * 8)}, {"recipient.street1"}),
    ],
)
def test_what_shippo_would_refuse_is_known_without_a_call(fields, problems):
    assert set(ShippoAdapter.check_shipment(shipment(**fields))) == problems


def test_an_expired_link_is_requested_again(provider, carrier, clock):
    label = bought(provider, clock)
    assert (
        connect(provider, carrier.url).fetch(purchase_request(), label.purchase_id, f"{carrier.url}/lapsed")[:4]
        == b"%PDF"
    )


def test_a_rejected_refund_goes_to_a_person(provider, carrier, clock):
    carrier.refund_ends_as = "REFUNDREJECTED"
    assert void_and_wait(bought(provider, clock), clock) == "by_hand"


def test_a_refund_whose_reply_was_lost_is_not_sent_again(provider, carrier, clock):
    label = bought(provider, clock)
    with pytest.raises(Queued):
        connect(provider, carrier.url).void(label.purchase_id, {})
    assert (void_and_wait(label, clock), len(bodies_sent(carrier, "/refunds"))) == ("done", 1)


def test_requests_follow_the_official_spec(provider, carrier, clock, provider_data):
    spec = json.loads(provider_data("providers/data/shippo/openapi/public-api.json").read_text())
    adapter = connect(provider, carrier.url)
    adapter.create_manifest(manifest_request(bought(provider, clock, **BOX)))
    adapter.draft(shipment(**RETURN))
    adapter.draft(shipment(**ABROAD, options=EVERY_OPTION))
    adapter.draft(shipment(**ABROAD, options=ShipmentOptions(vat_number="GB123456789")))
    for packaging in Packaging:
        adapter.draft(shipment(**BOX, options=ShipmentOptions(packaging=packaging)))
    void_and_wait(bought(provider, clock, reference="A-2", **ABROAD), clock)
    with pytest.raises(AccountTrouble):  # The stand-in has no such path; only the request matters.
        connect(provider, carrier.url).check_address(RECIPIENT)
    for path in ("/shipments", "/transactions", "/refunds", "/addresses", "/manifests"):
        schema = spec["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]
        validator = jsonschema.Draft202012Validator(schema | {"components": spec["components"]})
        bodies = bodies_sent(carrier, path)
        assert bodies
        assert not validator.is_valid({})
        assert [error.message for body in bodies for error in validator.iter_errors(body)] == []


def test_a_recorded_manifest(recorded, monkeypatch):
    adapter = recorded("manifest_create", 4, 5, 7)
    monkeypatch.setattr(adapter, "download", str.encode)
    manifest = adapter.create_manifest(manifest_request(SimpleNamespace(purchase_id="d8", tracking_number="92")))
    assert f"/{manifest.id}_0_usps.pdf".encode() in manifest.files[0]


def test_recorded_rates(recorded):
    draft = recorded("buy_success_2018-02-08", 3).draft(shipment())
    first = draft.rates[0]
    assert (first.name, str(first.amount), first.days, len(draft.rates)) == (
        "USPS Priority Mail Express",
        "26.05",
        2,
        3,
    )
    assert draft.remarks.startswith("DHLExpress: ")
    assert len(recorded("shipment_create", 3).rates(shipment())) == 22


def test_a_recorded_purchase(recorded):
    sold = recorded("buy_success_2018-02-08", 4).buy(purchase_request())
    assert (sold.tracking_number, sold.test, sold.form_urls) == ("92108901755477000000000018", True, ())
    assert sold.purchase_id in sold.file_url


def test_recorded_queued_purchases(recorded):
    with pytest.raises(Queued) as queued:
        recorded("transaction_create", 6).buy(purchase_request())
    assert queued.value.remember == {"transaction_id": "0cea366887e54c93aabe57d57084ded1"}
    with pytest.raises(Queued):
        recorded("transaction_retrieve", 7).look_up(purchase_request(**queued.value.remember))


def test_a_look_up_ignores_other_transactions_in_a_recorded_list(recorded):
    def look_up(rate_id, key="Customer ID 123456"):
        return recorded("transaction_list_all", 0).look_up(purchase_request(rate_id, key))

    assert look_up("another rate") is None
    assert look_up("5b4754eaa54c4912bad8ac7c1818304f") is None
    assert look_up("5b4754eaa54c4912bad8ac7c1818304f", key="").tracking_number
    with pytest.raises(PurchaseFailed, match="within 7 days"):
        look_up("765d685232b94f729a3f4579b9d7800a")


def test_recorded_tracking(recorded):
    found = recorded("track_get_status", 0).track("92", "USPS", "")
    assert (found.stage, found.scans[1].place) == (TrackingStage.DELIVERED, "San Francisco, CA, US")
    for step, words in enumerate(["is not supported", "does not know this number"]):
        with pytest.raises(Refused, match=words):
            recorded("track_invalid_get_status", step).track("92", "USPS", "")


def test_recorded_address_checks(recorded):
    bad = recorded("address_invalid_validate", 1).check_address(RECIPIENT)
    assert (bad.deliverable, "could not be found" in bad.remarks) == (False, True)
    good = recorded("address_validate", 1).check_address(RECIPIENT)
    assert (good.deliverable, good.suggestion.street1) == (True, "215 CLAYTON ST")


def test_recorded_errors(recorded):
    with pytest.raises(Refused, match="parcels: This field is required"):
        recorded("shipment_invalid_create", 0).draft(shipment())
    with pytest.raises(Refused, match="rate: This field is required"):
        recorded("transaction_invalid_create", 0).buy(purchase_request())
    with pytest.raises(Refused, match="does not know the purchase"):
        recorded("transaction_invalid_retrieve", 0).look_up(purchase_request(transaction_id="x"))
