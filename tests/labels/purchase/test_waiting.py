import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from labelkeep.cli import web_server
from labels.models import Label, Status
from labels.purchase import waiting, waiting_room
from labels.purchase.calls import perform
from labels.purchase.dispatcher import dispatcher
from tests.support.labels import claim, fresh, new_label, new_labels, record
from tests.support.product import wait_until
from tests.support.raw_server import RawServer

LONG_S = 40


class Crowd:
    """Requests that wait on threads of their own, and the queries that they make."""

    def __init__(self, pool):
        self.pool, self.queries = pool, []

    def join(self, labels):
        """Returns once they all sleep."""
        asleep = self._asleep() + len(labels)
        waits = [self.pool.submit(self.wait_for, label) for label in labels]
        give_up_at = time.monotonic() + 20
        while self._asleep() < asleep:
            assert time.monotonic() < give_up_at
            time.sleep(0.01)
        return waits

    def wait_for(self, label):
        def count(execute, sql, *rest):
            self.queries.append(sql)
            return execute(sql, *rest)

        try:
            with connection.execute_wrapper(count):
                waiting.start_and_wait(Label.objects.filter(pk=label.pk), LONG_S)
            return fresh(label).status
        finally:
            connection.close()

    def _asleep(self):
        return sum(waiter.label_id is not None for waiter in list(waiting._room._waiters))


@pytest.fixture
def crowd(make_provider, monkeypatch):
    monkeypatch.setattr(waiting, "WAIT_S", LONG_S)
    with ThreadPoolExecutor(12) as pool:
        yield Crowd(pool)


@pytest.fixture
def slow(make_provider, crowd):
    """A provider that answers when the test opens its gate."""
    gate = threading.Event()

    def answer(request):
        gate.wait(LONG_S)
        request.reply(201, {"tracking_number": f"T{uuid.uuid4().hex[:12]}"})

    with RawServer(answer) as server:
        provider = make_provider("slow", server, max_concurrency=4)
        provider.gate = gate
        yield provider
        gate.set()


def test_waiting_for_a_call_of_this_process_costs_no_queries(slow, crowd):
    def three_polls_pass_without_a_query():
        crowd.queries.clear()
        time.sleep(3 * waiting_room.POLL_S)
        return not crowd.queries

    waits = crowd.join(new_labels(slow, 4))
    wait_until(lambda: dispatcher.calls_in_flight == 4)
    wait_until(three_polls_pass_without_a_query, 10)
    slow.gate.set()
    assert {wait.result(20) for wait in waits} == {Status.READY}


def test_waiters_share_one_poll_for_labels_that_another_process_finishes(make_provider, sandbox, crowd):
    provider = make_provider("acme", sandbox, max_concurrency=10)
    labels, calls = new_labels(provider, 10), claim(provider)
    waits = crowd.join(labels)
    began = time.monotonic()
    crowd.queries.clear()
    time.sleep(3 * waiting_room.POLL_S)
    polls = sum("labels_label" in sql for sql in crowd.queries)
    assert polls <= (time.monotonic() - began) / waiting_room.POLL_S + 1
    record(provider, [perform(call) for call in calls])
    assert {wait.result(20) for wait in waits} == {Status.READY}


def test_past_the_bound_a_request_does_not_wait_but_another_providers_does(slow, provider, crowd, monkeypatch):
    monkeypatch.setattr(waiting_room, "MAX_WAITERS_PER_PROVIDER", 2)
    crowd.join(new_labels(slow, 2))
    assert crowd.pool.submit(crowd.wait_for, new_label(slow, "B")).result(20) == Status.PENDING
    assert crowd.pool.submit(crowd.wait_for, new_label(provider, "C")).result(20) == Status.READY


def test_a_full_room_admits_nobody_and_leaves_threads_for_pages(slow, crowd, monkeypatch):
    assert waiting_room.MAX_WAITERS + 16 <= web_server.THREADS
    monkeypatch.setattr(waiting_room, "MAX_WAITERS", 2)
    crowd.join(new_labels(slow, 2))
    assert crowd.pool.submit(crowd.wait_for, new_label(slow, "B")).result(20) == Status.PENDING


def test_a_stopping_process_is_not_ready_and_nobody_waits_for_it(slow, crowd, client):
    waits = crowd.join(new_labels(slow, 6))
    assert client.get("/readyz").status_code == 200
    crowd.pool.submit(dispatcher.stop)
    assert {wait.result(20) for wait in waits} == {Status.PENDING}
    assert crowd.pool.submit(crowd.wait_for, new_label(slow, "B")).result(20) == Status.PENDING
    assert client.get("/readyz").status_code == 503
