import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from labels.models import Attempt, Health, Label, Status, Step
from labels.providers.errors import NotProcessed, Throttled
from labels.purchase import actions, standby
from labels.purchase.calls import perform
from labels.purchase.cycle import record_and_claim
from labels.purchase.dispatcher import dispatcher
from labels.purchase.provider_changes import save_provider
from labels.purchase.provider_queue import ProviderQueue
from labels.resilience import permits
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
def last_check(acme):
    with closing(standby.LastCheck()) as check:
        yield check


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


def test_a_slot_is_free_while_its_file_is_checked_and_the_label_stays_claimed(process):
    own, successors = process.queue, []
    call = next(iter(own.in_flight))
    result = perform(call, lambda: successors.append(own.free_slot(call)))
    assert successors[0] in own.in_flight
    assert (len(own.in_flight), call in own.claimed) == (SLOTS, True)
    assert own.end_call(result) is None
    process.cycle()
    assert fresh(call.label).status == Status.READY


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


def _assert_never_claimed(label):
    label = fresh(label)
    assert (label.step, label.attempt_count, label.lease, label.called_at) == (Step.NEW, 0, None, None)
    assert not label.attempts.exists()


def _change(**settings):
    def change(provider):
        vars(provider).update(settings)
        save_provider(provider)

    return change


STOPS = {
    "pause": _change(paused=True),
    "cap": _change(max_price=1),
    "fewer slots": _change(max_concurrency=1),
    "rate limit": _change(rate_per_second=1),
    "throttle": lambda provider: permits.throttle(provider.pk, 5),
    "move to a mirror": lambda provider: Health.objects.update(url_index=1),
    "restore": lambda provider: Health.objects.update(awaits_restore=True),
    "lost lease": lambda provider: Label.objects.update(lease=uuid.uuid4()),
}


@pytest.mark.parametrize("stop", STOPS)
def test_a_standby_call_does_not_leave_after_another_process_stopped_it(process, acme, last_check, stop):
    call = process.queue.on_standby[0]
    assert last_check.may_leave(call)
    STOPS[stop](acme)
    assert not last_check.may_leave(call)


def test_a_standby_call_that_waited_too_long_does_not_leave(process, last_check, monkeypatch):
    monkeypatch.setattr(standby, "MAX_WAIT_S", 0)
    assert not last_check.may_leave(process.queue.on_standby[0])


def test_a_cancel_ends_a_standby_purchase_even_while_the_provider_is_paused(process, acme, last_check):
    cancelled, other = process.queue.on_standby
    actions.cancel(Label.objects.get(pk=cancelled.label.pk), "ada")
    assert (last_check.may_leave(cancelled), last_check.may_leave(other)) == (False, True)
    STOPS["pause"](acme)
    process.queue.withdraw(process.end_a_call())
    process.cycle()
    assert fresh(cancelled.label).status == Status.CANCELLED
    _assert_never_claimed(other.label)


def test_nothing_is_sent_after_a_pause(make_provider):
    answers = threading.Semaphore(1)

    def answer(request):
        answers.acquire(timeout=30)
        request.reply(201, {"tracking_number": f"T{id(request)}"})

    with RawServer(answer) as server, ThreadPoolExecutor(1) as pool:
        new_labels(acme := make_provider("acme", server, max_concurrency=SLOTS), 12)
        drained = pool.submit(dispatcher.drain)
        wait_until(lambda: len(server.requests) == SLOTS + 1)
        assert Label.objects.filter(step=Step.BUY_SENT).count() == SLOTS + 2
        STOPS["pause"](acme)
        answers.release(12)
        drained.result()
        assert Label.objects.filter(status=Status.READY).count() == len(server.requests) == SLOTS + 1
    for label in Label.objects.exclude(status=Status.READY):
        _assert_never_claimed(label)


def test_a_failure_during_a_commit_holds_back_its_new_calls(process, acme):
    process.end_a_call(), process.end_a_call(), process.end_a_call()
    own, recorded = process.queue, len(process.queue.results)
    report = record_and_claim(acme.pk, own.results, own.claimed)
    process.end_a_call(error=Throttled("Too many."), purchase=None)
    own.forget(recorded=recorded, put_back=0)
    assert report.calls
    assert own.admit(report) == []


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
