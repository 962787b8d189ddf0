"""A carrier that sells postage, for the tests of prices and customs."""

import re

import pytest

from tests.packages_app.samples import typed
from tests.support.stand_ins import easypost

TORONTO = {"city": "Toronto", "state": "ON", "postal_code": "M5H 2N2", "country": "CA"}
MUGS = {
    "description": "Mug",
    "quantity": 3,
    "unit_value": "4.10",
    "unit_weight_g": 100,
    "origin_country": "US",
    "hs_code": "691200",
}


class Carrier(easypost.Provider):
    """It knows Church St by its longer name."""

    def route(self, request, segments):
        if segments == ["shipments"] and request.json:
            request.json["shipment"].setdefault("reference", "")
        if segments != ["addresses"]:
            return super().route(request, segments)
        address = request.json["address"]
        street = re.sub(r"Church St$", "Church Street", address["street1"])
        verdict = {"id": "adr_1", "street1": street, "verifications": {"delivery": {"success": True}}}
        return request.reply(200, address | verdict | {"residential": False})


@pytest.fixture
def carrier():
    with Carrier() as server:
        yield server


@pytest.fixture
def post(make_provider, carrier):
    return make_provider("post", carrier, kind="easypost")


def quote_of(client, service, **changes):
    page = client.post("/prices/", typed(**changes)).text
    return re.search(rf'value="{service}"[^>]*data-quote="([^"]*)"', page)[1]
