"""Saving a shop, and making its connector for a background job."""

import time
from datetime import datetime, timedelta

from django.db import close_old_connections, transaction
from django.db.models import Exists, Q

from labels import clock
from labels.compiled_queries import compiled
from labels.jobs.lease import RENEW_EVERY_S
from labels.jobs.runner import extend_lease
from labels.jobs.wake_up import wake_worker
from labels.models import RestorePause
from labels.providers.connection import MAX_MESSAGE_LENGTH, storable
from labels.providers.errors import NotProcessed, ProviderError, Throttled
from packages_app.models import Shop, ShopSync, TrackingNotice
from packages_app.shops.connectors import registry
from packages_app.shops.connectors.base import TIMEOUT_S, Connector

MAX_RETRY_AFTER_S = 3600
# For jobs with a `shop`. After a restore, syncing waits with buying.
MAY_CALL = Q(shop__paused=False) & ~Exists(RestorePause.objects.all())

_may_call = compiled(lambda job_id, model: model.objects.filter(MAY_CALL, pk=job_id).values_list("pk"))


class Paused(NotProcessed):
    """The shop was paused while its job was running."""


@transaction.atomic
def save_shop(shop: Shop) -> None:
    shop.save()
    ShopSync.objects.get_or_create(shop=shop)
    sync_now(shop)


def sync_now(shop: Shop) -> None:
    ShopSync.objects.filter(shop=shop, lease=None).update(due_at=clock.now())
    wake_worker()


def connector_for_job(job: ShopSync | TrackingNotice) -> Connector:
    """It keeps the job's lease alive. It makes no request once the shop is paused, or another process has the job."""
    renewed_at = time.monotonic()

    def before_request() -> float:
        nonlocal renewed_at
        if not _may_call(job.pk, model=type(job)):
            raise Paused
        if time.monotonic() - renewed_at > RENEW_EVERY_S:
            if not extend_lease(job, TIMEOUT_S):
                raise NotProcessed("Another process has taken this job over.")
            renewed_at = time.monotonic()
        close_old_connections()  # Otherwise a few shops that hang would hold all of the pool.
        return TIMEOUT_S

    return registry.connector_for(job.shop.kind)(job.shop, before_request)


def safe_message(error: ProviderError, shop: Shop) -> str:
    """The error's message with the shop's keys removed."""
    text = str(error)
    for secret in filter(None, (shop.secret, shop.key)):
        text = text.replace(secret, "[key]")
    return storable(text, MAX_MESSAGE_LENGTH)


def asked_to_wait_until(error: ProviderError) -> datetime | None:
    if isinstance(error, Throttled) and error.retry_after_s:
        return clock.now() + timedelta(seconds=min(error.retry_after_s, MAX_RETRY_AFTER_S))
    return None
