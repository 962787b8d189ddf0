"""Deliver alerts, for up to a day of retries, and ping the outside monitor."""

import logging
from datetime import timedelta
from typing import Any

from django.db import close_old_connections
from django.db.models import Exists, OuterRef

from fallback_worker.models import AlertDelivery, Channel, Monitoring
from fallback_worker.monitoring.alerts import chat, mail
from fallback_worker.monitoring.alerts.message import TIMEOUT_S, Message, NotSent, PartlySent, message_for
from labels import clock
from labels.jobs.runner import TryAgain, run_due

logger = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(days=1)
SMTP_STEPS = 12  # The timeout covers each step of the dialogue, and each recipient is one more.


def send(channel: Channel, message: Message) -> None:
    """Raises NotSent."""
    close_old_connections()  # No connection is held during a call.
    (mail if channel.kind == Channel.Kind.EMAIL else chat).send(channel, message)


def send_due() -> int:
    """Send 'resolved' only after 'firing'."""
    earlier = AlertDelivery.objects.filter(
        alert=OuterRef("alert"), channel=OuterRef("channel"), pk__lt=OuterRef("pk"), due_at__isnull=False
    )
    return run_due(
        AlertDelivery.objects.filter(~Exists(earlier)).select_related("alert", "channel"),
        _deliver,
        timeout_s=_timeout_s,
    )


def _timeout_s(delivery: AlertDelivery) -> float:
    channel = delivery.channel
    return TIMEOUT_S * (SMTP_STEPS + len(channel.recipients) if channel.kind == Channel.Kind.EMAIL else 1)


def _deliver(delivery: AlertDelivery) -> dict[str, Any]:
    if not delivery.channel.enabled:
        return {"last_error": "The channel was switched off."}
    try:
        send(delivery.channel, message_for(delivery, Monitoring.load().site_url))
    except NotSent as error:
        logger.warning("alert=%s channel=%s could not be sent: %s", delivery.alert.key, delivery.channel_id, str(error))
        if isinstance(error, PartlySent):  # Another try would repeat it to those who have it.
            return {"sent_at": clock.now(), "last_error": str(error)}
        if clock.now() - delivery.created_at > GIVE_UP_AFTER:
            return {"last_error": str(error)}
        raise TryAgain(str(error)) from None
    return {"sent_at": clock.now()}


def ping() -> None:
    """A failed ping is not retried, since a late one would report the site healthy when it may not be."""
    if not (url := Monitoring.load().ping_url):
        return
    close_old_connections()
    try:
        chat.call("GET", url)
    except NotSent as error:
        Monitoring.objects.update(ping_error=str(error))
    else:
        Monitoring.objects.update(ping_error="", pinged_at=clock.now())
