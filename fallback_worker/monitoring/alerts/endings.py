"""Why an alert's problem is no longer listed. Only a repair may be announced as resolved."""

from datetime import datetime
from enum import Enum, auto

from fallback_worker.models import Alert, Endpoint, Heartbeat
from fallback_worker.monitoring import heartbeats
from labels.models import Health, Void
from labels.purchase import queue
from packages_app.models import Shop, ShopSync


class Ending(Enum):
    RESOLVED = auto()
    NOT_KNOWN = auto()  # The trouble is out of sight for now, so the alert stays open.
    DROPPED = auto()  # Its subject was taken out of use, so the alert closes with no message.


def ending_of(alert: Alert, now: datetime) -> Ending:
    kind, _, pk = alert.key.partition(":")
    match kind:
        case "circuit" | "account" | "backlog":
            return _provider_ending(kind, int(pk))
        case "shop" if not Shop.objects.filter(pk=pk, paused=False).exists():
            return Ending.DROPPED  # Pausing is how a shop is taken out of use.
        case "shop" if ShopSync.objects.filter(shop=int(pk), failing_since__isnull=False).exists():
            return Ending.NOT_KNOWN  # A restore has stopped its rounds.
        case "webhook" if not Endpoint.objects.filter(pk=pk, enabled=True).exists():
            return Ending.DROPPED
        case "refunds" if Void.objects.filter(state=Void.State.BY_HAND, created_at__lte=alert.noticed_at).exists():
            return Ending.DROPPED  # It may have been handed to a person, who is told by the alert about voids.
        case "process" if Heartbeat.objects.filter(pk=pk, seen_at__lt=now - heartbeats.SILENT_AFTER).exists():
            return Ending.NOT_KNOWN  # The others in its role have gone silent too.
        case "process" if now - alert.since > heartbeats.FORGET_AFTER:
            return Ending.DROPPED
    return Ending.RESOLVED


def _provider_ending(kind: str, pk: int) -> Ending:
    health = Health.objects.select_related("provider").defer("provider__api_key").filter(pk=pk).first()
    if health is None:
        return Ending.DROPPED
    if kind == "backlog":
        return Ending.NOT_KNOWN if health.provider.paused and queue.pending(pk).exists() else Ending.RESOLVED
    if not (health.down_since if kind == "circuit" else health.held_since):
        return Ending.RESOLVED
    if health.provider.archived:
        return Ending.DROPPED
    return Ending.NOT_KNOWN if health.provider.paused else Ending.RESOLVED
