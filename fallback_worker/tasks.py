"""Thin tasks: each finds what is due in the database, so running one twice or never does no harm."""

import threading
from typing import Any

from celery import Task
from django.db import close_old_connections

from fallback_worker.celery import EXPIRES_S, app
from fallback_worker.models import WebhookDelivery
from fallback_worker.monitoring import counters
from fallback_worker.monitoring.alerts import evaluation, sending
from fallback_worker.monitoring.heartbeats import worker_heart
from fallback_worker.webhooks import events as webhook_events
from fallback_worker.webhooks import sending as webhooks
from labels import clock, tracking
from labels.models import PrintJob, Tracking, Void
from labels.pricing import offers
from labels.printing import spool
from labels.purchase import voids
from labels.purchase.dispatcher import dispatcher
from packages_app.batches import storing
from packages_app.bench import auto_print
from packages_app.models import AutoPrint, Batch, Draft
from packages_app.privacy import retention


class Sweep(Task):
    """Runs once at a time in a process, so that one that waits on a slow provider cannot fill the pool."""

    def __init__(self) -> None:
        self.running = threading.Lock()
        self.is_failing = False

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        try:
            self._run_unless_running(*args, **kwargs)
        finally:
            worker_heart.beat()  # Here, so that a pulse proves that messages arrive through the broker.

    def _run_unless_running(self, *args: Any, **kwargs: Any) -> None:
        if not self.running.acquire(blocking=False):
            return
        try:
            self.run(*args, **kwargs)
            self.is_failing = False
        except Exception:
            self.is_failing = True
            raise
        finally:
            self.running.release()
            close_old_connections()  # As after a request: a pooled or broken connection is given back.


@app.task(base=Sweep)
def advance_labels() -> None:
    dispatcher.drain()


@app.task(base=Sweep)
def find_work() -> None:
    """Starts only the tasks with something to do. A message for each at every tick would keep an idle site busy."""
    now = clock.now()
    work = {
        send_print_jobs: PrintJob.objects.filter(due_at__lte=now),
        print_late_labels: AutoPrint.objects.filter(is_due=True),
        store_batches: Batch.objects.filter(storing_until__isnull=False),
        send_voids: Void.objects.filter(due_at__lte=now),
        track_parcels: Tracking.objects.filter(due_at__lte=now),
        send_webhooks: WebhookDelivery.objects.filter(due_at__lte=now),
        announce_batches: WebhookDelivery.objects.filter(state=WebhookDelivery.State.HELD),
    }
    for task, rows in work.items():
        if rows.exists():
            task.apply_async(expires=EXPIRES_S)


@app.task(base=Sweep)
def send_voids() -> None:
    voids.send_due()


@app.task(base=Sweep)
def track_parcels() -> None:
    tracking.refresh_due()


@app.task(base=Sweep)
def send_print_jobs() -> None:
    spool.send_due()


@app.task(base=Sweep)
def print_late_labels() -> None:
    auto_print.print_due()


@app.task(base=Sweep)
def store_batches() -> None:
    storing.finish_abandoned()


@app.task(base=Sweep)
def send_webhooks() -> None:
    webhooks.send_due()


@app.task(base=Sweep)
def announce_batches() -> None:
    webhook_events.release_finished_batches()


@app.task(base=Sweep)
def review_alerts() -> None:
    evaluation.review()


@app.task(base=Sweep)
def send_alerts() -> None:
    sending.send_due()


@app.task(base=Sweep)
def ping_monitor() -> None:
    """Getting this far took beat, the broker, a worker and the database."""
    if not (advance_labels.is_failing or review_alerts.is_failing):
        sending.ping()


@app.task(base=Sweep)
def tidy_up() -> None:
    counters.fold()
    evaluation.forget_old()
    webhooks.tidy_up()
    offers.forget_old_quotes()
    Draft.objects.forget_expired()


@app.task(base=Sweep)
def apply_retention() -> None:
    retention.sweep(counted_before=counters.fold().calls_before)
