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
from labels.jobs.backoff import backoff
from labels.jobs.runner import TryAgain, run_due

logger = logging.getLogger(__name__)

GIVE_UP_AFTER = timedelta(days=1)
SMTP_STEPS = 12  # The timeout covers each step of the dialogue, and each recipient is one more.


def send(channel: Channel, message: Message) -> None:
    """Raises NotSent."""
    close_old_connections()  # No connection is held during a call.
    (mail if channel.kind == Channel.Kind.EMAIL else chat).send(channel, message)


def send_due() -> int:
    """Send 'resolved' only after 'firing' has reached someone."""
    earlier = AlertDelivery.objects.filter(
        alert=OuterRef("alert"), channel=OuterRef("channel"), pk__lt=OuterRef("pk"), due_at__isnull=False, sent_at=None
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
    if delivery.sent_at:
        return _deliver_to_deferred(delivery)
    try:
        send(delivery.channel, message_for(delivery, Monitoring.load().site_url))
    except NotSent as error:
        logger.warning("alert=%s channel=%s could not be sent: %s", delivery.alert.key, delivery.channel_id, str(error))
        if isinstance(error, PartlySent):
            return {"sent_at": clock.now()} | _record_refusals(delivery, error.refused)
        if clock.now() - delivery.created_at > GIVE_UP_AFTER:
            return {"last_error": str(error)}
        raise TryAgain(str(error)) from None
    return {"sent_at": clock.now()}


def _deliver_to_deferred(delivery: AlertDelivery) -> dict[str, Any]:
    """Try again only those who were refused for now, and not once a newer message has made this one untrue."""
    has_newer = delivery.alert.deliveries.filter(channel=delivery.channel, pk__gt=delivery.pk).exists()
    if has_newer or delivery.channel.kind != Channel.Kind.EMAIL:
        return {"last_error": delivery.last_error}
    deferred, message = _deferred(delivery.refused), message_for(delivery, Monitoring.load().site_url)
    refused = {address: code for address, code in delivery.refused.items() if address not in deferred}
    close_old_connections()
    try:
        mail.send(delivery.channel, message, only=deferred)
    except PartlySent as error:
        refused |= error.refused
    except NotSent:
        refused = delivery.refused
    return _record_refusals(delivery, refused)


def _record_refusals(delivery: AlertDelivery, refused: dict[str, int]) -> dict[str, Any]:
    now = clock.now()
    will_retry = _deferred(refused) and now - delivery.created_at <= GIVE_UP_AFTER
    return {
        "refused": refused,
        "last_error": str(PartlySent(refused)) if refused else "",
        "due_at": now + backoff(delivery.tries + 1) if will_retry else None,
    }


def _deferred(refused: dict[str, int]) -> list[str]:
    """A 4xx code, as in greylisting, asks the sender to try later."""
    return [address for address, code in refused.items() if code < 500]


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
