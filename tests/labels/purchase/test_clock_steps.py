import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from fallback_worker.clock_steps import repair_step_back
from fallback_worker.models import Heartbeat
from fallback_worker.monitoring import heartbeats
from labelkeep.sandbox import Fault, Sandbox
from labels import real_time
from labels.models import Status, Tracking
from labels.purchase import actions, voids
from tests.support.labels import claim, fresh, health_of, new_label, one_round, purchases_sent, run_for

HOUR_S = 3600


@pytest.fixture
def carrier():
    with Sandbox(idempotent=False, delivers="number") as carrier:
        yield carrier


def move_to_machine(monkeypatch, name):
    monkeypatch.setattr(real_time, "clock_id", lambda: name)


@pytest.mark.parametrize("elsewhere", [False, True], ids=["same machine", "another machine, or after a reboot"])
@pytest.mark.parametrize("step_s", [180, HOUR_S, -HOUR_S])
def test_a_no_counts_only_after_settle_s_has_really_passed(
    make_provider, carrier, clock, monkeypatch, step_s, elsewhere
):
    provider = make_provider("acme", carrier, lookup=True)
    carrier.script(Fault.DROP)
    label = new_label(provider)
    one_round(provider)
    clock.step(step_s)
    if elsewhere:
        move_to_machine(monkeypatch, "other")
    repair_step_back()
    run_for(clock, 110, provider, tick_s=10)
    assert purchases_sent(carrier) == 1
    run_for(clock, 40, provider, tick_s=10)
    assert (fresh(label).status, purchases_sent(carrier)) == (Status.READY, 2)


def test_after_a_crash_the_deadline_must_really_pass_too(make_provider, carrier, clock):
    provider = make_provider("acme", carrier, lookup=True, timeout_s=60)
    label = new_label(provider)
    claim(provider)
    clock.step(HOUR_S)
    run_for(clock, 170, provider, tick_s=10)
    assert purchases_sent(carrier) == 0
    run_for(clock, 30, provider, tick_s=10)
    assert (fresh(label).status, purchases_sent(carrier)) == (Status.READY, 1)


def test_a_step_forward_does_not_let_a_person_deny_a_purchase_that_is_under_way(make_provider, carrier, clock):
    provider = make_provider("acme", carrier)
    label = new_label(provider)
    claim(provider)
    clock.step(HOUR_S)
    one_round(provider)
    with pytest.raises(actions.NotPossible, match="still be working"):
        actions.decide_not_bought(label, "ada")


def test_a_step_back_does_not_revive_an_expired_key(make_provider, carrier, clock):
    provider = make_provider("acme", carrier, idempotent=True, key_lifetime_s=600)
    carrier.script(Fault.LOSE_REPLY)
    label = new_label(provider)
    one_round(provider)
    clock.shift(700)
    clock.step(-650)
    one_round(provider)
    assert (fresh(label).awaits_decision, purchases_sent(carrier)) == (True, 1)


@pytest.mark.parametrize("restart", ["none", "reboot", "never checked"])
def test_labels_leases_and_guards_go_on_within_a_minute_of_a_step_back(
    make_provider, sandbox, clock, monkeypatch, restart
):
    provider = make_provider("acme", sandbox, idempotent=True, rate_per_second=1, failures_to_open=1)
    labels = [new_label(provider, f"A-{number}") for number in range(3)]
    claim(provider)  # Its process dies with the lease.
    clock.shift(2)
    sandbox.script(Fault.UNAVAILABLE)
    one_round(provider)
    assert health_of(provider).is_down
    if restart != "never checked":
        repair_step_back()
    clock.step(-HOUR_S)
    if restart == "reboot":
        move_to_machine(monkeypatch, "rebooted")
    for _ in range(4):
        repair_step_back()
        run_for(clock, 10, provider, tick_s=2)
    assert [fresh(label).status for label in labels] == [Status.READY] * 3
    assert len(sandbox.ledger.sales) == 3


def test_jobs_keep_the_wait_they_had_left_and_a_dead_worker_still_goes_silent(provider, clock):
    kept, voided = new_label(provider, "A-1"), new_label(provider, "A-2")
    run_for(clock, 1, provider)
    actions.cancel(voided, "ada")
    Heartbeat.objects.create(role="worker", host="dead", pid=1, seen_at=datetime.now(UTC))
    repair_step_back()
    clock.step(-HOUR_S)
    repair_step_back()
    repair_step_back()
    clock.shift(60)
    assert voids.send_due() == 1
    left = Tracking.objects.get(label=kept).due_at - datetime.now(UTC)
    assert timedelta(hours=3, minutes=58) < left < timedelta(hours=4)
    assert "worker" in heartbeats.silent_roles()


def test_each_machine_counts_from_when_it_joined_a_timer(clock, monkeypatch):
    move_to_machine(monkeypatch, "first")
    timer = real_time.start()
    clock.shift(100)
    move_to_machine(monkeypatch, "second")
    assert real_time.elapsed_s(timer) == 0
    real_time.join(timer)
    clock.shift(20)
    real_time.join(timer)
    assert round(real_time.elapsed_s(timer)) == 20
    move_to_machine(monkeypatch, "first")
    assert round(real_time.elapsed_s(timer)) == 120


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere each process counts for itself.")
def test_a_timer_outlives_the_process_that_started_it():
    code = f"from labels import real_time; print(real_time.elapsed_s({real_time.start()!r}))"
    assert 0 < float(subprocess.check_output([sys.executable, "-c", code])) < 60
