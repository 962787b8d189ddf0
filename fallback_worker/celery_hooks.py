"""Make Celery's own `worker` and `beat` commands start, log and stop as Labelkeep's do."""

import atexit
import logging
import sys
import threading
from logging.handlers import WatchedFileHandler
from typing import Any

from celery import concurrency, signals
from celery.concurrency.thread import TaskPool as ThreadPool
from django.conf import settings
from django.db import connection

from fallback_worker.monitoring.heartbeats import beat_heartbeat, worker_heartbeat
from fallback_worker.signals import celery_command_starting, celery_worker_starting
from fallback_worker.wake_up import waker
from labels.purchase.dispatcher import dispatcher


def connect() -> None:
    """Celery logs and ignores a receiver's exception, so the receivers that refuse a start exit instead."""
    signals.import_modules.connect(_prepare)
    signals.setup_logging.connect(_configure_logging)
    signals.worker_init.connect(_refuse_unsupported_options)
    signals.worker_init.connect(_prepare_worker)
    signals.worker_ready.connect(_start_worker)
    signals.worker_shutting_down.connect(_stop_claiming_labels)
    signals.worker_shutdown.connect(_stop_worker)
    signals.beat_init.connect(_start_beat)


def _prepare(**signal: Any) -> None:
    if not settings.REDIS_URL:
        sys.exit("Error: This command needs REDIS_URL; without Redis, `labelkeep serve` does its work.")
    celery_command_starting.send(sender=None)
    connection.close()


def _configure_logging(loglevel: int, logfile: str | None, **signal: Any) -> None:
    """Keeps the site's formatter, which leaves addresses and secrets out of logs. Celery would replace it."""
    root = logging.getLogger()
    root.setLevel(loglevel)
    if logfile:
        handler = WatchedFileHandler(logfile, encoding="utf-8")
        handler.setFormatter(root.handlers[0].formatter)
        root.handlers = [handler]


def _refuse_unsupported_options(sender: Any, **signal: Any) -> None:
    """A child process would share this one's database connections, and would not be waited for at a stop."""
    if concurrency.get_implementation(sender.pool_cls) is not ThreadPool:
        sys.exit("Error: Labelkeep's worker runs on threads; leave out --pool.")
    if sender.options.get("beat"):
        sys.exit("Error: Leave out --beat, and run `celery -A fallback_worker beat` as a process of its own.")


def _prepare_worker(**signal: Any) -> None:
    celery_worker_starting.send(sender=None)


def _start_worker(**signal: Any) -> None:
    worker_heartbeat.start()
    waker.wake()  # Picks up the work that an earlier run left.


def _stop_claiming_labels(**signal: Any) -> None:
    """Otherwise Celery would wait for the whole backlog. This runs in a signal handler, which must not block."""
    threading.Thread(target=dispatcher.stop, name="stop-dispatcher", daemon=True).start()


def _stop_worker(**signal: Any) -> None:
    dispatcher.stop()
    worker_heartbeat.stop()


def _start_beat(**signal: Any) -> None:
    beat_heartbeat.start()
    beat_heartbeat.write_if_due()
    atexit.register(beat_heartbeat.stop)  # Beat has no shutdown signal.
