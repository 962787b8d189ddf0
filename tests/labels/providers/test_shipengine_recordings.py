"""ShipEngine's own specification, and traffic recorded from the live service."""

import json
import re
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import jsonschema
import pytest
import yaml

from labels.models import TrackingStage
from labels.providers.base import PurchaseRequest
from labels.providers.errors import AccountTrouble, Queued, Refused, Throttled
from labels.providers.shipengine import replies
from labels.providers.shipengine.adapter import ShipEngineAdapter
from labels.providers.transport import Reply, Transport
from labels.shipment import Customs, CustomsLine
from tests.support.labels import RECIPIENT, shipment
from tests.support.shipment_options import EVERY_OPTION, RETURN, manifest_request, purchase_of
from tests.support.stand_ins.shipengine import Provider

REQUEST = PurchaseRequest(key="k", shipment=shipment(), draft={"shipment_id": "se-1", "rate": {"id": "se-2"}})
CARRIERS = Reply(200, {}, b'{"carriers": [{"carrier_id": "se-1"}]}')
# The specification marks these as required in a request for rates, although only its reply provides them.
NOT_REALLY_REQUIRED = {"shipment_id", "carrier_id", "service_code"}


@pytest.fixture
def recorded(provider_data):
    def read(name, status=200):
        folder = provider_data("providers/data/shipengine")
        if name.endswith("Response"):
            return Reply(status, {}, (folder / "sdk-mock-bodies" / f"{name}.json").read_bytes())
        reply = json.loads((folder / "cassettes" / f"{name}.json").read_bytes())["interactions"][-1]["response"]
        return Reply(reply["status"], {}, reply["body"].encode())

    return read


def adapter_receiving(*answers):
    rest = iter(answers)
    return ShipEngineAdapter(SimpleNamespace(api_key="k"), "", SimpleNamespace(request=lambda *_, **__: next(rest)))


def merge_all_of(node, spec):
    """The specification closes each part of an `allOf`, which no value can satisfy, so the parts are merged first."""
    if "$ref" in node:
        return merge_all_of(spec["components"]["schemas"][node["$ref"].rpartition("/")[2]], spec)
    merged, properties, required = {}, {}, set()
    own = {name: value for name, value in node.items() if name not in ("allOf", "oneOf")}
    own["properties"] = {name: merge_all_of(value, spec) for name, value in node.get("properties", {}).items()}
    if "items" in node:
        own["items"] = merge_all_of(node["items"], spec)
    choices = [merge_all_of(each, spec) for each in node.get("oneOf", [])]
    if choices:  # Only what every choice requires is required.
        needed = set.intersection(*(set(choice["required"]) for choice in choices))
        choices = [choice | {"required": needed} for choice in choices]
    for piece in [*(merge_all_of(each, spec) for each in node.get("allOf", [])), *choices, own]:
        merged |= piece
        properties |= piece["properties"]
        required |= set(piece.get("required", ()))
    closed = {"additionalProperties": False} if properties else {}
    return merged | closed | {"properties": properties, "required": sorted(required - NOT_REALLY_REQUIRED)}


def test_every_request_fits_the_specification(provider_data):
    spec = yaml.load(
        provider_data("providers/data/shipengine/openapi/shipengine-v1.yaml").read_bytes(), yaml.CSafeLoader
    )
    line = CustomsLine(
        description="Mug",
        quantity=2,
        unit_value=Decimal("4.50"),
        unit_weight_g=20,
        origin_country="US",
        hs_code="691200",
        sku="M",
    )
    abroad = replace(RECIPIENT, country="CA", company="Quill", phone="5145550100", email="a@example.com", tax_id="12")
    customs = Customs(lines=(line,), currency="USD", contents="returned_goods")
    with Provider() as carrier:
        carrier.urls = [carrier.url]
        adapter = ShipEngineAdapter(carrier, carrier.url, Transport(30))
        draft = adapter.draft(shipment(recipient=abroad, customs=customs, length_mm=200, width_mm=90, height_mm=9))
        order = replace(REQUEST, draft=draft.remember | {"rate": draft.rates[0].to_json()})
        adapter.look_up(order)
        label_id = adapter.buy(order).purchase_id
        adapter.fetch(order, label_id, "")
        adapter.track("", "", label_id)
        adapter.void(label_id, {})
        adapter.check_address(RECIPIENT)
        adapter.draft(shipment(recipient=abroad, customs=customs, options=EVERY_OPTION))
        back = purchase_of(adapter, shipment(**RETURN))
        adapter.buy(back)
        adapter.look_up(back)
        carrier.manifests_in_progress = True
        manifest = manifest_request(label_id)
        manifest = replace(manifest, manifest_id=adapter.create_manifest(manifest).id)
        carrier.manifests_in_progress = False
        adapter.find_manifest(manifest)

    assert len(carrier.requests) == 20
    for request in carrier.requests[:-1]:  # The last one downloads a file.
        path, method = request.path.partition("?")[0], request.command.lower()
        [item] = [
            item
            for name, item in spec["paths"].items()
            if re.fullmatch(re.sub("{.*?}", r"(return-)?se-\\d+", name), path)
        ]
        assert set(request.query) <= {parameter.get("name") for parameter in item[method].get("parameters", [])}
        if request.json:
            schema = merge_all_of(item[method]["requestBody"]["content"]["application/json"]["schema"], spec)
            validator = jsonschema.Draft4Validator(schema)
            validator.validate(request.json)
            assert not validator.is_valid(
                json.loads(re.sub(r'(label_format|city_locality|label_ids)"', 'x"', request.body.decode()))
            )


@pytest.mark.parametrize(
    ("name", "service", "price"),
    [
        ("fs_rates_success", "APC Priority DDP w/ Delcon", "55.96"),
        ("GetRatesWithShipmentDetails200Response", "UPS Ground", "97.03"),
    ],
)
def test_a_rate_is_the_sum_of_its_parts(recorded, name, service, price):
    rate = adapter_receiving(CARRIERS, recorded(name)).rates(shipment())[0]
    assert (rate.name, rate.amount, rate.currency) == (service, Decimal(price), "USD")


def test_an_overweight_package_has_no_rates_and_a_reason(recorded):
    draft = adapter_receiving(CARRIERS, recorded("fs_rates_overweight")).draft(shipment())
    assert (draft.rates, "Unable to determine base rate" in draft.remarks) == ([], True)


@pytest.mark.parametrize(
    ("name", "number", "price"),
    [
        ("2024_labels_purchase_label_success", "9400111899563821705465", "3.79"),
        ("2024_labels_get_by_id_success", "9400111899563821705595", "3.79"),
        ("CreateLabelFromRate200Response", "1Z63R0960332529481", "93.21"),
    ],
)
def test_a_completed_label_is_a_purchase(recorded, name, number, price):
    purchase = adapter_receiving(recorded(name)).buy(REQUEST)
    assert (purchase.tracking_number, purchase.price, purchase.file_url[-4:]) == (number, Decimal(price), ".pdf")


@pytest.mark.parametrize(
    ("name", "status", "error"),
    [
        ("fs_labels_success", None, Queued),
        ("fs_labels_failure", None, AccountTrouble),
        ("fs_labels_invalid_box_failure", None, Refused),
        ("2024_labels_purchase_label_fail", None, Refused),
        ("2024_labels_get_by_id_fail", None, Refused),
        ("2024_shipments_create_shipment_failure", None, Refused),
        ("2024_shipments_get_by_external_id_failure", None, Refused),
        ("BadRequest400Response", 400, Refused),
        ("RateLimited429Response", 429, Throttled),
    ],
)
def test_other_purchase_replies_are_classified(recorded, name, status, error):
    with pytest.raises(error):
        adapter_receiving(recorded(name, status)).buy(REQUEST)


def test_a_pending_shipment_with_no_labels_is_not_found(recorded):
    no_labels = Reply(200, {}, b'{"labels": []}')
    assert adapter_receiving(no_labels, recorded("2024_shipments_get_by_external_id_success")).look_up(REQUEST) is None


def test_a_manifest_that_was_split_has_every_form(recorded):
    reply = recorded("CreateManifest200Response")
    adapter = adapter_receiving(reply)
    adapter.download = str.encode
    files = adapter.create_manifest(manifest_request(*reply.json()["label_ids"])).files
    assert [file[-10:] for file in files] == [b"329620.pdf", b"329621.pdf"]


def test_an_inline_file_is_decoded(recorded):
    assert replies.purchase(recorded("fs_labels_success_inline_label").json(), test=True).file.startswith(b"^XA")


def test_an_approved_void_is_done(recorded):
    assert adapter_receiving(recorded("VoidLabelWithLabelId200Response")).void("se-1", {}) is None


@pytest.mark.parametrize(
    ("name", "stage", "years"),
    [
        ("2024_labels_get_label_tracking_information_success", TrackingStage.PRE_TRANSIT, []),
        ("TrackUsingLabelId200Response", TrackingStage.UNKNOWN, [2021]),
    ],
)
def test_tracking_is_read(recorded, name, stage, years):
    found = adapter_receiving(recorded(name)).track("", "", "se-1")
    assert (found.stage, [scan.at.year for scan in found.scans]) == (stage, years)


def test_a_verified_address_comes_with_its_correction(recorded):
    advice = adapter_receiving(recorded("fs_validate_address_success")).check_address(RECIPIENT)
    assert (advice.deliverable, advice.suggestion.postal_code, advice.suggestion.name) == (True, "23226", "Ada Quill")
