"""Karrio: restricted services, customs, returns, options and manifests."""

from dataclasses import replace
from decimal import Decimal

import pytest

from labels.money import Money
from labels.options import OPTION_TITLES, DutyPayer, Packaging, ShipmentOptions, Signature
from labels.providers.karrio.adapter import KarrioAdapter
from labels.providers.karrio.payloads import shipment_json
from labels.providers.transport import Transport
from labels.rates import choose
from tests.support.labels import RECIPIENT, shipment
from tests.support.shipment_options import BOX, EVERY_OPTION, EXPORT, RETURN, manifest_request, purchase_of
from tests.support.stand_ins.karrio import Provider

CONNECTORS = ("ups", "fedex", "usps", "usps_international", "dhl_express", "generic")


@pytest.fixture
def carrier():
    with Provider() as stand_in:
        stand_in.urls = [stand_in.url]
        yield stand_in


@pytest.fixture
def adapter(carrier):
    return KarrioAdapter(carrier, carrier.url, Transport(30))


def test_restricted_services_sell_only_by_name_and_0_days_is_unknown(adapter, carrier):
    carrier.offers += [("USPS", "Media Mail", 3, 0), ("USPS", "Priority Mail Flat Rate Envelope", 4, 1)]
    rates = adapter.rates(shipment())
    chosen = [choose(rates, service) for service in ("cheapest", "fastest", "USPS Media Mail")]
    assert [(rate.name, rate.days) for rate in chosen] == [
        ("USPS Ground", 5),
        ("UPS Express", 1),
        ("USPS Media Mail", None),
    ]
    assert not [rate for rate in rates if "Flat Rate" in rate.name]


@pytest.mark.parametrize(("payer", "incoterm"), [(DutyPayer.RECIPIENT, "DAP"), (DutyPayer.SENDER, "DDP")])
def test_an_export_declares_its_value_and_who_pays_duties(payer, incoterm):
    body = shipment_json(shipment(options=ShipmentOptions(duties_paid_by=payer), **EXPORT))
    assert body["customs"]["duty"] == {"paid_by": payer, "currency": "EUR", "declared_value": 170}
    assert (body["customs"]["incoterm"], body["customs"]["commercial_invoice"]) == (incoterm, True)
    assert (body["parcels"][0]["options"], body["options"]["currency"]) == ({"declared_value": 170}, "EUR")
    assert "declared_value" not in body["options"]
    assert body["options"].get("dhl_duties_and_taxes_paid", False) == (payer == DutyPayer.SENDER)


def test_insurance_never_changes_what_is_declared_to_customs():
    body = shipment_json(shipment(options=EVERY_OPTION, **EXPORT))
    options = body["options"]
    assert (body["parcels"][0]["options"]["declared_value"], options["dhl_shipment_insurance"]) == (170, 150)
    assert (options["shipping_date"], options["fedex_signature_option"]) == ("2099-01-05T09:00", "ADULT")


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        (BOX, set()),
        ({}, {"length_mm"}),
        (BOX | {"recipient": replace(RECIPIENT, street1="Long " * 16)}, {"recipient.street1"}),
        (BOX | {"options": ShipmentOptions(packaging=Packaging.USPS_SMALL_FLAT_RATE_BOX)}, {"options.packaging"}),
    ],
)
def test_what_a_carrier_would_get_wrong_is_caught_before_buying(fields, problems):
    assert set(KarrioAdapter.check_shipment(shipment(**fields))) == problems


@pytest.mark.parametrize(("company", "residential"), [("", True), ("Quill Inc", False)])
def test_a_customer_without_a_company_is_residential(company, residential):
    body = shipment_json(shipment(recipient=replace(RECIPIENT, company=company)))
    assert (body["recipient"]["residential"], "residential" in body["shipper"]) == (residential, False)


def test_a_return_is_marked_so_that_karrio_does_not_swap_its_addresses(adapter, carrier):
    rates = adapter.draft(shipment(**RETURN)).rates
    body = carrier.requests[-1].json
    assert (body["shipper"]["city"], body["shipper"]["residential"], "is_return" in body) == ("New York", True, False)
    assert body["options"] == {"ups_return_service": "ups_print_return_label", "fedex_return_shipment": True}
    assert [rate.name for rate in rates if rate.pay_on_use] == ["UPS Express"]


@pytest.mark.parametrize(
    ("fields", "options", "connectors"),
    [
        ({}, {"signature": Signature.REQUIRED}, "ups fedex usps dhl_express"),
        ({}, {"signature": Signature.ADULT}, "ups fedex dhl_express"),
        (EXPORT, {"signature": Signature.ADULT}, "fedex dhl_express"),
        ({}, {"insurance": Money(Decimal(300), "USD")}, "fedex dhl_express"),
        (EXPORT, {"insurance": Money(Decimal(300), "EUR")}, "dhl_express"),
        (EXPORT, {"insurance": Money(Decimal(100), "USD")}, ""),
        ({}, {"packaging": Packaging.UPS_PAK}, "ups"),
        (EXPORT, {}, "ups fedex usps dhl_express generic"),
        (EXPORT, {"duties_paid_by": DutyPayer.SENDER}, "ups fedex dhl_express"),
        (EXPORT, {"vat_number": "DE1"}, "ups fedex dhl_express"),
        (EXPORT, {"eori_number": "DE1"}, "dhl_express"),
        (EXPORT, {"ioss_number": "IM3720000001"}, ""),
    ],
)
def test_only_connectors_that_pass_an_option_on_are_offered(adapter, carrier, fields, options, connectors):
    carrier.offers = [(connector, "Ground", 5, 2) for connector in CONNECTORS]
    carrier.rate_meta = {"usps_extra_services": [921]}
    draft = adapter.draft(shipment(options=ShipmentOptions(**options), **fields))
    assert [rate.code.removesuffix("_ground") for rate in draft.rates] == connectors.split()
    assert all(str(OPTION_TITLES[name]) in draft.remarks for name in options)


def test_a_purchase_has_its_tracking_link(adapter):
    request = purchase_of(adapter, shipment())
    bought, found = adapter.buy(request), adapter.look_up(request)
    assert bought.tracking_url == found.tracking_url == f"https://carrier.example/{bought.tracking_number}"


def test_a_manifest_is_found_again_by_its_key_alone(adapter, carrier):
    request = manifest_request(adapter.buy(purchase_of(adapter, shipment())).purchase_id)
    assert adapter.find_manifest(request) is None
    made = adapter.create_manifest(request)
    assert (made.files[0][:4], carrier.manifests[0]["carrier_name"]) == (b"%PDF", "usps")
    assert adapter.find_manifest(request).id == made.id
    assert adapter.find_manifest(replace(request, key="handover:2")) is None
    assert [KarrioAdapter.has_manifests(name) for name in ("USPS International", "UPS")] == [True, False]
