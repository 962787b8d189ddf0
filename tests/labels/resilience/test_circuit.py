import itertools
import json

from labelkeep.sandbox import Fault
from labels.jobs.backoff import backoff
from labels.models import Label, Status
from labels.purchase.calls import LabelCall, perform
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
)
from tests.support.raw_server import RawServer


def open_circuit(provider, sandbox):
    sandbox.switches.down = True
    labels = new_labels(provider, 5)
    one_round(provider)
    assert health_of(provider).circuit == "open"
    return labels


def test_five_failures_in_a_row_open_the_circuit_and_blocked_labels_make_no_attempt(provider, sandbox):
    open_circuit(provider, sandbox)
    blocked = new_label(provider, "B")
    assert (claim(provider), fresh(blocked).attempt_count) == ([], 0)


def test_failures_in_half_of_a_full_window_open_the_circuit(make_provider, sandbox):
    provider = make_provider("acme", sandbox, max_concurrency=1)
    sandbox.script(*[Fault.NONE, Fault.ERROR] * 10)
    new_labels(provider, 21)
    for _ in range(19):
        one_round(provider)
    assert health_of(provider).circuit == "closed"
    one_round(provider)
    assert health_of(provider).circuit == "open"


def test_probes_are_free_reads_that_slow_down_to_thirty_seconds(provider, sandbox, clock):
    open_circuit(provider, sandbox)
    waits = []
    for _ in range(5):
        waits.append(health_of(provider).probe_wait_s)
        clock.shift(waits[-1])
        assert len(one_round(provider)) == 1
    assert (waits, purchases_sent(sandbox)) == ([5, 10, 20, 30, 30], 5)


def test_there_is_one_probe_at_a_time_and_a_dead_prober_is_replaced(provider, sandbox, clock):
    open_circuit(provider, sandbox)
    sandbox.switches.down = False
    clock.shift(5)
    [dead] = claim(provider)
    assert claim(provider) == []
    clock.shift(11)
    [live] = claim(provider)
    record(provider, [perform(dead)])
    assert health_of(provider).is_down
    record(provider, [perform(live)])
    assert not health_of(provider).is_down


def test_recovery_starts_with_one_purchase_and_doubles_the_concurrency(make_provider, sandbox, clock):
    provider = make_provider("acme", sandbox, max_concurrency=16)
    open_circuit(provider, sandbox)
    new_labels(provider, 42, "B")
    sandbox.switches.down = False
    clock.shift(5)
    rounds = [one_round(provider) for _ in range(7)]
    assert [sum(isinstance(each, LabelCall) for each in calls) for calls in rounds] == [0, 1, 2, 4, 8, 16, 16]


def test_trial_purchases_that_end_in_doubt_are_spaced_further_apart(make_provider, clock):
    with RawServer(lambda request: request.reply(500 if request.command == "POST" else 404)) as raw:
        provider = make_provider("acme", raw, max_concurrency=5)
        new_labels(provider, 50)
        run_for(clock, 3600, provider, tick_s=20)
    assert health_of(provider).probe_wait_s == 900
    assert Label.objects.filter(status=Status.NEEDS_ATTENTION).count() <= 5 + 10


def test_labels_that_always_fail_neither_keep_the_circuit_open_nor_retry_for_ever(make_provider, clock):
    numbers = itertools.count()

    def answer(request):
        is_poison = request.body and json.loads(request.body)["reference"].startswith("POISON")
        request.reply(503 if is_poison else 200, {"tracking_number": f"T{next(numbers)}"})

    with RawServer(answer) as raw:
        provider = make_provider("acme", raw)
        poison = new_labels(provider, 6, "POISON")
        for number in range(30):
            healthy = new_label(provider, f"OK-{number}")
            run_for(clock, 300, provider, tick_s=100)
            assert fresh(healthy).status == Status.READY
    assert {(fresh(label).status, label.reason_code) for label in poison} == {(Status.NEEDS_ATTENTION, "keeps_failing")}
    assert health_of(provider).circuit == "closed"


def test_backoff_is_full_jitter_from_two_seconds_to_five_minutes(clock):
    for failures, limit in [(1, 2), (2, 4), (5, 32), (9, 300), (5000, 300)]:
        waits = [backoff(failures).total_seconds() for _ in range(200)]
        assert 0 <= min(waits) < limit * 0.1 < limit * 0.9 < max(waits) <= limit
