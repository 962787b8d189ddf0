import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from labels.models import Attempt, Label, Status, Step
from labels.providers.errors import NotProcessed
from labels.purchase import standby
from labels.purchase.calls import perform
from labels.purchase.cycle import record_and_claim
from labels.purchase.dispatcher import dispatcher
from labels.purchase.provider_changes import save_provider
from labels.purchase.provider_queue import ProviderQueue
from tests.support.labels import fresh, new_label, new_labels
from tests.support.product import wait_until
from tests.support.raw_server import RawServer

SLOTS = 4


@pytest.fixture(autouse=True)
def _a_slow_machine_changes_nothing(monkeypatch):
    monkeypatch.setattr(standby, "MAX_WAIT_S", 60)
    monkeypatch.setattr(standby, "LOOK_AHEAD_S", 10)


class Process:
    """What the dispatcher does, a step at a time."""

    def __init__(self, provider):
        self.queue = ProviderQueue(provider.pk)

    def cycle(self, **options):
        own = self.queue
        report = record_and_claim(own.provider_id, own.results, own.claimed, unsent=own.unsent, **options)
        own.forget(recorded=len(own.results), put_back=len(own.unsent))
        own.admit(report)
        return len(own.in_flight), len(own.on_standby)

    def end_a_call(self, **changes):
        return self.queue.end_call(replace(perform(next(iter(self.queue.in_flight))), **changes))


@pytest.fixture
def acme(make_provider, sandbox):
    provider = make_provider("acme", sandbox, max_concurrency=SLOTS)
    new_labels(provider, 20)
    return provider


@pytest.fixture
def process(acme):
    process = Process(acme)
    assert process.cycle() == (SLOTS, 0)
    process.end_a_call()
    assert process.cycle() == (SLOTS, 2)
    return process


def test_a_free_slot_goes_at_once_to_a_purchase_that_is_already_committed(process):
    assert fresh(process.end_a_call().label).step == Step.BUY_SENT
    assert process.cycle() == (SLOTS, 2)
    assert Label.objects.filter(step=Step.BUY_SENT).count() == SLOTS + 2


def test_a_label_that_someone_waits_for_takes_the_next_slot(process, acme):
    label = new_label(acme, "B", urgent=True)
    process.cycle()
    assert process.end_a_call().label.pk == label.pk


def test_nothing_follows_a_failure_until_the_guards_have_seen_it(process):
    assert process.end_a_call(error=NotProcessed("Down."), purchase=None) is None
    assert process.queue.ready_at == 0


def test_a_slow_provider_gets_no_standby_calls(acme):
    process = Process(acme)
    process.cycle()
    process.end_a_call(duration_s=SLOTS * standby.LOOK_AHEAD_S + 1)
    assert process.cycle() == (SLOTS, 0)


def test_a_pause_puts_standby_calls_back_as_if_never_claimed(process, acme):
    labels = [call.label for call in process.queue.on_standby]
    acme.paused = True
    save_provider(acme)
    assert process.cycle() == process.cycle() == (SLOTS, 0)
    for label in map(fresh, labels):
        assert (label.step, label.attempt_count, label.lease, label.called_at) == (Step.NEW, 0, None, None)
    assert not Attempt.objects.filter(label__in=labels).exists()


def test_two_processes_stay_within_the_bulkhead(process, acme):
    other = Process(acme)
    for _ in range(6):
        process.end_a_call()
        process.cycle(claim=False)
        other.cycle()
        assert len(process.queue.in_flight) + len(other.queue.in_flight) <= SLOTS
    assert len(other.queue.in_flight) == SLOTS


def test_a_provider_that_begins_to_hang_leaves_only_its_slots_in_doubt(make_provider, monkeypatch):
    monkeypatch.setattr(standby, "MAX_WAIT_S", 0.3)
    gate, first = threading.Event(), threading.Lock()

    def answer(request):
        if not first.acquire(blocking=False):
            gate.wait(30)
        request.reply(201, {"tracking_number": f"T{id(request)}"})

    with RawServer(answer) as server, ThreadPoolExecutor(1) as pool:
        new_labels(make_provider("acme", server, max_concurrency=SLOTS), 12)
        drained = pool.submit(dispatcher.drain)
        wait_until(lambda: len(server.requests) == SLOTS + 1)
        wait_until(lambda: Label.objects.filter(step=Step.BUY_SENT).count() == SLOTS)
        gate.set()
        drained.result()
        assert (
            Label.objects.filter(status=Status.READY).count() == len(server.requests) == Attempt.objects.count() == 12
        )
