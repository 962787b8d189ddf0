"""The background tasks of this app and of the layers below it, which know nothing of the worker."""

from fallback_worker import clock_steps
from fallback_worker.models import WebhookDelivery
from fallback_worker.monitoring import counters
from fallback_worker.monitoring.alerts import evaluation, sending
from fallback_worker.registry import task
from fallback_worker.webhooks import events as webhook_events
from fallback_worker.webhooks import sending as webhooks
from labels import clock, tracking
from labels.manifests import sending as manifests
from labels.models import Manifest, PrintJob, Tracking, Void
from labels.pricing import offers
from labels.printing import spool
from labels.purchase import voids
from labels.purchase.dispatcher import dispatcher
from labels.purchase.queue import is_draining
from packages_app.batches import queueing
from packages_app.bench import auto_print
from packages_app.models import AutoPrint, StoreJob, Upload
from packages_app.orders.following import follow_ups
from packages_app.orders.word_index import index_orders
from packages_app.packages.word_index import index_packages
from packages_app.privacy import retention
from packages_app.reports.postage import counting
from packages_app.shops import notifying, syncing


@task()
def advance_labels() -> None:
    dispatcher.drain()


@task(has_work=lambda: Void.objects.filter(due_at__lte=clock.now()).exists(), finish_on_stop=True)
def send_voids() -> None:
    voids.send_due()


@task(has_work=lambda: Manifest.objects.filter(due_at__lte=clock.now()).exists(), finish_on_stop=True)
def send_manifests() -> None:
    manifests.send_due()


@task(has_work=lambda: Tracking.objects.filter(due_at__lte=clock.now()).exists())
def track_parcels() -> None:
    tracking.refresh_due()


@task(has_work=lambda: PrintJob.objects.filter(due_at__lte=clock.now()).exists())
def send_print_jobs() -> None:
    spool.send_due()


@task(has_work=lambda: AutoPrint.objects.filter(is_due=True).exists())
def print_late_labels() -> None:
    auto_print.print_due()


@task(has_work=lambda: StoreJob.objects.filter(due_at__lte=clock.now()).exists())
def store_batches() -> None:
    queueing.store_due()


@task(has_work=lambda: follow_ups.due().exists())
def follow_up_orders() -> None:
    follow_ups.follow_up_due()


@task(has_work=lambda: syncing.jobs().filter(due_at__lte=clock.now()).exists())
def sync_shops() -> None:
    syncing.sync_due()


@task(has_work=lambda: notifying.jobs().filter(due_at__lte=clock.now()).exists())
def send_tracking() -> None:
    notifying.send_due()


@task(has_work=lambda: WebhookDelivery.objects.filter(due_at__lte=clock.now()).exists())
def send_webhooks() -> None:
    webhooks.send_due()


@task(has_work=lambda: WebhookDelivery.objects.filter(state=WebhookDelivery.State.HELD).exists())
def announce_batches() -> None:
    webhook_events.release_finished_batches()


@task(every_s=10, has_work=lambda: not is_draining(clock.now()) and counting.has_work())
def count_postage() -> None:
    counting.catch_up()


@task(every_s=10)
def check_clock() -> None:
    clock_steps.repair_step_back()


@task(every_s=10)
def evaluate_alerts() -> None:
    evaluation.evaluate()


@task(every_s=10)
def send_alerts() -> None:
    sending.send_due()


@task(every_s=60)
def ping_monitor() -> None:
    """A ping proves that beat, the broker, a worker and the database all work."""
    if not (advance_labels.is_failing or evaluate_alerts.is_failing):
        sending.ping()


@task(every_s=60)
def tidy_up() -> None:
    counters.roll_up()
    evaluation.delete_old()
    webhooks.clean_up()
    offers.forget_old_quotes()
    Upload.objects.delete_expired()


@task(every_s=60, has_work=lambda: not is_draining(clock.now()))
def index_words() -> None:
    index_packages()
    index_orders()


@task(every_s=600)
def apply_retention() -> None:
    retention.sweep(counted_before=counters.roll_up().calls_before)
