"""Refresh parcels' tracking in the background. A provider is asked only while it has no purchase due."""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from labels import clock, signals
from labels.jobs.runner import run_due, run_per_destination
from labels.jobs.wake_up import wake_worker
from labels.models import Health, Label, Provider, Status, Tracking, TrackingStage
from labels.models.tracking import UNSCANNED_STAGES
from labels.providers.base import TrackingInfo
from labels.providers.connection import connect, safe_message, storable
from labels.providers.errors import NotOffered, ProviderError, Refused
from labels.purchase import queue
from labels.purchase.changes import Changes
from labels.resilience import permits
from labels.resilience.guards import Guards

REFRESH_INTERVAL = timedelta(hours=6)
MIN_REFRESH_INTERVAL = timedelta(minutes=15)
GIVE_UP_AFTER = timedelta(days=60)
UNUSED_AFTER = timedelta(days=3)
CALLS_PER_TICK = 2  # For each provider: a call a second, well inside every carrier's limit.
MAX_SCANS = 100
FINAL_STAGES = (TrackingStage.DELIVERED, TrackingStage.RETURNED)


def refresh_due() -> int:
    now = clock.now()
    if not Tracking.objects.filter(due_at__lte=now).exists():
        return 0
    idle_provider_ids = [
        health.pk
        for health in Health.objects.select_related("provider")
        if not (guards := Guards(health, now)).block
        and not guards.is_unhealthy
        and not queue.pending(health.pk).filter(next_attempt_at__lte=now).exists()
    ]
    refresh = partial(run_due, work=_refresh, timeout_s=lambda job: job.provider.timeout_s, limit=CALLS_PER_TICK)
    return run_per_destination(
        Tracking.objects.filter(provider__in=idle_provider_ids).select_related("provider"), "provider", refresh
    )


def refresh_soon(label: Label) -> None:
    """Make stale tracking due now, because a user is viewing it. They see the stored scans meanwhile."""
    now = timezone.now()
    stale = Q(checked_at=None) | Q(checked_at__lt=now - MIN_REFRESH_INTERVAL)
    waiting = Tracking.objects.filter(stale, label=label, lease=None, last_error="", due_at__gt=now)
    if waiting.exists() and waiting.update(due_at=now - GIVE_UP_AFTER):  # Ahead of any backlog.
        wake_worker()


def _refresh(tracking: Tracking) -> dict[str, Any]:
    label = tracking.label
    if label.status != Status.READY or timezone.now() - tracking.created_at > GIVE_UP_AFTER:
        return {}
    guards = permits.acquire(tracking.provider_id)
    try:
        found = connect(guards.provider, guards.url).track(label.tracking_number, label.carrier, label.purchase_id)
    except NotOffered:
        return {}
    except Refused as error:  # Often a number that the carrier has not heard of yet.
        return {
            "due_at": guards.now + REFRESH_INTERVAL,
            "last_error": safe_message(error, guards.provider),
            "moved_at": tracking.moved_at or tracking.created_at,
        }
    except ProviderError as error:
        raise permits.postpone(guards.provider, error, guards.now + MIN_REFRESH_INTERVAL) from error
    news = {
        "stage": found.stage,
        "scans": _scans(found),
        "checked_at": guards.now,
        "moved_at": _moved_at(tracking, found, guards.now),
    }
    if found.stage != tracking.stage:
        _record_stage(tracking, news, guards.now)
    due_at = None if found.stage in FINAL_STAGES else guards.now + REFRESH_INTERVAL
    return news | {"due_at": due_at}


def _moved_at(tracking: Tracking, found: TrackingInfo, now: datetime) -> datetime:
    """Where the carrier gives no times, a change is dated by when it was first seen."""
    if found.stage in UNSCANNED_STAGES:
        return tracking.created_at
    if times := [scan.at for scan in found.scans if scan.at]:
        return min(max(times), now)
    is_unchanged = (found.stage, _scans(found)) == (tracking.stage, tracking.scans)
    return tracking.moved_at if is_unchanged and tracking.moved_at else now


@transaction.atomic
def _record_stage(tracking: Tracking, news: dict[str, Any], now: datetime) -> None:
    """The stage is saved together with whatever follows from it, so a job that runs again announces nothing twice."""
    changes = Changes(now)
    [label] = changes.lock(Label.objects.filter(pk=tracking.pk))
    still_leased = Tracking.objects.filter(pk=tracking.pk, lease=tracking.lease)
    if still_leased.update(**news):
        label.pay_on_use &= news["stage"] in UNSCANNED_STAGES  # The scan is what the carrier charges for.
        changes.save()
        signals.stage_changed.send(Label, label=label, stage=news["stage"])


def _scans(found: TrackingInfo) -> list[dict[str, Any]]:
    newest_first = sorted(found.scans, key=lambda scan: scan.at or datetime.min.replace(tzinfo=UTC), reverse=True)
    return [
        {
            "at": scan.at and scan.at.isoformat(),
            "description": storable(scan.description, 300),
            "place": storable(scan.place, 100),
        }
        for scan in newest_first[:MAX_SCANS]
    ]


def unused() -> QuerySet[Label]:
    """Postage that no carrier has scanned for days and that can still be refunded, oldest first."""
    now, refundable = timezone.now(), Q(pk__in=[])
    for provider in Provider.objects.all():
        if days := provider.adapter.refund_days:
            refundable |= Q(provider=provider, created_at__range=(now - timedelta(days=days), now - UNUSED_AFTER))
    unscanned = Tracking.objects.filter(refundable, stage__in=UNSCANNED_STAGES)
    paid = Label.objects.filter(pk__in=unscanned.values("pk"), test=False, pay_on_use=False)
    return paid.exclude(status=Status.VOIDED).order_by("pk")


def refund_lapses_at(label: Label) -> datetime | None:
    days = label.provider.adapter.refund_days
    return label.bought_at + timedelta(days=days) if days and label.bought_at else None
