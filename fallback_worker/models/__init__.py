from fallback_worker.models.alert import Alert, AlertDelivery
from fallback_worker.models.channel import Channel
from fallback_worker.models.counter_totals import CounterTotals
from fallback_worker.models.crash import Crash
from fallback_worker.models.heartbeat import Heartbeat, Role
from fallback_worker.models.monitoring import Monitoring
from fallback_worker.models.webhook import Endpoint, WebhookDelivery

__all__ = [
    "Alert",
    "AlertDelivery",
    "Channel",
    "CounterTotals",
    "Crash",
    "Endpoint",
    "Heartbeat",
    "Monitoring",
    "Role",
    "WebhookDelivery",
]
