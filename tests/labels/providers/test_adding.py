"""The sample adapter of docs/providers/adding.md, installed as the manual says."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from labelkeep.sandbox import Fault
from labels import adapter_registry
from labels.models import Status
from labels.providers.connection import check_connection
from tests.support.labels import health_of
from tests.support.postage import bought
from tests.support.stand_ins.base import StandIn

MANUAL = Path(__file__).parents[3] / "docs/providers/adding.md"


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


@pytest.fixture
def acme(tmp_path, monkeypatch):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
    [(group, points)] = tomllib.loads(blocks["toml"])["project"]["entry-points"].items()
    (tmp_path / "labelkeep_acme.py").write_text(blocks["python"])
    (info := tmp_path / "labelkeep_acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: labelkeep-acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\nacme = {points['acme']}\n")
    monkeypatch.syspath_prepend(tmp_path)
    adapter_registry.kinds.cache_clear()
    with Acme() as system:
        yield system
    adapter_registry.kinds.cache_clear()
    adapter_registry.adapter_for.cache_clear()
    sys.modules.pop("labelkeep_acme", None)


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


def test_without_rates_it_neither_passes_a_cap_nor_guesses_the_fastest(acme, make_provider, clock):
    capped = make_provider("capped", acme, kind="acme", max_price=20)
    assert (bought(capped, clock).status, "gives no prices" in health_of(capped).last_error) == (Status.PENDING, True)
    fastest = bought(make_provider("acme", acme, kind="acme"), clock, service="fastest")
    assert ("gives no rates" in fastest.last_error, acme.ledger.sales) == (True, [])
