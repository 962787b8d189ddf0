import json
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import jsonschema
import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from fallback_worker.monitoring import problems
from labelkeep.sandbox import Fault
from labels.models import CallKind, Provider, Status, TrackingStage
from labels.money import Money
from labels.options import ShipmentOptions, Signature
from labels.providers.base import PurchaseRequest
from labels.providers.connection import connect
from labels.providers.melhorenvio import checks, payloads, replies
from labels.purchase import actions, voids
from labels.purchase.calls import perform
from labels.purchase.explain import explain
from labels.purchase.provider_changes import save_provider
from tests.support.labels import claim, fresh, new_label, one_round, run_for, shipment
from tests.support.stand_ins import melhorenvio as stand_in
from tests.support.stand_ins.melhorenvio import RECIPIENT, SENDER, invalid, token

FIELDS = stand_in.Provider.shipment_fields
NFE_KEY = "52060433009911002506550120000007800267301615"  # The worked example of the check digit in the NF-e manual.
SIGNED_AND_INSURED = ShipmentOptions(signature=Signature.REQUIRED, insurance=Money(Decimal("79.80"), "BRL"))


@pytest.fixture
def carrier():
    with stand_in.Provider() as running:
        yield running


@pytest.fixture
def provider(make_provider, carrier):
    return make_provider("Melhor Envio", carrier, kind="melhorenvio", adapter_settings={"contact_email": "ti@ipe.test"})


@pytest.fixture
def buy(buy):
    return lambda *faults, **fields: buy(*faults, **FIELDS | fields)


def assert_sold_once(label, carrier):
    assert (fresh(label).status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))
    assert label.forms.count() == 1


def test_with_no_invoice_the_contents_are_declared_and_their_paper_is_stored(buy, carrier):
    assert_sold_once(buy(), carrier)
    [asked] = carrier.asked.values()
    assert asked["products"] == [{"name": "Caneca", "quantity": "2", "unitary_value": "39.90"}]
    assert asked["volumes"] == [{"length": 21, "width": 15, "height": 10, "weight": 0.5}]
    assert (asked["options"]["non_commercial"], "state_register" in asked["from"]) == (True, False)
    assert (asked["from"]["company_document"], asked["to"]["document"]) == ("11222333000181", "12345678909")
    assert carrier.requests[0].headers["User-Agent"] == "Labelkeep (ti@ipe.test)"


def test_a_sale_sends_its_invoice_key_and_has_no_declaration(buy, carrier):
    label = buy(invoice_number=f"{NFE_KEY[:4]} {NFE_KEY[4:]}", customs=None)
    [asked] = carrier.asked.values()
    assert (label.status, label.has_forms, asked["options"]["non_commercial"]) == (Status.READY, False, False)
    assert (asked["options"]["invoice"], asked["from"]["state_register"]) == ({"key": NFE_KEY}, "110042490114")


@pytest.mark.parametrize("step", ["calculate", "cart", "read", "checkout", "generate", "file", "declaration"])
def test_a_lost_reply_at_any_step_gives_one_label(buy, carrier, step):
    carrier.lost_replies.add(step)
    assert_sold_once(buy(seconds=100), carrier)
    assert (carrier.lost_replies, carrier.steps().count("checkout")) == (set(), 1)


@pytest.mark.parametrize("was_sent", [False, True])
@pytest.mark.parametrize("kind", [CallKind.DRAFT, CallKind.BUY, CallKind.COMPLETE, CallKind.FETCH])
def test_a_process_that_dies_in_any_call_leaves_one_label(provider, carrier, clock, kind, was_sent):
    label = new_label(provider, **FIELDS)
    earlier_calls = {CallKind.DRAFT: 0, CallKind.BUY: 1, CallKind.COMPLETE: 2, CallKind.FETCH: 4}[kind]
    for _ in range(earlier_calls):
        one_round(provider)
        clock.shift(3)
    [call] = claim(provider)
    assert call.attempt.call == kind
    if was_sent:
        perform(call)
    run_for(clock, 100, provider, tick_s=20)
    assert_sold_once(label, carrier)


@pytest.mark.parametrize("reply", [(204, b""), (422, invalid("orders", stand_in.ALREADY_PAID))])
def test_already_paid_proves_nothing_and_the_same_order_is_paid(buy, carrier, reply):
    carrier.replies["checkout"].append(reply)
    assert_sold_once(buy(), carrier)
    assert len(carrier.orders) == 1


def test_an_order_that_vanishes_while_in_doubt_goes_to_a_person(provider, carrier, clock):
    carrier.script(Fault.DROP)
    label = new_label(provider, **FIELDS)
    one_round(provider)
    one_round(provider)
    carrier.orders.clear()
    run_for(clock, 60, provider, tick_s=20)
    assert (fresh(label).awaits_decision, carrier.steps().count("cart")) == (True, 1)


@pytest.mark.parametrize("paid_by_hand", [False, True])
def test_a_stale_cart_item_is_removed_unless_someone_paid_it(provider, carrier, clock, paid_by_hand):
    label = new_label(provider, **FIELDS)
    one_round(provider)
    [first] = carrier.orders
    if paid_by_hand:
        carrier.mark_paid(carrier.ledger.sell(first, shipment().to_json(), once=False))
    clock.shift(3600)
    run_for(clock, 30, provider, tick_s=10)
    assert_sold_once(label, carrier)
    assert (len(carrier.orders), label.purchase_id == first) == (1, paid_by_hand)


def test_an_empty_wallet_holds_the_account_with_nothing_in_doubt(buy, carrier):
    carrier.replies["checkout"].append((422, {"error": "Seu saldo de R$ 1,00 é insuficiente."}))
    label = buy(seconds=1)
    assert (explain(label).code, label.can_edit) == ("account", True)


def test_a_paid_label_is_finished_while_an_empty_wallet_holds_the_others(provider, carrier, clock):
    paid = new_label(provider, **FIELDS)
    one_round(provider)
    one_round(provider)
    carrier.replies["checkout"].extend([(422, {"error": "Seu saldo de R$ 1,00 é insuficiente."})] * 9)
    unpaid = new_label(provider, "A-2", **FIELDS)
    run_for(clock, 20, provider, tick_s=4)
    assert_sold_once(paid, carrier)
    assert (explain(fresh(unpaid)).code, carrier.steps().count("checkout")) == ("account", 2)


def test_an_oversized_box_is_a_refusal_though_it_comes_as_a_500(buy, carrier):
    carrier.replies["cart"].append((500, {"message": "As dimensões ultrapassam o limite."}))
    assert buy().last_error == "As dimensões ultrapassam o limite."


def test_a_file_that_takes_minutes_is_waited_for(buy, carrier):
    carrier.replies["file"].extend([(404, {"message": "E-PRT-0007"})] * 7)
    assert_sold_once(buy(seconds=2000), carrier)


def test_only_services_that_can_be_bought_as_asked_are_offered(provider, carrier):
    carrier.extra_offers = [{"id": 15, "name": "Amanhã", "price": "1.00", "additional_services": {"receipt": True}},
                            {"id": 17, "name": "Mini Envios", "error": "Peso excedido."}]  # fmt: skip
    draft = connect(provider, carrier.url).draft(shipment(**FIELDS, options=SIGNED_AND_INSURED))
    assert ([rate.code for rate in draft.rates], "Peso excedido." in draft.remarks) == (["1", "2"], True)
    asked = carrier.requests[0].json
    assert (asked["options"]["receipt"], asked["products"][0]["insurance_value"]) == (True, 79.8)


def test_a_posted_parcel_is_tracked_and_cannot_be_cancelled(buy, provider, carrier):
    label = buy()
    carrier.post()
    found = connect(provider, carrier.url).track(label.tracking_number, label.carrier, label.purchase_id)
    actions.cancel(label, "ada")
    voids.send_due()
    assert (found.stage, label.voids.get().state) == (TrackingStage.IN_TRANSIT, "by_hand")


def test_a_lost_reply_to_a_cancellation_is_settled_by_reading_the_order(buy, carrier, clock):
    label = buy()
    carrier.lost_replies.add("cancel")
    actions.cancel(label, "ada")
    for _ in range(2):
        voids.send_due()
        clock.shift(600)
    assert (label.voids.get().state, carrier.steps().count("cancel")) == ("done", 1)


@pytest.mark.parametrize(("service_id", "number"), [(1, ""), (3, "ME1BR")])
def test_melhor_envios_own_number_never_stands_in_for_that_of_correios(service_id, number):
    order = {"id": "a", "service_id": service_id, "generated_at": stand_in.NOW, "self_tracking": "ME1BR"}
    purchase = replies.purchase(order, test=False)
    assert (purchase.tracking_number, purchase.tracking_url.rpartition("/")[2]) == (number, number)


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"invoice_number": "780"}, "invoice_number"),
        ({"invoice_number": NFE_KEY[:-1] + "4"}, "invoice_number"),
        ({"invoice_number": NFE_KEY, "sender": replace(SENDER, state_registration="")}, "sender.state_registration"),
        ({"recipient": replace(RECIPIENT, tax_id="")}, "recipient.tax_id"),
        ({"recipient": replace(RECIPIENT, country="PT")}, "recipient.country"),
        ({"length_mm": None}, "length_mm"),
        ({"is_return": True}, "is_return"),
        ({"customs": replace(FIELDS["customs"], currency="USD")}, "customs.currency"),
        ({"options": ShipmentOptions(signature=Signature.ADULT)}, "options.signature"),
        ({"options": ShipmentOptions(insurance=Money(Decimal(5), "USD"))}, "options.insurance"),
    ],
)
def test_what_it_would_refuse_is_found_with_no_call(fields, path):
    assert list(checks.shipment_problems(shipment(**FIELDS | fields))) == [path]


@pytest.mark.parametrize(
    ("street", "expected"),
    [
        ("Rua 25 de Março, 100 - apto 2", ("Rua 25 de Março", "100", "apto 2")),
        ("Av. Brasil nº 1.500", ("Av. Brasil", "1.500", None)),
        ("Rua 7 de Setembro 12 B", ("Rua 7 de Setembro", "12", "B")),
        ("Estrada Velha, s/n", ("Estrada Velha", "s/n", None)),
    ],
)
def test_a_number_on_the_street_line_is_sent_apart(street, expected):
    sent = shipment(
        **FIELDS | {"recipient": replace(RECIPIENT, street1=street, number="", phone="+55 (55) 99999-0000")}
    )
    party = payloads.cart_json(PurchaseRequest(key="k", shipment=sent), 1)["to"]
    assert (party["address"], party["number"], party.get("complement"), party["phone"]) == (*expected, "55999990000")


@pytest.mark.parametrize(("days", "word"), [(15, None), (13, "expires"), (-1, "expired")])
def test_admins_are_warned_before_the_token_expires(provider, days, word):
    provider.api_key = token((timezone.now() + timedelta(days=days)).timestamp())
    save_provider(provider)
    titles = [problem.title for problem in problems.current() if problem.kind == "key"]
    assert [title.split()[-3] for title in titles] == ([word] if word else [])


@pytest.mark.parametrize(("key", "is_same"), [(token(1), True), (token(user="other"), False), ("not a token", False)])
def test_a_renewed_token_keeps_the_account(provider, key, is_same):
    account, provider.api_key = provider.account, key
    save_provider(provider)
    assert (provider.account == account) == is_same


@pytest.mark.parametrize("settings", [{"test": True}, {"url": "https://sandbox.melhorenvio.com.br"}])
def test_a_live_account_and_a_test_one_cannot_be_confused(settings):
    with pytest.raises(ValidationError, match="test account"):
        Provider(name="ME", kind="melhorenvio", api_key=token(), **settings).clean()


def test_requests_follow_the_spec_and_its_examples_are_understood(buy, carrier, provider_data):
    paths = json.loads(provider_data("providers/data/melhorenvio/openapi.json").read_text())["paths"]
    buy(options=SIGNED_AND_INSURED)
    actions.cancel(buy(reference="A-2", invoice_number=NFE_KEY, customs=None), "ada")
    voids.send_due()
    posts = [request for request in carrier.requests if request.command == "POST"]
    assert {request.step for request in posts} == {"calculate", "cart", "checkout", "generate", "cancel"}
    for request in posts:
        jsonschema.validate(
            request.json, paths[request.path]["post"]["requestBody"]["content"]["application/json"]["schema"]
        )

    def example(path, method):
        examples = paths[f"/api/v2/me/{path}"][method]["responses"]["200"]["content"]["application/json"]["examples"]
        value = next(iter(examples.values()))["value"]
        return json.loads(value) if isinstance(value, str) else value

    rate = replies.draft(example("shipment/calculate", "post"), shipment(**FIELDS)).rates[0]
    assert (rate.name, rate.amount, rate.days) == ("Correios PAC", Decimal("37.79"), 9)
    assert replies.purchase(example("orders/{id}", "get"), test=False).tracking_number == "ME220021P96BR"
