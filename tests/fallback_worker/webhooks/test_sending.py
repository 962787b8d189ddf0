import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from standardwebhooks import Webhook, WebhookVerificationError

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.monitoring import problems
from fallback_worker.webhooks import events, sender, sending
from fallback_worker.webhooks import queue as delivery_queue
from labels import clock as database_clock
from packages_app.packages.registration import register
from tests.packages_app.samples import details, shipment_input
from tests.support.labels import claim, fresh, new_label
from tests.support.product import table_for, wait_until
from tests.support.raw_server import RawServer

DAY_S = 86_400


def queue(endpoint, count):
    now = database_clock.now()
    WebhookDelivery.objects.bulk_create(
        WebhookDelivery(
            endpoint=endpoint, package_id=n, priority=n + 2, payload=events.payload("package.ready", {"id": n}, now)
        )
        for n in range(count)
    )


def states():
    return list(WebhookDelivery.objects.order_by("pk").values_list("state", flat=True))


def test_the_official_library_verifies_a_delivery(endpoint, hook, provider):
    register(shipment_input('Nº "1" <ü>'))

    assert (sending.send_due(), sending.send_due()) == (1, 0)

    [request] = hook.requests
    assert Webhook(endpoint.secret).verify(request.body, dict(request.headers))["data"]["reference"] == 'Nº "1" <ü>'
    with pytest.raises(WebhookVerificationError):
        Webhook(endpoint.secret).verify(request.body + b" ", dict(request.headers))


def test_the_running_product_sends_them_by_itself(product, sandbox, hook):
    product.configure(table_for(sandbox))
    made = product.run_django(f"e = Endpoint(name='erp', url='{hook.url}'); e.new_secret(); e.save(); print(e.secret)")
    product.serve()

    product.api("POST", "/batches", json={"packages": [details("A"), details("B")]})

    wait_until(lambda: len(hook.requests) == 3)
    verify = Webhook(made.stdout.split()[-1]).verify
    kinds = [verify(request.body, dict(request.headers))["type"] for request in hook.requests]
    assert kinds == ["package.ready", "package.ready", "batch.finished"]


def test_a_dead_receiver_gets_one_call_at_a_time_and_its_backlog_when_it_is_back(clock, alive, endpoint, hook):
    queue(endpoint, 30)
    hook.status = 503
    for calls in range(1, 6):
        sending.send_due()
        assert len(hook.requests) == calls
        assert bool(problems.current()) == (calls > 2)
        clock.shift(1000)

    hook.status = 204
    sending.send_due()

    assert states() == ["delivered"] * 30
    assert len({request.headers["webhook-id"] for request in hook.requests}) == 30
    assert problems.current() == []


def test_an_event_that_the_receiver_rejects_does_not_hold_up_the_others(clock, make_endpoint):
    with RawServer(lambda request: request.reply(500 if b'"id": 0' in request.body else 200)) as server:
        queue(make_endpoint("erp", server.url), 3)
        for _ in range(3):
            sending.send_due()
            clock.shift(3)

    assert states() == ["waiting", "delivered", "delivered"]


def test_retry_after_is_kept_to(clock, make_endpoint):
    with RawServer(lambda request: request.reply(429, Retry_After=200)) as server:
        queue(make_endpoint("erp", server.url), 2)
        for calls in (1, 1, 2):
            sending.send_due()
            assert len(server.requests) == calls
            clock.shift(150)


def test_a_receiver_that_hangs_delays_neither_a_label_nor_another_receiver(make_endpoint, hook, provider):
    release = threading.Event()
    with RawServer(lambda request: release.wait(30) and request.reply(200)) as stuck, ThreadPoolExecutor(1) as pool:
        queue(make_endpoint("stuck", stuck.url), 1)
        make_endpoint("erp", hook.url)
        sweep = pool.submit(sending.send_due)
        wait_until(lambda: stuck.requests)

        assert register(shipment_input()).status == "ready"
        wait_until(lambda: hook.requests, 10)

        assert len(stuck.requests) == 1
        release.set()
        assert sweep.result() == 3


def test_a_backlog_gives_way_to_labels_that_are_being_bought(clock, endpoint, provider):
    queue(endpoint, 70)
    new_label(provider)
    claim(provider)
    assert sending.send_due() == sender.BACKLOG_PER_TICK

    clock.shift(60)

    assert sending.send_due() == 70 - sender.BACKLOG_PER_TICK


def test_http_410_switches_the_endpoint_off(clock, endpoint, hook):
    queue(endpoint, 2)
    hook.status = 410

    sending.send_due()
    clock.shift(DAY_S)
    sending.send_due()

    assert (len(hook.requests), fresh(endpoint).enabled) == (1, False)


def test_nothing_is_signed_with_a_lost_secret(endpoint, hook):
    queue(endpoint, 1)
    Endpoint.objects.update(secret="")

    sending.send_due()

    assert (hook.requests, states()) == ([], ["waiting"])


def test_deliveries_are_given_up_after_days_and_pruned_later(clock, endpoint):
    queue(endpoint, 1)
    sending.send_due()
    queue(endpoint, 1)

    for days, left in ((4, ["delivered", "waiting"]), (2, ["delivered", "failed"]), (2, ["failed"]), (23, [])):
        clock.shift(days * DAY_S)
        sending.clean_up()
        assert states() == left


def test_one_package_goes_ahead_of_a_batch_even_while_labels_are_bought(endpoint, hook, provider):
    queue(endpoint, 500)
    WebhookDelivery.objects.update(package_id=None)
    register(shipment_input("SINGLE"))
    new_label(provider)
    claim(provider)

    assert sending.send_due() == 1 + sender.BACKLOG_PER_TICK
    assert b"SINGLE" in hook.requests[0].body


def test_an_endpoint_takes_several_calls_at_once(make_endpoint):
    together = threading.Barrier(sender.CALLS_AT_ONCE)

    def answer(request):
        if len(server.requests) > 1:
            together.wait(10)
        request.reply(200)

    with RawServer(answer) as server:
        queue(make_endpoint("erp", server.url), 1 + sender.CALLS_AT_ONCE)
        sending.send_due()

    assert set(states()) == {"delivered"}


def test_a_packages_events_keep_their_order_through_retries(clock, endpoint, hook):
    queue(endpoint, 12)
    WebhookDelivery.objects.update(package_id=1, priority=5)
    WebhookDelivery.objects.filter(payload__data__id=11).update(priority=WebhookDelivery.URGENT)
    for hook.status in (500, 200):
        sending.send_due()
        clock.shift(3)

    assert [json.loads(request.body)["data"]["id"] for request in hook.requests] == [0, *range(12)]


def test_a_backlog_shares_commits_and_connections(make_endpoint, monkeypatch):
    def answer(request):
        request.protocol_version, request.close_connection = "HTTP/1.1", False
        request.reply(204)

    monkeypatch.setattr(sender, "CYCLE_S", 10)  # Then the groups do not depend on this machine's speed.
    with RawServer(answer) as server, CaptureQueriesContext(connection) as queries:
        queue(endpoint := make_endpoint("erp", server.url), 200)
        assert sender.Sender(endpoint.pk).run() == 200

    assert len(queries) < 100
    assert len({request.client_address for request in server.requests}) <= 2 * sender.CALLS_AT_ONCE


def test_two_workers_send_each_event_once(endpoint, hook, monkeypatch):
    monkeypatch.setattr(sender, "CALLS_AT_ONCE", 2)  # The test server queues only five connections.
    queue(endpoint, 100)

    def work(_):
        sending.send_due()
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, range(2)))

    assert sorted(json.loads(request.body)["data"]["id"] for request in hook.requests) == list(range(100))


def test_an_event_that_crashes_is_a_problem_and_holds_up_no_other(clock, alive, endpoint, monkeypatch):
    queue(endpoint, 3)
    post = sender.calls.post
    monkeypatch.setattr(sender.calls, "post", lambda to, each: post(to, each) if each.package_id else 1 / 0)
    for _ in range(2):
        sending.send_due()
        clock.shift(10)

    assert states() == ["waiting", "delivered", "delivered"]
    assert [problem.kind for problem in problems.current()] == ["crash"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a small table whole.")
def test_the_next_events_are_found_without_sorting_the_backlog(endpoint):
    plan = delivery_queue.due(endpoint, database_clock.now()).explain()

    assert ("webhook_priority" in plan, "webhook_package" in plan, "TEMP B-TREE" in plan) == (True, True, False), plan
