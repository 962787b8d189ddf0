import socket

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


def test_a_dead_process_that_was_replaced_does_not_alarm_and_is_forgotten(transactional_db, clock):
    Heartbeat.objects.create(role="worker", host="gone", pid=1, seen_at=timezone.now())
    clock.shift(60)
    started(Role.WORKER)
    assert len(heartbeats.process_statuses()) == 2
    assert "worker" not in heartbeats.silent_roles()

    clock.shift(900)
    started(Role.WORKER)
    assert [process.name.partition(":")[0] for process in heartbeats.process_statuses()] == [socket.gethostname()]
