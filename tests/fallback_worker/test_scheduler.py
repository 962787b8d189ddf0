import redis
from kombu import Connection

from fallback_worker.app import TICK_TASKS, app
from fallback_worker.scheduler import MAX_QUEUED, QUEUE, TickScheduler


def test_ticks_do_not_pile_up_without_a_worker_and_resume_when_one_reads(redis_server):
    scheduler = TickScheduler(app)
    with Connection(redis_server.url) as scheduler.connection, redis.Redis.from_url(redis_server.url) as broker:
        tick, producer = scheduler.schedule[TICK_TASKS[0]], scheduler.connection.Producer()
        for _ in range(MAX_QUEUED * 2):
            scheduler.apply_entry(tick, producer)
        assert broker.llen(QUEUE) == MAX_QUEUED

        broker.delete(QUEUE)
        scheduler.apply_entry(tick, producer)
        assert broker.llen(QUEUE) == 1


def test_ticks_go_on_when_the_clock_is_set_back(clock, monkeypatch):
    scheduler, sent = TickScheduler(app), []
    scheduler.producer = None
    monkeypatch.setattr(scheduler, "apply_entry", lambda entry, producer: sent.append(entry.name))
    assert 0 < scheduler.tick() <= 2
    clock.step(-3600)
    clock.shift(3)
    while not scheduler.tick():
        pass
    assert sorted(sent) == sorted(TICK_TASKS)
