"""A label's last known tracking, for its page. The page never calls the provider."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from labels import tracking
from labels.models import Label, Status, Tracking, TrackingStage
from labels.providers.base import CarrierScan

STILL_ON_THE_BENCH = timedelta(minutes=1)  # The page that prints a new label has no news to ask for.
TONES = {TrackingStage.DELIVERED: "success", TrackingStage.RETURNED: "warning", TrackingStage.PROBLEM: "error"}


@dataclass(frozen=True, slots=True)
class LastKnown:
    stage: str
    tone: str
    scans: list[CarrierScan]
    checked_at: datetime | None
    error: str
    is_due: bool


def last_known(label: Label | None) -> LastKnown | None:
    """Also asks the worker for something newer."""
    if label is None or label.status != Status.READY or label.provider.adapter.offline:
        return None
    now = timezone.now()
    if label.bought_at and now - label.bought_at > STILL_ON_THE_BENCH:
        tracking.refresh_soon(label)
    if (known := Tracking.objects.filter(label=label).first()) is None:
        return None
    is_due = known.lease is not None or (known.due_at is not None and known.due_at <= now)
    if not (known.checked_at or known.last_error or is_due):
        return None
    scans = [CarrierScan(**scan | {"at": scan["at"] and datetime.fromisoformat(scan["at"])}) for scan in known.scans]
    tone = TONES.get(TrackingStage(known.stage), "")
    return LastKnown(known.get_stage_display(), tone, scans, known.checked_at, known.last_error, is_due)
