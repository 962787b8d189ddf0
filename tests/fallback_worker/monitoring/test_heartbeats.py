import socket
from datetime import timedelta

from django.utils import timezone

from fallback_worker.models import Heartbeat, Role
from fallback_worker.monitoring import heartbeats
from fallback_worker.monitoring.heartbeats import HeartbeatWriter


def started(role):
    writer = HeartbeatWriter(role)
    writer.start()
    writer.write_if_due()
    return writer


def test_a_heartbeat_goes_silent_and_a_clean_stop_removes_it(transactional_db, clock):
    writer = started(Role.WORKER)
    assert [(process.role, process.is_silent) for process in heartbeats.process_statuses()] == [("worker", False)]
    assert heartbeats.is_alive_here("worker")
    assert not heartbeats.is_alive_here("beat")

    clock.shift(46)
    assert heartbeats.process_statuses()[0].is_silent
    assert not heartbeats.is_alive_here("worker")

    writer.stop()
    writer.write_if_due()
    assert heartbeats.process_statuses() == []


def test_another_hosts_worker_fills_the_role_but_does_not_count_for_this_host(alive):
    assert heartbeats.silent_roles() == {}
    assert not heartbeats.is_alive_here("worker")


def died(host, started_s_ago, seen_s_ago):
    started_at, seen_at = (timezone.now() - timedelta(seconds=ago) for ago in (started_s_ago, seen_s_ago))
    Heartbeat.objects.create(role="worker", host=host, pid=1, started_at=started_at, seen_at=seen_at)


def hosts():
    return {process.name.partition(":")[0] for process in heartbeats.process_statuses()}


def test_a_new_process_replaces_one_that_crashed_again_and_again(transactional_db):
    died("first", 900, 300)
    died("second", 200, 100)

    started(Role.WORKER)

    assert hosts() == {socket.gethostname()}


def test_a_new_process_replaces_only_one_of_two_and_the_other_is_forgotten_after_a_day(transactional_db, clock):
    died("one", 900, 300)
    died("two", 900, 100)
    for _ in range(2):
        started(Role.WORKER)
        assert hosts() == {socket.gethostname(), "one"}

    clock.shift(86_400)
    started(Role.WORKER)
    assert hosts() == {socket.gethostname()}
