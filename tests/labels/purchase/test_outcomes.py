import base64

import pytest
from django.db import connection

from labelkeep.sandbox import Fault, Sandbox
from labels.models import Label, Status, Step
from labels.providers.connection import check_connection
from labels.providers.http.adapter import HttpAdapter
from labels.purchase import actions
from labels.purchase.explain import explain
from labels.purchase.provider_changes import save_provider
from tests.support.labels import claim, fresh, health_of, new_label, new_labels, one_round, purchases_sent, run_for
from tests.support.raw_server import RawServer


@pytest.mark.parametrize(("delivers", "calls"), [("pdf", ["buy"]), ("number", ["buy"]), ("url", ["buy", "fetch"])])
def test_a_label_is_bought_once_however_its_file_comes(make_provider, clock, delivers, calls):
    with Sandbox(delivers=delivers) as carrier:
        provider = make_provider("acme", carrier)
        label = new_label(provider)
        run_for(clock, 1, provider)
    assert (fresh(label).status, label.drawn) == (Status.READY, delivers == "number")
    assert carrier.ledger.numbers_for("A-1") == [label.tracking_number]
    assert [attempt.call for attempt in label.attempts.order_by("pk")] == calls


def test_buy_sent_is_committed_before_the_purchase_leaves(provider, sandbox):
    label = new_label(provider)
    claim(provider)
    assert (fresh(label).step, label.attempts.get().unsettled, sandbox.ledger.calls) == (Step.BUY_SENT, True, [])


def test_a_refusal_is_shown_and_never_sent_again(provider, sandbox, clock):
    sandbox.switches.refuse = True
    labels = new_labels(provider, 7)
    run_for(clock, 600, provider, tick_s=60)
    assert {(fresh(label).status, label.reason_code, label.can_edit) for label in labels} == {
        (Status.NEEDS_ATTENTION, "refused", True)
    }
    assert labels[0].last_error in explain(labels[0]).text
    assert (purchases_sent(sandbox), health_of(provider).circuit) == (7, "closed")


def test_a_label_is_retried_however_long_an_outage_lasts(provider, sandbox, clock):
    sandbox.switches.down = True
    label = new_label(provider)
    run_for(clock, 3 * 86_400, provider, tick_s=3600)
    why = explain(fresh(label))
    assert (label.status, why.code, why.next_attempt_at is not None) == (Status.PENDING, "unavailable", True)
    sandbox.switches.down = False
    run_for(clock, 31, provider)
    assert fresh(label).status == Status.READY


def test_a_bad_key_holds_the_provider_until_its_settings_change(make_provider, sandbox, clock):
    provider = make_provider("acme", sandbox, api_key="wrong")
    first = new_label(provider)
    one_round(provider)
    second = new_label(provider, "A-2")
    run_for(clock, 130, provider, tick_s=10)
    assert purchases_sent(sandbox) == 3  # Once a minute.
    assert explain(fresh(second)).code == "account"
    assert not check_connection(provider)[0]
    provider.api_key = sandbox.api_key
    save_provider(provider)
    run_for(clock, 1, provider)
    assert fresh(first).status == fresh(second).status == Status.READY
    assert check_connection(provider)[0]


def test_retry_after_pauses_the_whole_provider(provider, sandbox, clock):
    sandbox.switches.retry_after_s = 30
    sandbox.script(Fault.THROTTLED)
    new_label(provider)
    one_round(provider)
    other = new_label(provider, "A-2")
    actions.retry_now(other, "admin")
    run_for(clock, 25, provider, tick_s=5)
    assert (purchases_sent(sandbox), explain(other).code) == (1, "throttled")
    run_for(clock, 10, provider, tick_s=5)
    assert Label.objects.filter(status=Status.READY).count() == 2


def test_the_key_is_encrypted_and_kept_out_of_the_history(make_provider):
    with RawServer(lambda request: request.reply(401, {"message": f"Bad\0 {request.headers['Authorization']}"})) as raw:
        provider = make_provider("acme", raw)
        label = new_label(provider)
        one_round(provider)
    assert label.attempts.get().message == "Bad Bearer [key]"
    with connection.cursor() as cursor:
        cursor.execute("SELECT api_key FROM labels_provider")
        assert raw.api_key not in cursor.fetchone()[0]


@pytest.mark.parametrize(
    "file",
    [
        {"label_pdf": base64.b64encode(b"%PDF-1.4 cut").decode()},
        {"label_pdf": "not base64"},
        {"label_url": "/gone.pdf"},
        {"label_url": "http://[broken"},
        {"tracking_number": "番号" * 40},
    ],
)
def test_a_label_whose_file_cannot_be_fetched_is_never_bought_again(make_provider, clock, file):
    def answer(request):
        request.reply(*((201, {"tracking_number": "T1"} | file) if request.command == "POST" else (404,)))

    with RawServer(answer) as raw:
        provider = make_provider("acme", raw)
        label = new_label(provider)
        run_for(clock, 600, provider, tick_s=60)
        assert (fresh(label).awaits_file, label.reason_code) == (True, "file_missing")
        actions.retry_now(label, "admin")
        run_for(clock, 600, provider, tick_s=60)
    assert fresh(label).awaits_file
    assert [request.command for request in raw.requests].count("POST") == 1


def test_a_damaged_file_is_fetched_again_by_a_look_up(make_provider, clock, label_pdf):
    def answer(request):
        content = label_pdf if request.command == "GET" else b"damaged"
        request.reply(200, {"tracking_number": "T1", "label_pdf": base64.b64encode(content).decode()})

    with RawServer(answer) as raw:
        provider = make_provider("acme", raw, lookup=True)
        label = new_label(provider)
        run_for(clock, 1, provider)
    assert (fresh(label).status, bytes(label.file.content)) == (Status.READY, label_pdf)


def test_an_adapter_crash_logs_the_traceback_without_the_message(provider, monkeypatch, caplog):
    def careless_buy(adapter, order):
        raise ValueError(adapter.credentials(), order.shipment.recipient)

    monkeypatch.setattr(HttpAdapter, "buy", careless_buy)
    label = new_label(provider)
    one_round(provider)
    assert "careless_buy" in caplog.text
    for private in (provider.api_key, label.shipment.recipient.street1):
        assert private not in caplog.text + label.attempts.get().message
