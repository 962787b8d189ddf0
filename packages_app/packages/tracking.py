"""A label's last known tracking, for its page. The page never calls the provider."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from labels import tracking
from labels.models import Label, Status, Tracking
from labels.models.tracking import UNSCANNED_STAGES
from labels.providers.base import CarrierScan

MIN_AGE_TO_TRACK = timedelta(minutes=1)  # A label that was just bought has no scans yet.


@dataclass(frozen=True, slots=True)
class TrackingSummary:
    stage: str
    tone: str
    scans: list[CarrierScan]
    checked_at: datetime | None
    error: str
    is_due: bool


def with_the_carrier(label: Label | None) -> Tracking | None:
    """The stored tracking, if it shows that the carrier has had the parcel, so that the label is used."""
    return Tracking.objects.filter(label=label).exclude(stage__in=UNSCANNED_STAGES).first() if label else None


def refresh_tracking_soon(label: Label | None) -> None:
    """Someone is looking at it, so the worker is asked for fresh scans."""
    if label is None or label.status != Status.READY or label.provider.adapter.offline:
        return
    if label.bought_at and timezone.now() - label.bought_at > MIN_AGE_TO_TRACK:
        tracking.refresh_soon(label)


def tracking_summary(label: Label | None) -> TrackingSummary | None:
    """The stored tracking, which a voided label keeps."""
    if label is None or label.status not in (Status.READY, Status.VOIDED) or label.provider.adapter.offline:
        return None
    now, is_followed = timezone.now(), label.status == Status.READY
    if (stored := Tracking.objects.filter(label=label).first()) is None:
        return None
    is_due = is_followed and (stored.lease is not None or (stored.due_at is not None and stored.due_at <= now))
    if not (stored.checked_at or stored.last_error or is_due):
        return None
    scans = [CarrierScan(**scan | {"at": scan["at"] and datetime.fromisoformat(scan["at"])}) for scan in stored.scans]
    return TrackingSummary(stored.get_stage_display(), stored.tone, scans, stored.checked_at, stored.last_error, is_due)
