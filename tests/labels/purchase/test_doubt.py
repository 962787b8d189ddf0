import pytest

from labelkeep.sandbox import Fault, Sandbox
from labels.models import Status, Step, Void
from labels.providers.http.adapter import HttpAdapter
from labels.purchase import actions, voids
from labels.purchase.calls import perform
from labels.purchase.provider_changes import save_provider
from tests.support.labels import (
    claim,
    fresh,
    health_of,
    new_label,
    new_labels,
    one_round,
    purchases_sent,
    record,
    run_for,
    shipment,
)
from tests.support.raw_server import RawServer, refusing_url

LOST = [Fault.LOSE_REPLY, Fault.GARBLED, Fault.DROP, Fault.ERROR]


@pytest.fixture
def carrier():
    """A provider without idempotency: every repeated purchase sells another label."""
    with Sandbox(idempotent=False, delivers="number") as carrier:
        yield carrier


def in_doubt(provider, carrier, *faults):
    carrier.script(*faults)
    label = new_label(provider)
    one_round(provider)
    return fresh(label)


@pytest.mark.parametrize("fault", LOST)
@pytest.mark.parametrize("later", [Fault.UNAVAILABLE, Fault.BAD_KEY, Fault.THROTTLED])
def test_an_idempotent_purchase_is_resent_and_a_later_failure_leaves_it_in_doubt(
    provider, sandbox, clock, fault, later
):
    label = in_doubt(provider, sandbox, fault, later)
    clock.shift(3)
    one_round(provider)
    assert (fresh(label).step, label.can_edit) == (Step.BUY_SENT, False)
    run_for(clock, 90, provider, tick_s=30)
    assert sandbox.ledger.numbers_for("A-1") == [fresh(label).tracking_number]


@pytest.mark.parametrize("fault", LOST)
def test_a_provider_with_look_up_sells_one_label_after_a_lost_reply(make_provider, carrier, clock, fault):
    provider = make_provider("acme", carrier, lookup=True)
    label = in_doubt(provider, carrier, fault)
    run_for(clock, 110, provider, tick_s=10)
    assert purchases_sent(carrier) == 1  # "Not found" is not trusted for 120 s.
    run_for(clock, 30, provider, tick_s=10)
    assert carrier.ledger.numbers_for("A-1") == [fresh(label).tracking_number]


@pytest.mark.parametrize("fault", LOST)
def test_without_idempotency_or_look_up_a_lost_reply_needs_a_decision_at_once(make_provider, carrier, clock, fault):
    provider = make_provider("acme", carrier)
    label = in_doubt(provider, carrier, fault)
    assert (label.awaits_decision, label.reason_code) == (True, "in_doubt")
    with pytest.raises(actions.NotPossible):
        actions.retry_now(label, "admin")
    with pytest.raises(actions.NotPossible):
        actions.replace(label, shipment(), provider, "admin")
    run_for(clock, 7200, provider, tick_s=3600)
    assert purchases_sent(carrier) == 1


def test_a_purchase_at_a_free_provider_is_resent_after_a_lost_reply(make_provider, carrier, clock):
    provider = make_provider("acme", carrier, free=True)
    label = in_doubt(provider, carrier, Fault.LOSE_REPLY)
    run_for(clock, 4, provider)
    assert (fresh(label).status, purchases_sent(carrier)) == (Status.READY, 2)


def test_a_look_up_replaces_repeats_when_the_provider_replays_its_failure(provider, sandbox, clock):
    label = in_doubt(provider, sandbox, Fault.LOSE_REPLY, *[Fault.ERROR] * 50)
    run_for(clock, 30, provider, tick_s=5)
    assert (sandbox.ledger.numbers_for("A-1"), purchases_sent(sandbox)) == ([fresh(label).tracking_number], 3)


def test_a_refused_label_is_retried_under_a_new_key(provider, sandbox):
    label = in_doubt(provider, sandbox, Fault.REFUSED)
    actions.retry_now(label, "admin")
    one_round(provider)
    assert (fresh(label).status, len({attempt.key for attempt in label.attempts.all()})) == (Status.READY, 2)


def test_a_refused_repeat_goes_to_a_person(provider, sandbox, clock):
    label = in_doubt(provider, sandbox, Fault.LOSE_REPLY, Fault.REFUSED)
    run_for(clock, 4, provider)
    assert (fresh(label).awaits_decision, label.reason_code) == (True, "in_doubt")


def test_after_the_key_expires_nothing_is_resent_and_not_found_is_not_trusted(provider, sandbox, clock):
    label = in_doubt(provider, sandbox, Fault.DROP)
    clock.shift(provider.key_lifetime_s)
    run_for(clock, 1500, provider, tick_s=100)
    assert (fresh(label).awaits_decision, purchases_sent(sandbox)) == (True, 1)


@pytest.mark.parametrize(("look_up", "status"), [(409, Status.NEEDS_ATTENTION), (503, Status.PENDING)])
def test_an_outage_does_not_count_towards_the_fifteen_minutes_of_look_ups(make_provider, clock, look_up, status):
    with RawServer(lambda request: request.reply(504 if request.command == "POST" else look_up)) as raw:
        provider = make_provider("acme", raw, lookup=True)
        label = new_label(provider)
        run_for(clock, 840, provider, tick_s=60)
        assert fresh(label).status == Status.PENDING
        run_for(clock, 600, provider, tick_s=60)
    assert (fresh(label).status, [request.command for request in raw.requests].count("POST")) == (status, 1)


@pytest.mark.parametrize(("same_account", "status"), [(False, Status.NEEDS_ATTENTION), (True, Status.READY)])
def test_a_new_key_is_a_new_account_unless_the_admin_says_not(provider, sandbox, clock, same_account, status):
    label = in_doubt(provider, sandbox, Fault.LOSE_REPLY)
    provider.url = provider.url.replace("127.0.0.1", "localhost")
    save_provider(provider, same_account=same_account)
    run_for(clock, 4, provider)
    assert fresh(label).status == status


@pytest.mark.parametrize("trait", ["free", "idempotent"])
def test_a_trait_enabled_after_the_purchase_was_sent_is_not_trusted(make_provider, carrier, clock, trait):
    provider = make_provider("acme", carrier)
    label = new_label(provider)
    perform(*claim(provider))  # The process dies before recording it.
    setattr(provider, trait, True)
    save_provider(provider)
    run_for(clock, 15, provider, tick_s=5)
    assert (fresh(label).awaits_decision, purchases_sent(carrier)) == (True, 1)


def test_after_a_crash_the_settle_time_starts_at_the_calls_deadline(make_provider, carrier, clock):
    provider = make_provider("acme", carrier, lookup=True)
    label = new_label(provider)
    claim(provider)
    run_for(clock, 170, provider, tick_s=10)
    assert purchases_sent(carrier) == 0
    run_for(clock, 30, provider, tick_s=10)
    assert (fresh(label).status, purchases_sent(carrier)) == (Status.READY, 1)


def test_a_stalled_sender_does_not_send_once_its_lease_has_run_out(make_provider, carrier, clock):
    provider = make_provider("acme", carrier)
    new_label(provider)
    [call] = claim(provider)
    clock.shift(11)
    assert (perform(call).outcome, carrier.ledger.calls) == ("not_processed", [])


def test_a_late_purchase_is_recorded_while_the_label_awaits_a_decision(make_provider, carrier, clock):
    provider = make_provider("acme", carrier)
    label = new_label(provider)
    late = perform(*claim(provider))
    run_for(clock, 20, provider, tick_s=10)
    run_for(clock, 1, provider)
    assert fresh(label).awaits_decision
    record(provider, [late])
    assert (fresh(label).status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))


def test_a_purchase_that_comes_in_second_is_voided(make_provider, carrier, clock):
    provider = make_provider("acme", carrier)
    label = new_label(provider)
    late = perform(*claim(provider))
    clock.shift(11)
    one_round(provider)
    with pytest.raises(actions.NotPossible, match="still be working"):
        actions.decide_not_bought(label, "admin")
    clock.shift(60)
    actions.decide_not_bought(label, "admin")
    one_round(provider)
    record(provider, [late])
    record(provider, [late])  # As after a commit whose answer was lost.
    assert voids.send_due() == 1
    assert [sale.tracking_number for sale in carrier.ledger.sales if not sale.voided] == [fresh(label).tracking_number]
    assert label.events.filter(kind="spare_purchase").count() == 1


@pytest.mark.parametrize(("fault", "status"), [(Fault.LOSE_REPLY, Status.VOIDED), (Fault.DROP, Status.CANCELLED)])
def test_a_label_cancelled_in_doubt_is_looked_up_or_voided_but_never_resent(provider, sandbox, clock, fault, status):
    label = in_doubt(provider, sandbox, fault)
    actions.cancel(label, "admin")
    run_for(clock, 150, provider, tick_s=10)
    voids.send_due()
    assert (fresh(label).status, purchases_sent(sandbox)) == (status, 1)
    assert all(sale.voided for sale in sandbox.ledger.sales)


def test_a_person_who_finds_it_bought_gives_the_number(make_provider, carrier):
    provider = make_provider("acme", carrier)
    label = in_doubt(provider, carrier, Fault.LOSE_REPLY)
    assert actions.file_required(label)  # Nothing shows yet that this provider's labels are drawn.
    new_label(provider, "A-2")
    one_round(provider)
    [number] = carrier.ledger.numbers_for("A-1")
    actions.decide_bought(label, f" {number} ", None, "admin")
    assert (label.status, label.tracking_number) == (Status.READY, number)
    with pytest.raises(actions.NotPossible, match="no longer"):
        actions.decide_not_bought(label, "admin")
    actions.cancel(label, "admin")
    voids.send_due()
    assert (Void.objects.get().state, carrier.ledger.sales[0].voided) == ("done", True)


def test_deciding_that_postage_was_bought_needs_a_file_and_an_unused_number(make_provider, sandbox, label_pdf):
    provider = make_provider("acme", sandbox)
    earlier = new_label(provider, "A-0")
    one_round(provider)
    label = in_doubt(provider, sandbox, Fault.LOSE_REPLY)
    for number, file, words in [
        ("T1", None, "attach"),
        ("T1", b"<html>", "PDF"),
        (fresh(earlier).tracking_number, label_pdf, "A-0"),
    ]:
        with pytest.raises(actions.NotPossible, match=words):
            actions.decide_bought(label, number, file, "admin")
    actions.decide_bought(label, "T1", label_pdf, "admin")
    assert (label.status, label.drawn) == (Status.READY, False)


@pytest.mark.parametrize("lookup", [False, True])
def test_repeats_that_stay_in_progress_go_to_a_person_and_leave_the_circuit_closed(make_provider, clock, lookup):
    first = iter([504])
    with RawServer(lambda request: request.reply(next(first, 409))) as raw:
        provider = make_provider("acme", raw, idempotent=True, lookup=lookup)
        label = new_label(provider)
        run_for(clock, 840, provider, tick_s=60)
        assert (fresh(label).status, health_of(provider).circuit) == (Status.PENDING, "closed")
        run_for(clock, 1200, provider, tick_s=60)
    assert fresh(label).awaits_decision
    assert {attempt.key for attempt in label.attempts.all()} == {label.key}


def test_a_provider_that_answers_every_first_purchase_with_409_is_failing(make_provider):
    with RawServer(lambda request: request.reply(409)) as raw:
        provider = make_provider("acme", raw)
        new_labels(provider, 5)
        one_round(provider)
    assert health_of(provider).circuit == "open"


@pytest.mark.parametrize("second", [400, 401, 429, 503, "unreachable"])
def test_a_failed_follow_up_request_leaves_the_purchase_in_doubt(make_provider, monkeypatch, second):
    buy = HttpAdapter.buy

    def buy_then_read(adapter, order):
        buy(adapter, order)
        adapter.url = dead if second == "unreachable" else adapter.url
        return adapter.look_up(order)

    def answer(request):
        request.reply(*((201, {"tracking_number": "T1"}) if request.command == "POST" else (second,)))

    monkeypatch.setattr(HttpAdapter, "buy", buy_then_read)
    with RawServer(answer) as raw, refusing_url() as dead:
        provider = make_provider("acme", raw)
        label = new_label(provider)
        one_round(provider)
    assert fresh(label).awaits_decision
