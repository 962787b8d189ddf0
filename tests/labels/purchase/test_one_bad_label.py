"""A label that cannot be finished needs attention, and the others go on."""

from decimal import Decimal

import pytest

from labelkeep.sandbox import Fault
from labels.models import Label, Provider, Reason, Status, Step, Void
from labels.providers.http.adapter import HttpAdapter
from labels.purchase import actions, voids
from labels.purchase.explain import explain
from tests.support.labels import fresh, health_of, new_label, new_labels, one_round, run_for


def statuses(labels):
    return [fresh(label).status for label in labels]


def damage(label):
    Label.objects.filter(pk=label.pk).update(frozen_shipment={"weight_g": "heavy"})


@pytest.mark.parametrize("kind", ["http", "capped", "house"])
def test_a_shipment_that_cannot_be_read(make_provider, sandbox, clock, kind):
    settings = {"max_price": 100} if kind == "capped" else {"paused": kind == "house"}
    provider = make_provider("acme", None if kind == "house" else sandbox, **settings)
    labels = new_labels(provider, 3)
    Provider.objects.update(paused=False)
    damage(labels[0])
    run_for(clock, 1, provider)
    assert statuses(labels) == [Status.NEEDS_ATTENTION, Status.READY, Status.READY]
    assert (labels[0].reason_code, health_of(provider).failures_in_a_row) == (Reason.CRASHED, 0)
    assert "cannot be read" in explain(labels[0]).text
    actions.cancel(labels[0], "ada")
    assert labels[0].status == Status.CANCELLED


def test_a_damaged_label_in_doubt_stays_in_doubt(provider, sandbox, clock):
    sandbox.script(Fault.LOSE_REPLY)
    label = new_label(provider)
    one_round(provider)
    damage(label)
    run_for(clock, 20, provider, tick_s=10)
    assert (fresh(label).awaits_decision, label.reason_code) == (True, Reason.IN_DOUBT)


def test_a_hook_that_raises_for_one_label(provider, clock, monkeypatch):
    labels = new_labels(provider, 3)
    with monkeypatch.context() as patch:
        patch.setattr(HttpAdapter, "needs_draft", lambda _, shipment: {"A-0": False, "A-2": False}[shipment.reference])
        run_for(clock, 1, provider)
    assert statuses(labels) == [Status.READY, Status.NEEDS_ATTENTION, Status.READY]
    assert "KeyError" in labels[1].last_error
    actions.retry_now(labels[1], "ada")
    run_for(clock, 1, provider)
    assert fresh(labels[1]).status == Status.READY


def test_a_fallback_whose_check_raises_takes_nothing_and_loses_no_result(make_provider, sandbox, clock, monkeypatch):
    provider = make_provider("acme", sandbox, fallback=make_provider("other", sandbox), fallback_after_s=0)
    monkeypatch.setattr(HttpAdapter, "check_shipment", lambda shipment: 1 / 0)
    sandbox.script(Fault.UNAVAILABLE)
    label = new_label(provider)
    one_round(provider)
    assert (fresh(label).status, label.step, label.provider) == (Status.PENDING, Step.NEW, provider)


def test_a_missing_plug_in_holds_its_provider_and_says_so(provider, clock):
    label = new_label(provider)
    Provider.objects.update(kind="gone")
    one_round(provider)
    assert "is not installed" in explain(Label.objects.get(pk=label.pk)).text


def test_a_void_that_keeps_crashing_goes_to_a_person(provider, clock, monkeypatch):
    labels = new_labels(provider, 2)
    run_for(clock, 1, provider)
    for label in labels:
        actions.cancel(label, "ada")
    monkeypatch.setattr(HttpAdapter, "void", lambda _, purchase_id, __: {labels[1].purchase_id: None}[purchase_id])
    for _ in range(2):
        voids.send_due()
        clock.shift(10)
    assert [label.voids.get().state for label in labels] == [Void.State.BY_HAND, Void.State.DONE]


@pytest.mark.parametrize("together", [True, False])
def test_a_tracking_number_given_twice(provider, sandbox, clock, monkeypatch, label_pdf, together):
    monkeypatch.setattr(sandbox.ledger, "_unused_number", lambda: "SBX1")
    first = new_label(provider, "A-1")
    if not together:
        run_for(clock, 1, provider)
    second = new_label(provider, "A-2")
    run_for(clock, 1, provider)
    assert (fresh(first).status, fresh(second).awaits_decision, second.tracking_number) == (Status.READY, True, "")
    assert "SBX1, which it had already given for A-1" in second.last_error

    actions.retry_now(second, "ada")
    run_for(clock, 1, provider)
    assert fresh(second).awaits_decision
    actions.decide_bought(second, "SBX2", label_pdf, "ada")
    assert second.status == Status.READY


def test_an_approved_price_is_checked_again_before_buying(make_provider, sandbox, clock):
    provider = make_provider("acme", sandbox, max_price=5)
    label = new_label(provider)
    run_for(clock, 1, provider)
    sandbox.switches.price_factor = Decimal(2)
    actions.approve_price(label, Decimal("6.25"), "ada")
    run_for(clock, 1, provider)
    assert (fresh(label).awaits_approval, label.price, sandbox.ledger.sales) == (True, Decimal("12.50"), [])
    actions.approve_price(label, label.price, "ada")
    run_for(clock, 1, provider)
    assert [sale.price for sale in sandbox.ledger.sales] == [fresh(label).price] == [Decimal("12.50")]
