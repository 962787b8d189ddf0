"""Redis, beat and PostgreSQL each fail under a running site, and none of its processes is restarted."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.faults.audit import AuditResult, audit
from tests.support.product import wait_until


def audit_results(stack, references):
    stack.settle()
    return set(audit(stack, references).values())


@contextlib.contextmanager
def left_for_the_workers(stack, count):
    """Labels that become due when the block ends, with nothing but beat's tick to say so."""
    stack.sql("UPDATE labels_provider SET paused = true WHERE name = 'wide'")
    packages = [stack.package("wide") for _ in range(count)]
    assert stack.post(stack.webs[0], "/batches", {"packages": packages}).status_code == 201
    stack.sql("UPDATE labels_label SET next_attempt_at = now() + interval '1 day' WHERE status = 'pending'")
    yield [package["reference"] for package in packages]
    stack.sql("UPDATE labels_provider SET paused = false")
    stack.sql("UPDATE labels_label SET next_attempt_at = now() WHERE status = 'pending'")


@pytest.mark.parametrize(("fail", "recover"), [("stop", "start"), ("freeze", "thaw")], ids=["down and wiped", "frozen"])
def test_registering_does_not_need_redis_and_the_workers_pick_up_by_themselves(stack, fail, recover):
    getattr(stack.redis, fail)()
    try:
        with left_for_the_workers(stack, 5) as references:
            # Redis stays away until these have answered, so a request that waited for it would never end.
            replies = [stack.post(web, "/packages", stack.package("keyed"), wait=5) for web in stack.webs]
    finally:
        getattr(stack.redis, recover)()

    assert [reply.json()["status"] for reply in replies] == ["ready", "ready"]
    assert audit_results(stack, references) == {AuditResult.READY}


def test_the_workers_finish_what_a_stopped_web_process_took_while_redis_and_the_carrier_were_down(stack):
    carrier, web = stack.carriers["askable"], stack.start("web")
    stack.redis.stop()
    try:
        carrier.switches.down = True
        package = stack.post(web, "/packages", stack.package("askable"), wait=5).json()
        assert package["status"] == "pending"
        assert web.stop() == 0
    finally:
        carrier.switches.down = False
        stack.redis.start()

    assert audit_results(stack, [package["reference"]]) == {AuditResult.READY}


def test_two_beats_cause_no_extra_call(stack):
    carrier = stack.carriers["wide"]
    with left_for_the_workers(stack, 40) as references:
        second_beat = stack.start("beat")
        calls_before = len(carrier.ledger.calls)

    assert audit_results(stack, references) == {AuditResult.READY}
    assert len(carrier.ledger.calls) - calls_before == 40
    assert second_beat.stop() == 0


def test_the_first_request_after_a_database_restart_works_though_the_pool_was_full(stack):
    web = stack.webs[0]
    with ThreadPoolExecutor(8) as clients, stack.database.connect() as connection, connection.transaction():
        connection.execute("LOCK packages_app_apitoken")
        sent = [clients.submit(stack.register, web, "keyed") for _ in range(8)]
        wait_until(lambda: len(stack.sql("SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'")) == 8)
    references = [each.result() for each in sent]
    stack.settle()

    stack.database.stop()
    stack.database.start()

    assert audit_results(stack, [*references, stack.register(web, "keyed")]) == {AuditResult.READY}


def test_a_database_that_is_down_is_a_clear_error_and_answers_that_came_meanwhile_are_kept(stack):
    web, mute, package = stack.webs[0], stack.carriers["mute"], stack.package("keyed")
    mute.hold("POST", "/labels")
    under_way = stack.register(web, "mute")
    wait_until(lambda: mute.held)

    stack.database.stop()
    try:
        mute.release()
        with ThreadPoolExecutor() as clients:
            page = clients.submit(stack.product.http.get, f"{web.url}/sign-in/", timeout=60)
            reply = stack.post(web, "/packages", package, key="again")
    finally:
        stack.database.start()

    assert (page.result().status_code, reply.status_code) == (503, 503)
    assert "The database is not available" in page.result().text
    assert reply.json().keys() == {"code", "message", "fields"}
    assert reply.json()["code"] == "storage_unavailable"
    assert stack.post(web, "/packages", package, key="again").status_code == 201
    stack.settle()
    # A worker may have found the lease run out and asked for a person, until the late answer is recorded.
    wait_until(lambda: audit_results(stack, [under_way, package["reference"]]) == {AuditResult.READY})
