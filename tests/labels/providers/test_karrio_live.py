"""Against a real Karrio server with its offline `generic` carrier. Set KARRIO_URL and a test-mode KARRIO_TOKEN."""

import os
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import jsonschema
import pypdfium2
import pytest
import requests
import yaml

from labels import documents
from labels.models import CallKind, Label, Status
from labels.providers.connection import check_connection, connect
from labels.providers.karrio.payloads import manifest_json, shipment_json
from labels.purchase import actions, voids
from labels.purchase.calls import perform
from labels.shipment import Address, Customs, CustomsLine
from tests.support.labels import claim, fresh, new_label, new_labels, record, shipment
from tests.support.raw_server import RawServer
from tests.support.shipment_options import BOX, EVERY_OPTION, EXPORT, RETURN, manifest_request

URL, TOKEN = os.environ.get("KARRIO_URL"), os.environ.get("KARRIO_TOKEN")
HEADERS = {"Authorization": f"Token {TOKEN}", "Content-Type": "application/json"}

pytestmark = [
    pytest.mark.skipif(not (URL and TOKEN), reason="needs a Karrio server: set KARRIO_URL and KARRIO_TOKEN"),
    pytest.mark.timeout(600),
]


@pytest.fixture
def karrio(make_provider):
    def make(url=URL):
        connections = requests.get(f"{URL}/v1/connections", headers=HEADERS, timeout=60).json()["results"]
        assert all(connection["test_mode"] for connection in connections), "This key would spend money."
        return make_provider("karrio", kind="karrio", url=url, api_key=TOKEN, timeout_s=60, max_concurrency=4)

    return make


@pytest.fixture
def reference():
    return uuid.uuid4().hex[:12]


def finish(provider):
    with ThreadPoolExecutor(provider.max_concurrency) as pool:
        while Label.objects.filter(status=Status.PENDING).exists():
            if calls := claim(provider):
                record(provider, list(pool.map(perform, calls)))
            else:
                time.sleep(0.1)


def sold_by_karrio(reference):
    """Reference, number and status of each shipment whose reference contains this one."""
    sold, url = [], f"{URL}/v1/shipments?limit=100&reference={reference}"
    while url:
        page = requests.get(url, headers=HEADERS, timeout=120).json()
        sold += [(each["reference"], each["tracking_number"], each["status"]) for each in page["results"]]
        url = page["next"]
    return sorted(each for each in sold if each[1])


def test_it_quotes_rates_and_buys_nothing(karrio, reference):
    provider = karrio()
    rates = connect(provider, URL).rates(shipment(reference))
    assert check_connection(provider)[0]
    assert ("standard_service" in [rate.code for rate in rates], sold_by_karrio(reference)) == (True, [])


def test_a_batch_of_100_buys_one_label_each(karrio, reference):
    provider = karrio()
    new_labels(provider, 100, prefix=reference)
    finish(provider)
    labels = list(Label.objects.filter(status=Status.READY, test=True))
    assert len({label.tracking_number for label in labels}) == 100
    assert sold_by_karrio(reference) == sorted(
        (each.shipment.reference, each.tracking_number, "created") for each in labels
    )
    assert len(pypdfium2.PdfDocument(documents.labels_pdf(labels))) == 100


def test_a_reply_dropped_by_a_proxy_buys_one_label(karrio, reference):
    def forward(request):
        reply = requests.request(request.command, URL + request.path, headers=HEADERS, data=request.body, timeout=60)
        if not request.path.endswith("/purchase"):
            request.reply(reply.status_code, reply.content)

    with RawServer(forward) as proxy:
        provider = karrio(proxy.url)
        label = new_label(provider, reference)
        finish(provider)
    assert (fresh(label).status, label.attempts.get(call=CallKind.BUY).outcome) == (Status.READY, "in_doubt")
    assert sold_by_karrio(reference) == [(reference, label.tracking_number, "created")]


def test_a_void_cancels_it_at_karrio_and_can_be_sent_twice(karrio, reference):
    provider = karrio()
    label = new_label(provider, reference)
    finish(provider)
    actions.cancel(fresh(label), "ada")
    voids.send_due()
    assert label.voids.get().state == "done"
    connect(provider, URL).void(label.purchase_id, {})
    assert sold_by_karrio(reference) == [(reference, label.tracking_number, "cancelled")]


def kept_by_karrio(shipment_id):
    return requests.get(f"{URL}/v1/shipments/{shipment_id}", headers=HEADERS, timeout=60).json()


def test_a_return_goes_from_the_customer_to_the_shop(karrio, reference):
    provider = karrio()
    label = new_label(provider, reference, **RETURN, **BOX)
    finish(provider)
    kept = kept_by_karrio(fresh(label).purchase_id)
    assert sold_by_karrio(reference) == [(reference, label.tracking_number, "created")]
    assert (kept["shipper"]["city"], kept["shipper"]["residential"], kept["recipient"]["city"]) == (
        "New York",
        True,
        "Austin",
    )


def test_an_export_declares_its_value_and_leaves_duties_to_the_recipient(karrio, reference):
    provider = karrio()
    label = new_label(provider, reference, **EXPORT, **BOX)
    finish(provider)
    customs = kept_by_karrio(fresh(label).purchase_id)["customs"]
    assert sold_by_karrio(reference) == [(reference, label.tracking_number, "created")]
    assert (customs["incoterm"], customs["commercial_invoice"]) == ("DAP", True)
    assert customs["duty"].items() >= {"paid_by": "recipient", "currency": "EUR", "declared_value": 170}.items()


def test_karrio_keeps_every_option_and_a_carrier_that_ignores_them_has_no_rate(karrio, reference):
    parcel = shipment(reference, options=EVERY_OPTION, **EXPORT, **BOX)
    draft = connect(karrio(), URL).draft(parcel)
    kept, sent = kept_by_karrio(draft.remember["shipment_id"]), shipment_json(parcel)
    assert (draft.rates, "IOSS number" in draft.remarks) == ([], True)
    assert kept["parcels"][0]["options"] == {"declared_value": 170}
    assert kept["options"].items() >= sent["options"].items()
    assert (kept["customs"]["options"], kept["parcels"][0]["packaging_type"]) == (sent["customs"]["options"], "pak")


def test_a_manifest_that_was_never_made_is_not_found(karrio):
    assert connect(karrio(), URL).find_manifest(manifest_request("shp_1")) is None


def test_karrio_takes_customs_lines_and_dimensions(karrio, reference):
    provider = karrio()
    abroad = Address(
        name="Zoë Roy", street1="9 Rue Peel", city="Montréal", state="QC", postal_code="H3A 1T1", country="CA"
    )
    line = CustomsLine(description="Mug", quantity=2, unit_value=Decimal("4.50"), unit_weight_g=20, origin_country="US")
    customs = Customs(lines=(line,), currency="USD", contents="returned_goods")
    parcel = shipment(
        reference, recipient=abroad, customs=customs, weight_g=40, length_mm=205, width_mm=90, height_mm=9
    )
    draft = connect(provider, URL).draft(parcel)
    kept = kept_by_karrio(draft.remember["shipment_id"])
    assert (kept["status"], kept["parcels"][0]["weight"], kept["parcels"][0]["length"]) == ("draft", 40, 20.5)
    assert [(each["quantity"], each["value_amount"]) for each in kept["customs"]["commodities"]] == [(2, 4.5)]


def test_every_request_fits_the_servers_own_specification():
    spec = yaml.safe_load(requests.get(f"{URL}/shipping-openapi", timeout=300).content)
    for schema in spec["components"]["schemas"].values():  # Karrio ignores a misspelled field, so the test must not.
        if "properties" in schema:
            schema["additionalProperties"] = False
    export = shipment_json(shipment(options=EVERY_OPTION, **EXPORT, **BOX))
    bodies = [
        ("/v1/shipments", export | {"label_type": "PDF"}),
        ("/v1/shipments", shipment_json(shipment(**RETURN, **BOX))),
        ("/v1/proxy/rates", export),
        ("/v1/shipments/{id}/purchase", {"selected_rate_id": "rat_1", "label_type": "PDF"}),
        ("/v1/manifests", manifest_json(manifest_request("shp_1"), "usps")),
    ]
    for path, body in bodies:
        schema = spec["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]
        validator = jsonschema.Draft4Validator(schema | {"components": spec["components"]})
        assert [error.message for error in validator.iter_errors(body)] == [], path
        assert not validator.is_valid(body | {"misspelled": 1})
