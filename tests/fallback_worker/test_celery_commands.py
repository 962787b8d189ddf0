"""`celery -A fallback_worker worker` and `beat`, as real processes on Redis."""

import sqlite3
import sys
from contextlib import closing

import pytest

from tests.packages_app.samples import details
from tests.support.product import table_for, wait_until

BACKLOG = 200  # A minute of calls.
CELERY = [sys.executable, "-m", "celery", "-A", "fallback_worker"]
CELERY_THAT_REPORTS = """
import gc, sys
from celery import __main__, signals

@signals.worker_ready.connect
def report(**signal):
    print("warm:", "labelkeep.urls" in sys.modules and gc.get_freeze_count() > 0, file=sys.__stdout__, flush=True)

__main__.main()
"""


def query(product, sql):
    with closing(sqlite3.connect(product.data / "labelkeep.sqlite3", timeout=30)) as database:
        return [value for (value,) in database.execute(sql)]


def heartbeats(product):
    return query(product, "SELECT role FROM fallback_worker_heartbeat ORDER BY role")


def test_they_retry_labels_write_heartbeats_and_stop_without_draining_the_backlog(product, sandbox, redis_server):
    product.env["REDIS_URL"] = redis_server.url
    product.configure(table_for(sandbox, idempotent=True, max_concurrency=1))
    sandbox.switches.latency_s = 0.3
    web = product.serve("--no-worker")
    backlog = [details(f"B-{number}") for number in range(BACKLOG)]
    product.api("POST", "/batches", params={"wait": 0}, json={"packages": backlog})
    web.stop()
    redis_server.stop()  # Drops the wake-ups that were sent so far.
    redis_server.start()
    calls = len(sandbox.ledger.calls)

    worker = product.spawn("worker", "--loglevel=INFO", "--logfile=worker.log", command=CELERY)
    wait_until(lambda: len(sandbox.ledger.calls) > calls, 60)  # With no beat yet, the worker woke itself.
    beat = product.spawn("beat", command=CELERY)
    wait_until(lambda: heartbeats(product) == ["beat", "worker"], 60)
    calls = len(sandbox.ledger.calls)
    wait_until(lambda: len(sandbox.ledger.calls) > calls)

    assert (worker.stop(), beat.stop()) == (0, 0)
    assert heartbeats(product) == []
    recorded = query(product, "SELECT tracking_number FROM labels_label WHERE tracking_number != ''")
    assert sorted(recorded) == sorted(sale.tracking_number for sale in sandbox.ledger.sales)
    assert 0 < len(recorded) < BACKLOG
    log = (product.folder / "worker.log").read_text()
    assert "INFO celery.apps.worker: " in log  # The site's own format, from the formatter that leaves data out.
    assert "Traceback" not in log + worker.output + beat.output
    assert not list(product.folder.glob("celerybeat-schedule*"))


def test_the_worker_starts_with_its_views_loaded_and_its_memory_settled(product, redis_server):
    product.env["REDIS_URL"] = redis_server.url
    product.copy_new_database(product.data)

    worker = product.spawn("worker", command=[sys.executable, "-c", CELERY_THAT_REPORTS, "-A", "fallback_worker"])

    assert worker.wait_for(r"warm: (\w+)")[1] == "True"


def test_beat_migrates_an_empty_database_and_schedules_the_registered_tasks(product, redis_server):
    product.env["REDIS_URL"] = redis_server.url
    beat = product.spawn("beat", "--loglevel=INFO", command=CELERY)

    beat.wait_for("Sending due task fallback_worker.tasks.advance_labels")
    assert heartbeats(product) == ["beat"]


@pytest.mark.parametrize(
    ("arguments", "redis_url", "words"),
    [
        (["worker"], "", "needs REDIS_URL"),
        (["beat"], "", "needs REDIS_URL"),
        (["worker"], "localhost", "REDIS_URL must"),
        (["worker", "--pool=solo"], "{url}", "leave out --pool"),
        (["worker", "--beat"], "{url}", "Leave out --beat"),
    ],
)
def test_a_refused_start_is_one_line(product, redis_server, arguments, redis_url, words):
    if redis_url == "{url}":
        product.copy_new_database(product.data)
    product.env["REDIS_URL"] = redis_url.format(url=redis_server.url)

    done = product.run(*arguments, command=CELERY)

    assert done.returncode == 1
    assert words in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
