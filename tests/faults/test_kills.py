"""SIGKILL the process that is buying, at each step, and let a worker carry on.

Each step is reached from outside, by a lock in the database or a gate at the carrier.
"""

import contextlib
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from packages_app.batches.queueing import ORDERS_PER_CHUNK
from tests.faults.audit import AuditResult, audit
from tests.faults.stack import TERMS
from tests.support.product import wait_until

LOCK_PROVIDERS = "SELECT FROM labels_health FOR UPDATE"


@pytest.fixture
def victim(stack, monkeypatch):
    """A web process that works alone: it cannot wake the workers, and beat is frozen."""
    stack.beat.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch:
        patch.delitem(stack.product.env, "REDIS_URL")
        process = stack.start("web")
    yield process
    process.kill()
    stack.beat.send_signal(signal.SIGCONT)


@pytest.fixture
def carriers(stack):
    return [stack.carriers[name] for name in TERMS]


@contextlib.contextmanager
def holding(stack, lock):
    with stack.database.connect() as connection, connection.transaction():
        connection.execute(lock)
        yield


def wait_until_blocked(stack):
    wait_until(lambda: stack.sql("SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))


def register_at_each(stack, victim):
    return [stack.register(victim, name) for name in TERMS]


def register_and_hold(stack, victim, carriers, method, path):
    for carrier in carriers:
        carrier.hold(method, path)
    references = register_at_each(stack, victim)
    wait_until(lambda: all(carrier.held for carrier in carriers))
    return references


def steps(stack, references):
    return [step for (step,) in stack.sql("SELECT step FROM labels_label WHERE reference = ANY(%s)", references)]


def kill_at(step, stack, victim, references, *, sold):
    victim.kill()
    victim.wait()
    assert steps(stack, references) == [step] * len(TERMS)
    sales = [stack.carriers[name].ledger.numbers_for(each) for name, each in zip(TERMS, references, strict=True)]
    assert [len(numbers) for numbers in sales] == [sold] * len(TERMS)


def recover(stack, references):
    """Age what the dead process held, as if ten minutes had passed. Returns the audit results in order."""
    for carrier in stack.carriers.values():
        carrier.release()
    earlier = "- interval '10 minutes'"
    stack.sql(
        f"UPDATE labels_attempt SET started_at = started_at {earlier}, deadline = deadline {earlier},"
        " timer = (SELECT coalesce(jsonb_object_agg(key, value::float - 600), '{}') FROM jsonb_each_text(timer))"
        " WHERE ended_at IS NULL;"
        f"UPDATE labels_label SET lease_until = lease_until {earlier} WHERE lease_until IS NOT NULL;"
        f"UPDATE packages_app_storejob SET due_at = due_at {earlier}"
    )
    stack.beat.send_signal(signal.SIGCONT)
    stack.settle()
    return list(audit(stack, references).values())


def test_killed_when_stored_but_not_claimed(stack, victim):
    with holding(stack, LOCK_PROVIDERS):
        references = register_at_each(stack, victim)
        wait_until_blocked(stack)
        kill_at("new", stack, victim, references, sold=0)

    assert recover(stack, references) == [AuditResult.READY] * 3


def test_killed_when_the_purchase_is_committed_but_not_sent(stack, victim, carriers):
    with contextlib.ExitStack() as blocked:
        for carrier in carriers:  # A listener whose queue is full keeps a caller connecting.
            carrier.stop()
            blocked.callback(carrier.start)
            blocked.enter_context(socket.create_server((carrier.host, carrier.port), backlog=0))
            blocked.enter_context(socket.create_connection((carrier.host, carrier.port)))
        references = register_at_each(stack, victim)
        wait_until(lambda: steps(stack, references) == ["buy_sent"] * 3)
        kill_at("buy_sent", stack, victim, references, sold=0)

    assert recover(stack, references) == [AuditResult.READY, AuditResult.READY, AuditResult.IN_DOUBT_UNSOLD]


def test_killed_when_charged_but_not_answered(stack, victim, carriers):
    references = register_and_hold(stack, victim, carriers, "POST", "/labels")
    kill_at("buy_sent", stack, victim, references, sold=1)

    assert recover(stack, references) == [AuditResult.READY, AuditResult.READY, AuditResult.IN_DOUBT_SOLD]


def test_killed_when_answered_but_not_recorded(stack, victim, carriers):
    references = register_and_hold(stack, victim, carriers, "POST", "/labels")
    with holding(stack, LOCK_PROVIDERS):
        for carrier in carriers:
            carrier.release()
        wait_until_blocked(stack)
        kill_at("buy_sent", stack, victim, references, sold=1)

    assert recover(stack, references) == [AuditResult.READY, AuditResult.READY, AuditResult.IN_DOUBT_SOLD]


def test_killed_when_bought_but_its_file_is_not_fetched(stack, victim, carriers):
    references = register_and_hold(stack, victim, carriers, "GET", "/files/")
    kill_at("bought", stack, victim, references, sold=1)

    assert recover(stack, references) == [AuditResult.READY] * 3


def test_killed_halfway_through_storing_a_batch(stack, victim):
    packages = [stack.package("wide") for _ in range(ORDERS_PER_CHUNK - 3)] + [
        stack.package(name) for name in [*TERMS] * 3
    ]
    references = [package["reference"] for package in packages]
    stack.sql(
        "CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END';"
        "CREATE TRIGGER gate BEFORE INSERT ON packages_app_package FOR EACH ROW"
        f" WHEN (NEW.reference = '{references[-2]}') EXECUTE FUNCTION gate()"
    )
    # With the providers locked too, no purchase is under way, so every label must come out ready.
    with ThreadPoolExecutor() as client, holding(stack, f"SELECT pg_advisory_xact_lock(1); {LOCK_PROVIDERS}"):
        reply = client.submit(stack.post, victim, "/batches", {"packages": packages}, wait=5, key="halfway")
        wait_until(lambda: stack.sql("SELECT FROM pg_stat_activity WHERE wait_event = 'advisory'"))
        victim.kill()
        assert isinstance(reply.exception(), requests.ConnectionError)
        assert steps(stack, references) == ["new"] * ORDERS_PER_CHUNK

    assert recover(stack, references) == [AuditResult.READY] * len(packages)
    repeat = stack.post(stack.webs[0], "/batches", {"packages": packages}, key="halfway")
    assert repeat.json()["counts"]["ready"] == len(packages)
