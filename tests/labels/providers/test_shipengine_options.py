"""ShipEngine: restricted services, senders, returns, options and manifests."""

import json
from dataclasses import replace

import pytest

from labelkeep.sandbox import Fault
from labels.options import DutyPayer, Packaging, ShipmentOptions, Signature
from labels.providers.errors import InDoubt, Refused
from labels.providers.shipengine import replies
from labels.providers.shipengine.adapter import ShipEngineAdapter
from labels.providers.transport import Reply, Transport
from labels.rates import choose
from tests.support.labels import RECIPIENT, SENDER, shipment
from tests.support.shipment_options import EVERY_OPTION, EXPORT, RETURN, SHOP, VASES, manifest_request, purchase_of
from tests.support.stand_ins.shipengine import Provider, problem


@pytest.fixture
def carrier():
    with Provider() as stand_in:
        stand_in.urls = [stand_in.url]
        yield stand_in


@pytest.fixture
def adapter(carrier):
    return ShipEngineAdapter(carrier, carrier.url, Transport(30))


def test_media_mail_sells_only_by_name_and_0_days_is_unknown(adapter, carrier):
    carrier.offers.append(("USPS", "Media Mail", 3, 0))
    rates = adapter.rates(shipment())
    chosen = [choose(rates, service) for service in ("cheapest", "usps_media_mail")]
    assert [(rate.name, rate.days) for rate in chosen] == [("USPS Ground", 5), ("USPS Media Mail", None)]


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        ({"sender": SHOP}, set()),
        ({"sender": replace(SHOP, phone="")}, {"sender.phone"}),
        ({"sender": replace(SHOP, name="Dock")}, {"sender.name"}),
        ({"sender": replace(SHOP, name="Dock", company="Quill")}, set()),
        (RETURN, set()),
        (RETURN | {"recipient": replace(SENDER, phone="")}, {"recipient.phone"}),
    ],
)
def test_a_sender_that_would_be_refused_is_caught_before_buying(fields, problems):
    assert set(ShipEngineAdapter.check_shipment(shipment(**fields))) == problems


@pytest.mark.parametrize(
    "error",
    [
        problem("Not valid", kind="system", source="carrier") | {"field_name": "ship_from.phone"},
        problem("'Last Name' must not be empty.", source="carrier"),
    ],
)
def test_an_error_that_names_a_field_is_a_refusal(error):
    assert type(replies.error(Reply(400, {}, json.dumps({"errors": [error]}).encode()), buying=True)) is Refused


@pytest.mark.parametrize(("company", "indicator"), [("", "yes"), ("Quill Inc", "no")])
def test_a_customer_without_a_company_is_residential(adapter, carrier, company, indicator):
    adapter.draft(shipment(recipient=replace(RECIPIENT, company=company)))
    assert carrier.requests[-1].json["shipment"]["ship_to"]["address_residential_indicator"] == indicator


def test_customs_lines_never_outweigh_their_package(adapter, carrier):
    customs = replace(EXPORT["customs"], lines=(replace(VASES, unit_weight_g=227),))
    adapter.draft(shipment(weight_g=454, **EXPORT | {"customs": customs}))
    assert carrier.requests[-1].json["shipment"]["packages"][0]["weight"] == {"value": 454, "unit": "gram"}


def test_every_option_is_sent(adapter, carrier):
    adapter.draft(shipment(options=EVERY_OPTION, **EXPORT))
    sent = carrier.requests[-1].json["shipment"]
    [package] = sent["packages"]
    assert (sent["confirmation"], sent["ship_date"]) == ("adult_signature", "2099-01-05")
    assert (sent["insurance_provider"], package["insured_value"]) == ("carrier", {"currency": "eur", "amount": 150})
    assert (package["package_code"], sent["customs"]["terms_of_trade_code"]) == ("fedex_pak", "ddp")
    assert sent["advanced_options"] == {"delivered_duty_paid": True}
    issuers = {each["identifier_type"]: each["issuing_authority"] for each in sent["tax_identifiers"]}
    assert issuers == {"ioss": "IE", "vat": "GR", "eori": "GB"}


@pytest.mark.parametrize(
    ("options", "rates"),
    [
        ({"packaging": Packaging.USPS_FLAT_RATE_ENVELOPE}, [("USPS Priority", 3)]),
        ({"packaging": Packaging.UPS_PAK}, [("UPS Express", 31)]),
        ({"packaging": Packaging.FEDEX_PAK}, []),
        ({"duties_paid_by": DutyPayer.SENDER}, [("UPS Express", 31)]),
    ],
)
def test_only_rates_that_honor_an_option_are_offered(adapter, options, rates):
    offered = adapter.rates(shipment(options=ShipmentOptions(**options), **EXPORT))
    assert [(rate.name, rate.amount) for rate in offered] == rates


def test_a_rate_that_warns_about_the_signature_is_left_out(adapter, carrier):
    carrier.rate_fields = {"warning_messages": ["Signature is not available"]}
    assert len(adapter.rates(shipment())) == 3
    assert adapter.rates(shipment(options=ShipmentOptions(signature=Signature.REQUIRED))) == []


def test_a_return_is_flagged_and_goes_from_the_customer_to_the_shop(adapter, carrier):
    assert [rate.name for rate in adapter.rates(shipment(**RETURN)) if rate.pay_on_use] == ["UPS Express"]
    bought = adapter.buy(purchase_of(adapter, shipment(service="UPS Express", **RETURN)))
    body = carrier.requests[-1].json
    origin = body["shipment"]["ship_from"]
    assert (body["is_return_label"], body["shipment"]["carrier_id"], bought.price) == (True, "se-2", 31)
    assert (origin["name"], origin["phone"], origin["address_residential_indicator"]) == (
        "Ada Quill",
        SHOP.phone,
        "yes",
    )
    assert bought.tracking_url == f"https://carrier.example/{bought.tracking_number}"


def test_a_return_whose_reply_was_lost_is_found(adapter, carrier):
    request = purchase_of(adapter, shipment(**RETURN))
    assert adapter.look_up(request) is None
    carrier.script(Fault.LOSE_REPLY)
    with pytest.raises(InDoubt):
        adapter.buy(request)
    assert [adapter.look_up(request).tracking_number] == carrier.ledger.numbers_for("A-1")


def test_a_return_that_was_drafted_as_an_ordinary_label_is_bought_and_found_as_one(adapter):
    request = replace(purchase_of(adapter, shipment()), shipment=shipment(**RETURN))
    assert adapter.buy(request).purchase_id == adapter.look_up(request).purchase_id


def test_a_return_from_abroad_is_an_ordinary_label(adapter, carrier):
    request = purchase_of(adapter, shipment(service="UPS Express", **RETURN | {"sender": EXPORT["recipient"]}))
    adapter.buy(request)
    assert (request.rate.pay_on_use, "/labels/rates/" in carrier.requests[-1].path) == (False, True)


def test_a_manifest_is_found_again_by_its_labels(adapter):
    label_id = adapter.buy(purchase_of(adapter, shipment())).purchase_id
    request = manifest_request(label_id)
    assert adapter.find_manifest(request) is None
    made = adapter.create_manifest(request)
    assert (made.files[0][:4], adapter.find_manifest(request).id) == (b"%PDF", made.id)
    assert adapter.find_manifest(manifest_request("se-1")) is None
    with pytest.raises(Refused, match="leaves out N-se-1"):
        adapter.find_manifest(manifest_request(label_id, "se-1"))


def test_a_manifest_that_is_made_in_the_background_is_waited_for(adapter, carrier):
    request = manifest_request(adapter.buy(purchase_of(adapter, shipment())).purchase_id)
    carrier.manifests_in_progress = True
    request = replace(request, manifest_id=adapter.create_manifest(request).id)
    assert adapter.find_manifest(request).files == ()
    carrier.manifests_in_progress = False
    assert (len(adapter.find_manifest(request).files), len(carrier.manifests)) == (1, 1)


@pytest.mark.parametrize(("service", "refused"), [("UPS Ground", False), ("USPS Ground", True), ("cheapest", True)])
def test_a_one_word_sender_is_refused_only_where_usps_may_carry_it(service, refused):
    sender = replace(SHOP, name="Dock", company="")
    assert ("sender.name" in ShipEngineAdapter.check_shipment(shipment(sender=sender, service=service))) == refused
