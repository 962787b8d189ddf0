"""The sample adapter of docs/providers/adding.md, and a plug-in written for the first release."""

import re
import tomllib
from pathlib import Path

import pytest

from labelkeep.sandbox import Fault
from labels.admin.provider_kinds import unused_fields
from labels.models import Status
from labels.providers.connection import check_connection
from tests.labels.providers.plugins import installed
from tests.support.labels import health_of
from tests.support.postage import bought
from tests.support.stand_ins.base import StandIn

MANUAL = Path(__file__).parents[3] / "docs/providers/adding.md"
FIRST_RELEASE = Path(__file__).parent / "plugins/first_release.py"


class Acme(StandIn):
    api_key = "secret"

    def authorized(self, request):
        return request.headers["X-Key"] == self.api_key

    def error(self, request, fault):
        request.reply({Fault.REFUSED: 422, Fault.BAD_KEY: 401}[fault])

    def route(self, request, segments):
        if segments == ["parcels"]:
            self.sell(request, "key", request.json["reference"], self._describe)
        else:
            request.reply(200 if segments == ["account"] else 404, {"name": "Acme"})

    def _describe(self, sale):
        return 201, {"barcode": sale.tracking_number, "pdf": self.file_url(sale)}


@pytest.fixture(params=["manual", "first release"])
def acme(request, tmp_path):
    blocks = re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    toml, *python = (code for _language, code in blocks)
    [(group, points)] = tomllib.loads(toml)["project"]["entry-points"].items()
    source = "\n".join(python) if request.param == "manual" else FIRST_RELEASE.read_text(encoding="utf-8")
    with installed(tmp_path, source, f"[{group}]\nacme = {points['acme']}\n"), Acme() as system:
        yield system


def test_it_tests_the_key_and_buys(acme, make_provider, clock):
    provider = make_provider("acme", acme, kind="acme")
    wrong = make_provider("wrong", acme, kind="acme", api_key="wrong")
    assert (check_connection(provider)[0], check_connection(wrong)[0]) == (True, False)
    label = bought(provider, clock)
    assert (label.status, [label.tracking_number]) == (Status.READY, [s.tracking_number for s in acme.ledger.sales])


def test_a_person_decides_a_lost_reply(acme, make_provider, clock):
    acme.script(Fault.LOSE_REPLY)
    label = bought(make_provider("acme", acme, kind="acme"), clock, 60)
    assert (label.awaits_decision, len(acme.ledger.sales)) == (True, 1)


@pytest.mark.parametrize("acme", ["manual"], indirect=True)
def test_without_rates_a_cap_stops_purchases_and_fastest_is_refused(acme, make_provider, clock):
    capped = make_provider("capped", acme, kind="acme", max_price=20)
    assert (bought(capped, clock).status, "gives no prices" in health_of(capped).last_error) == (Status.PENDING, True)
    fastest = bought(make_provider("acme", acme, kind="acme"), clock, service="fastest")
    assert ("gives no rates" in fastest.last_error, acme.ledger.sales) == (True, [])


@pytest.mark.parametrize("acme", ["first release"], indirect=True)
def test_a_purchase_receives_the_draft_the_rate_and_the_shipment(acme, make_provider, clock):
    label = bought(make_provider("acme", acme, kind="acme"), clock, 5)

    [sent] = [request.json for request in acme.requests if request.path == "/parcels"]
    assert (sent["cart"], sent["rate"], sent["ounces"]) == ("cart-1", ["rate-1", "4.50", "USD"], "17.7")
    assert (sent["recipient"]["street1"], sent["weight_g"], sent["lines"]) == ("1 Elm St", 500, ["1 Elm St", ""])
    assert (label.status, label.service) == (Status.READY, "Ground")


@pytest.mark.parametrize("acme", ["first release"], indirect=True)
def test_the_admin_shows_the_provider_fields_that_it_names(acme):
    assert {"free", "idempotent", "buy_path"} - unused_fields("acme") == {"free"}


@pytest.mark.parametrize("acme", ["manual"], indirect=True)
def test_the_manuals_settings_are_stored_and_read(acme, make_provider):
    provider = make_provider("acme", acme, kind="acme", adapter_settings={"depot": "N1"})
    provider.refresh_from_db()
    assert provider.adapter.settings_for(provider).depot == "N1"
