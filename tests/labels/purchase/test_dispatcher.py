import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError

from labelkeep.sandbox import Sandbox
from labels import signals
from labels.models import Label, Status
from labels.purchase import actions, cycle, voids
from labels.purchase import dispatcher as dispatching
from labels.purchase.dispatcher import dispatcher
from labels.purchase.provider_changes import save_provider
from labels.purchase.waiting import start_and_wait
from tests.support.labels import claim, fresh, new_label, new_labels, one_round, purchases_sent
from tests.support.product import wait_until
from tests.support.raw_server import RawServer

FOR_EVER_S = 600  # A test that waited this long would time out.


@pytest.fixture(autouse=True)
def _failed_cycles_are_retried_soon(monkeypatch):
    monkeypatch.setattr(dispatching, "RETRY_S", 0.02)


def wait_for(label, seconds=FOR_EVER_S):
    start_and_wait(Label.objects.filter(pk=label.pk), seconds)
    return fresh(label)


@pytest.fixture
def gated():
    """A provider that answers when the test says so."""
    gate, arrived = threading.Event(), threading.Event()

    def answer(request):
        arrived.set()
        gate.wait(30)
        request.reply(201, {"tracking_number": f"T{id(request)}"})

    with RawServer(answer) as server:
        server.gate, server.arrived = gate, arrived
        yield server
        gate.set()


def test_the_web_request_completes_the_purchase_without_the_worker(make_provider):
    with Sandbox(delivers="url") as carrier:
        assert wait_for(new_label(make_provider("acme", carrier))).status == Status.READY


def test_the_call_continues_after_the_wait_ends_and_stopping_waits_for_it(make_provider, gated):
    label = wait_for(new_label(make_provider("acme", gated)), 0.1)
    assert gated.arrived.wait(10)
    assert (label.status, dispatcher.calls_in_flight) == (Status.PENDING, 1)
    threading.Timer(0.1, gated.gate.set).start()
    dispatcher.stop()
    assert (fresh(label).status, len(gated.requests)) == (Status.READY, 1)


def test_a_long_call_keeps_its_lease(make_provider, gated, monkeypatch):
    monkeypatch.setattr(dispatching, "RENEW_EVERY_S", 0.02)
    label = wait_for(new_label(make_provider("acme", gated)), 0)
    assert gated.arrived.wait(10)
    first = fresh(label).lease_until
    while fresh(label).lease_until == first:
        time.sleep(0.02)
    assert label.lease_until > first


def test_nobody_waits_on_an_open_circuit(provider, sandbox):
    sandbox.switches.down = True
    new_labels(provider, 5)
    one_round(provider)
    assert (wait_for(new_label(provider, "B")).status, purchases_sent(sandbox)) == (Status.PENDING, 5)


def test_nobody_waits_behind_overdue_calls(make_provider, gated, clock):
    provider = make_provider("acme", gated)
    new_label(provider)
    claim(provider)
    clock.shift(6)
    assert wait_for(new_label(provider, "B")).status == Status.PENDING


def test_a_slow_provider_does_not_delay_another(make_provider, gated, provider):
    wait_for(new_labels(make_provider("slow", gated), 20)[0], 0)
    assert gated.arrived.wait(10)
    assert wait_for(new_label(provider, "B")).status == Status.READY


def test_draining_uses_every_slot_and_no_more(make_provider, gated_carrier):
    gated_carrier.switches.latency_s = 0.05
    gated_carrier.hold("POST", "/labels")
    new_labels(make_provider("acme", gated_carrier, max_concurrency=6), 18)
    with ThreadPoolExecutor(1) as pool:
        drained = pool.submit(dispatcher.drain)
        wait_until(lambda: len(gated_carrier.held) >= 6)
        held = len(gated_carrier.held)
        gated_carrier.release()
        drained.result()
    assert (Label.objects.filter(status=Status.READY).count(), held) == (18, 6)
    assert gated_carrier.ledger.most_at_once <= 6


def test_a_result_is_recorded_after_a_database_failure(make_provider, sandbox, monkeypatch):
    failures, finish = [OperationalError("disk full")] * 2, cycle.Cycle.finish

    def failing_finish(self):
        if self.report.changed_label_ids and failures:
            raise failures.pop()
        return finish(self)

    monkeypatch.setattr(cycle.Cycle, "finish", failing_finish)
    label = new_label(make_provider("mute", sandbox))
    dispatcher.drain()
    assert (failures, fresh(label).status, purchases_sent(sandbox)) == ([], Status.READY, 1)
    assert label.attempts.get().outcome == "done"


def test_a_result_that_cannot_be_saved_does_not_lose_the_others(provider, sandbox):
    def break_on_one(labels, **_):
        if any(label.reference == "A-0" for label in labels):
            raise RuntimeError

    new_labels(provider, 4)
    signals.status_changed.connect(break_on_one)
    try:
        dispatcher.drain()
    finally:
        signals.status_changed.disconnect(break_on_one)
    assert list(Label.objects.exclude(status=Status.READY).values_list("reference", "step")) == [("A-0", "buy_sent")]


def test_an_archived_provider_is_still_probed_while_a_void_waits_for_it(provider, sandbox, clock):
    label = new_label(provider)
    one_round(provider)
    sandbox.switches.down = True
    others = new_labels(provider, 5, "B")
    one_round(provider)
    for each in (label, *others):
        actions.cancel(each, "admin")
    provider.archived = True
    save_provider(provider)
    sandbox.switches.down = False
    clock.shift(60)
    dispatcher.drain()
    voids.send_due()
    assert sandbox.ledger.sales[0].voided
