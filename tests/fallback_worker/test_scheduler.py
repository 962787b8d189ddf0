import redis
from kombu import Connection

from fallback_worker.celery import MOST_UNREAD, QUEUE, TICKS, TickScheduler, app


def test_ticks_do_not_pile_up_without_a_worker_and_resume_when_one_reads(redis_server):
    scheduler = TickScheduler(app)
    with Connection(redis_server.url) as scheduler.connection, redis.Redis.from_url(redis_server.url) as broker:
        tick, producer = scheduler.schedule[TICKS[0]], scheduler.connection.Producer()
        for _ in range(MOST_UNREAD * 2):
            scheduler.apply_entry(tick, producer)
        assert broker.llen(QUEUE) == MOST_UNREAD

        broker.delete(QUEUE)
        scheduler.apply_entry(tick, producer)
        assert broker.llen(QUEUE) == 1
