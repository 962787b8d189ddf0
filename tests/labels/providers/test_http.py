import base64
import re
import tomllib
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError

from labelkeep.cli.site_file import apply
from labelkeep.sandbox import Fault
from labels.models import Provider, Status
from labels.money import Money
from labels.providers.connection import check_connection, connect
from labels.providers.errors import NotOffered, Refused
from labels.purchase import actions, voids
from labels.purchase.provider_changes import save_provider
from tests.support.labels import fresh, health_of, new_label, one_round, run_for
from tests.support.stand_ins import http
from tests.support.stand_ins.base import StandIn

MANUAL = Path(__file__).parents[3] / "docs/providers/http.md"


class Depot(StandIn):
    """The system in the manual's example."""

    api_key = "secret"

    def authorized(self, request):
        return request.headers["X-Api-Key"] == self.api_key and "Authorization" not in request.headers

    def error(self, request, fault):
        status = {Fault.REFUSED: 200, Fault.BAD_KEY: 401, Fault.UNAVAILABLE: 503}[fault]
        request.reply(status, {"errors": [{"text": "No such street"}]})

    def route(self, request, segments):
        match request.command, segments:
            case "POST", ["v2", "parcels"]:
                self.sell(request, request.json["request"], request.json["order"], self._describe)
            case "GET", ["v2", "parcels"] if sale := self.ledger.with_key(request.query.get("request")):
                request.reply(*self._describe(sale))
            case "POST", ["v2", "parcels", "7", "cancel"]:
                request.reply(200, {"done": self.ledger.void(self.ledger.sales[0].key)})
            case _:
                request.reply(404)

    def _describe(self, sale):
        parcel = {"id": 7, "barcode": sale.tracking_number, "by": "Depot", "product": "Overnight"}
        return 200, {"parcel": parcel | {"label": base64.b64encode(self.pdf(sale)).decode()}}


@pytest.fixture
def depot():
    with Depot() as system:
        yield system


@pytest.fixture
def custom(depot, make_provider):
    [example] = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    apply(tomllib.loads(example.replace("https://depot.example.com", depot.url)))
    return Provider.objects.get()


@pytest.fixture
def system():
    with http.Provider() as stand_in:
        yield stand_in


@pytest.fixture
def buy(clock):
    def buy(provider, seconds=1, **fields):
        label = new_label(provider, **fields)
        run_for(clock, seconds, provider, tick_s=max(1, seconds / 10))
        return fresh(label)

    return buy


def change_settings(provider, **settings):
    provider.adapter_settings |= settings
    provider.full_clean()
    save_provider(provider, same_account=True)


@pytest.mark.parametrize(
    ("settings", "fields", "price"),
    [
        ({}, {}, None),
        ({}, {"service": "Priority"}, None),
        ({"max_price": 20}, {}, Decimal("6.25")),
        ({"max_daily_spend": 20}, {}, Decimal("6.25")),
        ({}, {"service": "Priority", "quoted": Money(Decimal("9.50"), "USD")}, Decimal("9.50")),
    ],
)
def test_rates_are_asked_for_only_when_a_price_matters(make_provider, system, buy, settings, fields, price):
    label = buy(make_provider("acme", system, **settings), **fields)
    assert (label.status, label.price, system.requests[0].path) == ("ready", price, "/rates" if price else "/labels")


def test_a_system_with_no_rates_sells_unpriced_but_refuses_fastest(make_provider, system, buy):
    provider, system.has_rates = make_provider("acme", system), False
    assert buy(provider, quoted=Money(Decimal("9.50"), "USD")).status == Status.READY
    assert "gives no rates, so the fastest" in buy(provider, reference="A-2", service="fastest").last_error


@pytest.mark.parametrize("cap", ["max_price", "max_daily_spend"])
@pytest.mark.parametrize("drafted_first", [False, True])
def test_a_system_with_no_rates_sells_nothing_while_it_has_a_cap(make_provider, system, clock, cap, drafted_first):
    provider, system.has_rates = make_provider("acme", system), False
    label = new_label(provider, quoted=Money(Decimal("9.50"), "USD"))
    if drafted_first:
        one_round(provider)
    setattr(provider, cap, 20)
    save_provider(provider)
    run_for(clock, 130, provider, tick_s=10)
    assert (fresh(label).status, system.ledger.sales) == (Status.PENDING, [])
    assert "has a cap but gives no prices" in health_of(provider).last_error
    assert len(system.requests) <= 4

    setattr(provider, cap, None)
    save_provider(provider)
    run_for(clock, 1, provider)
    assert (fresh(label).status, len(system.ledger.sales)) == (Status.READY, 1)


def test_a_cap_cannot_be_set_where_there_is_no_path_for_rates(custom):
    custom.max_price = 20
    with pytest.raises(ValidationError, match="A cap needs prices"):
        custom.full_clean()


@pytest.mark.parametrize(("path", "error"), [("", NotOffered), ("/tracking/{number}", Refused)])
def test_an_unknown_number_ends_tracking_only_where_no_path_was_given(make_provider, system, path, error):
    with pytest.raises(Refused) as raised:
        connect(make_provider("acme", system, adapter_settings={"tracking_path": path}), system.url).track(
            "NEW", "", ""
        )
    assert raised.type is error


def test_the_manuals_example_buys_and_voids(custom, depot, buy):
    label = buy(custom, service="Overnight")
    to = {"name": "Ada Quill", "lines": ["1 Elm St", ""], "zip": "10007"}
    sent = {"request": str(label.key), "order": "A-1", "product": "Overnight", "kg": 0.5, "to": to}
    assert [request.json for request in depot.requests] == [sent]
    assert (label.status, label.carrier, label.service, label.drawn) == ("ready", "Depot", "Overnight", False)
    actions.cancel(label, "ada")
    voids.send_due()
    assert (depot.ledger.sales[0].voided, check_connection(custom)[0]) == (True, True)


def test_an_error_inside_a_200_is_a_refusal(custom, depot, buy):
    depot.script(Fault.REFUSED)
    label = buy(custom)
    assert (label.reason_code, label.last_error) == ("refused", "No such street")


def test_a_tracking_number_wins_over_an_error_or_a_broken_expression(custom, buy):
    change_settings(custom, error_expression="'A warning'", carrier_expression="join('-', missing)")
    assert buy(custom).status == Status.READY


def test_a_label_is_never_drawn_in_place_of_an_expected_file(custom, buy):
    change_settings(custom, file_expression="parcel.misspelt")
    assert buy(custom).reason_code == "file_missing"


@pytest.mark.parametrize("harmless", [False, True])
def test_a_503_is_in_doubt_unless_the_admin_says_otherwise(custom, depot, buy, harmless):
    change_settings(custom, harmless_503=harmless)
    depot.script(*[Fault.UNAVAILABLE] * 5)
    assert buy(custom).is_unbought is harmless


@pytest.mark.parametrize(
    ("settings", "status"),
    [({"lookup_path": "/elsewhere/{key}"}, "needs_attention"), ({"carrier_expression": "parcel.id"}, "ready")],
)
def test_a_changed_lookup_path_never_resolves_an_earlier_purchase_in_doubt(custom, depot, clock, settings, status):
    depot.script(Fault.LOSE_REPLY)
    label = new_label(custom)
    one_round(custom)
    change_settings(custom, **settings)
    run_for(clock, 600, custom, tick_s=60)
    assert (fresh(label).status, len(depot.ledger.sales)) == (status, 1)


def test_a_reference_is_escaped_in_a_path(custom, depot, buy):
    change_settings(custom, buy_path="/orders/{reference}/label")
    assert (buy(custom, reference="..").reason_code, depot.requests) == ("refused", [])
    buy(custom, reference="../é?{key}#")
    assert depot.requests[0].path == "/orders/..%2F%C3%A9%3F%7Bkey%7D%23/label"


def test_a_service_that_the_request_would_drop_is_refused(custom, depot, buy):
    change_settings(custom, request_expression="{request: key, order: reference, service: 'Ground'}")
    assert (buy(custom, service="Overnight").reason_code, depot.requests) == ("refused", [])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("auth_header", "X-Key: {api_key}\nHost: other"),
        ("auth_header", "X-Key: the key itself"),
        ("buy_path", "labels"),
        ("buy_path", "/" + "a" * 500),
        ("harmless_503", "yes"),
        ("buy_path", "GET /labels"),
        ("buy_path", "/labels/{name}"),
        ("lookup_path", ""),
        ("lookup_path", "/orders/{reference}"),
        ("void_path", "/labels"),
        ("request_expression", "{a: "),
        ("request_expression", "reference"),
        ("request_expression", "{order: reference}"),
        ("number_expression", "upper(barcode)"),
    ],
)
def test_a_bad_setting_is_named_when_saved(db, name, value):
    provider = Provider(name="a", kind="http", url="http://depot", lookup=True)
    provider.adapter_settings = {"lookup_path": "/{key}", "void_path": "/{id}", name: value}
    with pytest.raises(ValidationError) as raised:
        provider.full_clean()
    assert list(raised.value.message_dict) == [name]
