import json
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import pytest

from labelkeep.sandbox import Fault
from labels import documents
from labels.models import Status, TrackingStage
from labels.money import Money
from labels.options import ShipmentOptions
from labels.providers.connection import check_connection, connect
from labels.providers.easypost.payloads import PACKAGES
from labels.providers.errors import AccountTrouble, NotProcessed, Queued, Refused
from labels.purchase import actions, voids
from tests.support.labels import RECIPIENT, SENDER, fresh, new_label, one_round, run_for, shipment
from tests.support.postage import ABROAD, EVERY_OPTION, Replay, bodies_sent, bought, manifest_request, purchase_request
from tests.support.stand_ins.easypost import Provider as EasyPost


@pytest.fixture
def carrier():
    with EasyPost() as stand_in:
        yield stand_in


@pytest.fixture
def provider(make_provider, carrier):
    return make_provider("acme", carrier, kind="easypost")


@pytest.fixture
def recorded(provider_data):
    with Replay("easypost", provider_data("providers/data/easypost/cassettes")) as replay:
        yield replay.play


def test_a_draft_buys_nothing_and_is_in_ounces_and_inches(provider, carrier):
    connect(provider, carrier.url).draft(
        shipment(weight_g=1, length_mm=254, width_mm=1, height_mm=100, service="Ground")
    )
    [sent] = bodies_sent(carrier, "/shipments")
    assert sent["shipment"]["parcel"] == {"weight": 0.1, "length": 10, "width": 0.1, "height": 4}
    assert (sent["shipment"]["options"]["label_size"], carrier.ledger.sales, provider.test) == ("4x6", [], True)


def test_customs_lines_are_totals_and_the_form_is_kept(provider, carrier, clock):
    label = bought(provider, clock, **ABROAD)
    customs = bodies_sent(carrier, "/shipments")[0]["shipment"]["customs_info"]
    [item] = customs["customs_items"]
    assert (item["value"], item["weight"], customs["eel_pfc"], label.forms.count()) == (12.3, 10.6, "NOEEI 30.37(a)", 1)


def test_no_export_exemption_is_claimed_for_high_value_goods(provider, carrier):
    customs = replace(ABROAD["customs"], lines=(replace(ABROAD["customs"].lines[0], unit_value=Decimal("900")),))
    connect(provider, carrier.url).draft(shipment(**ABROAD | {"customs": customs}))
    assert "eel_pfc" not in bodies_sent(carrier, "/shipments")[0]["shipment"]["customs_info"]


def test_the_price_includes_easyposts_own_fee(provider, carrier, clock):
    carrier.label_fee = "0.08000"
    assert bought(provider, clock).price == Decimal("6.33")


@pytest.mark.parametrize(("insured", "price"), [(20, "7.25"), (250, "8.75")])
def test_the_insurance_fee_counts_in_the_cap_and_once_in_the_price(provider, carrier, clock, insured, price):
    provider.max_price = 7
    provider.save()
    label = bought(provider, clock, options=ShipmentOptions(insurance=Money(Decimal(insured), "USD")))
    assert (label.awaits_approval, label.price) == (True, Decimal(price))
    actions.approve_price(label, label.price, "ada")
    run_for(clock, 2, provider)
    assert (fresh(label).status, label.price) == (Status.READY, Decimal(price))


def test_what_easypost_cannot_take_is_known_without_a_call(provider):
    options, recipient = ShipmentOptions(insurance=Money(Decimal(5), "EUR")), replace(RECIPIENT, street1="x" * 51)
    problems = provider.adapter.check_shipment(shipment(options=options, recipient=recipient))
    assert set(problems) == {"options.insurance", "recipient.street1"}


def test_every_option_is_sent_and_a_carrier_that_may_ignore_one_is_left_out(provider, carrier, clock):
    carrier.offers.append(("Asendia", "PMI", 1, 9))
    assert bought(provider, clock, **ABROAD, options=EVERY_OPTION).carrier == "UPS"
    sent = bodies_sent(carrier, "/shipments")[0]["shipment"]
    options = [sent["options"][name] for name in ("delivery_confirmation", "label_date", "incoterm")]
    assert options == ["ADULT_SIGNATURE", "2099-01-05T12:00:00Z", "DDP"]
    issuers = {each["tax_id_type"]: each["issuing_country"] for each in sent["tax_identifiers"]}
    assert (issuers, bodies_sent(carrier, "/buy")[0]["insurance"]) == (
        {"IOSS": "IE", "VAT": "GB", "EORI": "GB"},
        "250.00",
    )


def test_a_return_is_sent_in_the_outbound_direction_because_easypost_swaps_it(provider, carrier, clock):
    label = bought(provider, clock, sender=RECIPIENT, recipient=SENDER, is_return=True)
    sent = bodies_sent(carrier, "/shipments")[0]["shipment"]
    assert (sent["is_return"], sent["from_address"]["name"], label.pay_on_use) == (True, SENDER.name, False)


def test_media_mail_is_asked_for_only_by_name(provider, carrier):
    for service in ("cheapest", "USPS Media Mail"):
        connect(provider, carrier.url).draft(shipment(service=service))
    asked = [
        sent["shipment"]["options"].get("special_rates_eligibility") for sent in bodies_sent(carrier, "/shipments")
    ]
    assert asked == [None, "USPS.MEDIAMAIL"]


def test_packages_are_named_as_in_the_recorded_carrier_metadata(provider_data):
    recording = json.loads(
        provider_data("providers/data/easypost/cassettes/retrieve_carrier_metadata.json").read_text()
    )
    carriers = json.loads(recording["interactions"][0]["response"]["body"])["carriers"]
    known = {(each["name"], package["name"]) for each in carriers for package in each["predefined_packages"]}
    assert {(packaging.carrier, name) for packaging, name in PACKAGES.items()} <= known


def test_a_recorded_scan_form(recorded, monkeypatch):
    adapter = recorded("scanform_create", 1)
    monkeypatch.setattr(adapter, "download", str.encode)
    manifest = adapter.create_manifest(manifest_request(SimpleNamespace(purchase_id="shp", tracking_number="94")))
    assert (manifest.id[:3], manifest.files[0][-4:]) == ("sf_", b".pdf")


def test_service_names_are_split_into_words(provider, carrier):
    carrier.offers = [("USPS", "GroundAdvantage", 1, 1), ("FedEx", "FEDEX_GROUND", 2, 1), ("FedEx", "FedExOne", 3, 1)]
    names = [rate.name for rate in connect(provider, carrier.url).rates(shipment())]
    assert names == ["USPS Ground Advantage", "FEDEX GROUND", "FedEx One"]


def test_ticking_free_does_not_lead_to_a_second_draft(make_provider, carrier, clock):
    provider = make_provider("acme", carrier, kind="easypost", free=True)
    carrier.script(Fault.LOSE_REPLY)
    assert not provider.adapter.traits(provider).free
    assert (bought(provider, clock, 60).status, len(carrier.shipments)) == (Status.READY, 1)


@pytest.mark.parametrize(
    "error",
    [
        (422, "SHIPMENT.PURCHASE.IN_PROGRESS", "In progress"),
        (422, "SHIPMENT.POSTAGE.NO_RESPONSE", "Nothing came"),
        (422, "SHIPMENT.POSTAGE.FAILURE", "The carrier timed out"),
        (500, "SHIPMENT.PURCHASE.FAILURE", "It failed"),
    ],
)
def test_an_unclear_purchase_is_repeated_on_the_same_shipment(provider, carrier, clock, error):
    carrier.buy_errors.append(error)
    label = bought(provider, clock, 60)
    assert (label.status, len(carrier.shipments), len(carrier.ledger.sales)) == (Status.READY, 1, 1)


def test_a_carriers_failure_is_a_refusal_once_the_shipment_shows_no_label(provider, carrier, clock):
    carrier.buy_errors.append((422, "SHIPMENT.POSTAGE.FAILURE", "Too heavy. Please try again"))
    label = bought(provider, clock)
    assert (label.reason_code, label.last_error, label.can_edit) == ("refused", "Too heavy. Please try again.", True)
    assert carrier.requests[-1].command == "GET"


def test_a_carriers_failure_does_not_resolve_an_earlier_purchase_in_doubt(provider, carrier, clock):
    carrier.buy_errors.extend([(500, "", ""), (422, "SHIPMENT.POSTAGE.FAILURE", "The phone number is missing")])
    assert bought(provider, clock, 60).awaits_decision


def test_no_funds_holds_the_provider(provider, carrier, clock):
    carrier.buy_errors.append((402, "PAYMENT_REQUIRED", "Insufficient funds"))
    label = bought(provider, clock)
    assert (label.status, label.reason_code) == (Status.PENDING, "account")


@pytest.mark.parametrize(
    ("offers", "service", "words", "error"),
    [
        (0, "", "The request timed out", NotProcessed),
        (2, "UPS Express", "Service unavailable", NotProcessed),
        (0, "", "Invalid authentication information", AccountTrouble),
    ],
)
def test_a_rate_missing_through_a_carrier_failure_is_not_a_refusal(provider, carrier, offers, service, words, error):
    carrier.offers, carrier.messages = carrier.offers[:offers], [{"carrier": "UPS", "message": words}]
    with pytest.raises(error, match=words):
        connect(provider, carrier.url).draft(shipment(service=service))


def test_a_package_that_no_carrier_takes_is_refused_with_their_reasons(provider, carrier, clock):
    carrier.offers, carrier.messages = [], [{"carrier": "USPS", "message": "Too heavy"}]
    label = bought(provider, clock)
    assert (label.reason_code, "USPS: Too heavy" in label.last_error) == ("refused", True)


def test_an_expired_link_is_requested_again(provider, carrier):
    label = new_label(provider)
    one_round(provider), one_round(provider)
    file = connect(provider, carrier.url).fetch(purchase_request(), fresh(label).purchase_id, f"{carrier.url}/lapsed")
    assert (file[:4], len(carrier.ledger.sales)) == (b"%PDF", 1)


def test_a_label_refunded_at_easypost_is_not_adopted(provider, carrier, clock):
    carrier.script(Fault.LOSE_REPLY)
    label = new_label(provider)
    one_round(provider), one_round(provider)
    carrier.shipments[fresh(label).draft["shipment_id"]]["refund_status"] = "refunded"
    run_for(clock, 2000, provider, tick_s=100)
    assert fresh(label).awaits_decision


@pytest.mark.parametrize(
    ("answers", "state", "asked"),
    [(["rejected"], "done", 2), (["rejected"] * 3, "by_hand", 2), (["not_applicable"], "done", 1)],
)
def test_a_rejected_refund_is_asked_for_once_more(provider, carrier, clock, answers, state, asked):
    label = bought(provider, clock)
    carrier.refund_answers.extend(answers)
    actions.cancel(label, "ada")
    for _ in range(5):
        voids.send_due()
        clock.shift(86_400)
    assert (label.voids.get().state, len(bodies_sent(carrier, "/refund"))) == (state, asked)


def test_a_wrong_url_fails_the_connection_test(provider):
    provider.url += "/v9"
    assert not check_connection(provider)[0]


def test_recorded_rates(recorded):
    rates = recorded("shipment_create", 0).rates(shipment())
    assert [(rate.name, str(rate.amount), rate.days) for rate in rates] == [
        ("USPS Express", "34.15", 1),
        ("USPS Priority", "7.42", 2),
        ("USPS Ground Advantage", "6.07", 3),
    ]


def test_a_recorded_purchase(recorded):
    sold = recorded("shipment_buy", 1).buy(purchase_request(shipment_id="shp"))
    assert (sold.tracking_number, sold.price, sold.test) == ("9400100208303109505657", Decimal("6.07"), True)
    assert (sold.file_url[-4:], sold.purchase_id[:4], sold.form_urls) == (".png", "shp_", ())


def test_recorded_look_ups(recorded):
    assert recorded("shipment_retrieve", 1).look_up(purchase_request(shipment_id="shp")) is None
    assert recorded("refund_create", 1).look_up(purchase_request(shipment_id="shp")).tracking_number.isdecimal()


def test_a_recorded_refund(recorded):
    with pytest.raises(Queued):
        recorded("shipment_refund", 0, 1).void("shp", {})


def test_recorded_tracking(recorded):
    found = recorded("shipment_refund", 1).track("94", "USPS", "shp")
    assert (found.stage, found.scans[0].description) == (TrackingStage.PRE_TRANSIT, "Pre-Shipment Info Sent to USPS")


def test_recorded_address_checks(recorded):
    bad = recorded("address_create_verify", 1).check_address(RECIPIENT)
    assert (bad.deliverable, bad.remarks, bad.suggestion) == (False, "Address not found.", None)
    better = recorded("address_create_verify_strict", 0).check_address(RECIPIENT).suggestion
    assert (better.street1, better.postal_code, better.name) == ("388 TOWNSEND ST APT 20", "94107-1670", "Ada Quill")
    same = replace(better, city="San Francisco", postal_code="94107")
    assert recorded("address_create_verify_strict", 0).check_address(same).suggestion is None


@pytest.mark.parametrize(
    ("name", "step", "error", "words"),
    [
        ("error", 0, Refused, "Missing required parameter. shipment: cannot be blank."),
        ("address_verify_invalid_address", 1, Refused, "street1: House number is missing"),
        ("error_alternative_format", 0, AccountTrouble, "No eligible insurance"),
    ],
)
def test_recorded_errors(recorded, name, step, error, words):
    with pytest.raises(error, match=words):
        recorded(name, step).draft(shipment())


def test_the_recorded_list_passes_the_probe_and_the_sample_label_is_usable(recorded, provider_data):
    recorded("shipment_all", 0).probe()
    documents.check_file(
        provider_data("providers/data/easypost/labels/usps_ground_advantage_4x6_300dpi.png").read_bytes()
    )
