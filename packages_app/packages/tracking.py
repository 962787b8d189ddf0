"""A label's last known tracking, for its page. The page never calls the provider."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from labels import tracking
from labels.models import Label, Status, Tracking, TrackingStage
from labels.providers.base import CarrierScan

MIN_AGE_TO_TRACK = timedelta(minutes=1)  # A label that was just bought has no scans yet.
TONES = {TrackingStage.DELIVERED: "success", TrackingStage.RETURNED: "warning", TrackingStage.PROBLEM: "error"}


@dataclass(frozen=True, slots=True)
class TrackingSummary:
    stage: str
    tone: str
    scans: list[CarrierScan]
    checked_at: datetime | None
    error: str
    is_due: bool


def tracking_summary(label: Label | None) -> TrackingSummary | None:
    """The stored tracking. Also schedules a refresh by the worker."""
    if label is None or label.status != Status.READY or label.provider.adapter.offline:
        return None
    now = timezone.now()
    if label.bought_at and now - label.bought_at > MIN_AGE_TO_TRACK:
        tracking.refresh_soon(label)
    if (stored := Tracking.objects.filter(label=label).first()) is None:
        return None
    is_due = stored.lease is not None or (stored.due_at is not None and stored.due_at <= now)
    if not (stored.checked_at or stored.last_error or is_due):
        return None
    scans = [CarrierScan(**scan | {"at": scan["at"] and datetime.fromisoformat(scan["at"])}) for scan in stored.scans]
    tone = TONES.get(TrackingStage(stored.stage), "")
    return TrackingSummary(stored.get_stage_display(), tone, scans, stored.checked_at, stored.last_error, is_due)
