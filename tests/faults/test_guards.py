"""A provider's guards are one set, however many processes call it."""

import itertools
import time

from tests.faults.audit import AuditResult, audit
from tests.support.product import wait_until

WATCH_S = 0.5  # Five times what a process that waits for a slot takes to look again.


def register_at_both(stack, provider, count):
    return [stack.register(web, provider) for web in itertools.islice(itertools.cycle(stack.webs), count)]


def assert_all_become_ready(stack, references):
    stack.settle()
    assert set(audit(stack, references).values()) == {AuditResult.READY}


def test_the_bulkhead_counts_the_calls_of_all_processes(stack):
    carrier = stack.carriers["narrow"]
    carrier.switches.latency_s = 0.05
    carrier.hold("POST", "/labels")

    references = register_at_both(stack, "narrow", 12)
    wait_until(lambda: len(carrier.held) >= 3)
    time.sleep(WATCH_S)

    assert len(carrier.held) == 3
    carrier.release()
    assert_all_become_ready(stack, references)
    assert carrier.ledger.most_at_once <= 3


def test_the_rate_limit_is_one_bucket_for_all_processes(stack):
    carrier, began = stack.carriers["metered"], time.monotonic()
    references = []
    for web in stack.webs:
        packages = [stack.package("metered") for _ in range(25)]
        assert stack.post(web, "/batches", {"packages": packages}).status_code == 201
        references += [package["reference"] for package in packages]

    assert_all_become_ready(stack, references)
    assert len(carrier.ledger.calls) == 50
    for count, call in enumerate(carrier.ledger.calls, 1):
        assert count <= 20 + 20 * (call.at - began)


def test_one_process_probes_while_the_others_hold_back(stack):
    carrier = stack.carriers["unhealthy"]
    carrier.switches.down = True
    carrier.hold("GET", "/labels/")
    references = register_at_both(stack, "unhealthy", 2)
    wait_until(lambda: stack.sql("SELECT FROM labels_health WHERE circuit = 'open'"))
    wait_until(lambda: not stack.sql("SELECT FROM labels_label WHERE lease IS NOT NULL"))
    calls_before, carrier.switches.down = len(carrier.ledger.calls), False

    stack.sql("UPDATE labels_health SET probe_at = now() WHERE circuit = 'open'")
    references += register_at_both(stack, "unhealthy", 6)
    wait_until(lambda: carrier.held)
    time.sleep(WATCH_S)

    assert [call.method for call in carrier.ledger.calls[calls_before:]] == ["GET"]
    carrier.release()
    assert_all_become_ready(stack, references)


def test_a_call_holds_no_database_connection(stack):
    carrier = stack.carriers["wide"]
    carrier.hold("POST", "/labels")
    packages = [stack.package("wide") for _ in range(60)]
    stack.post(stack.webs[0], "/batches", {"packages": packages})
    wait_until(lambda: len(carrier.held) == 60)

    others = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
    wait_until(lambda: not stack.sql(f"SELECT {others} AND xact_start IS NOT NULL"))
    assert len(stack.sql(f"SELECT {others}")) < 30

    carrier.release()
    assert_all_become_ready(stack, [package["reference"] for package in packages])
