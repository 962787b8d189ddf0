"""The text of an alert, independent of any channel's format."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.timesince import timesince
from django.utils.timezone import localtime

from fallback_worker.models import AlertDelivery

TIMEOUT_S = 10


class NotSent(Exception):
    """Its message holds no secret, so it can be stored and shown."""


class PartlySent(NotSent):
    """Some recipients got the message, and others were refused."""

    def __init__(self, refused: dict[str, int]) -> None:
        named = ", ".join(f"{address} ({code})" for address, code in refused.items())
        super().__init__(f"The mail server refused {named}. The other recipients got the message.")
        self.refused = refused


@dataclass(frozen=True)
class Message:
    heading: str
    text: str
    link: str = ""


TEST = Message("Labelkeep: test alert", "Alerts reach this channel. Nothing is wrong.")


def message_for(delivery: AlertDelivery, site_url: str) -> Message:
    alert = delivery.alert
    title = " ".join(alert.title.split())  # A provider's name must not add a line, or a header.
    if delivery.kind == AlertDelivery.Kind.START:
        link = site_url.rstrip("/") + alert.url if site_url else ""
        return Message(f"Labelkeep: {title}", f"Since {_format_time(alert.since)}. {alert.advice}", link)
    ended = alert.clear_since or delivery.created_at
    text = f"This ended at {_format_time(ended)}, after {timesince(alert.since, ended)}."
    return Message(f"Labelkeep, resolved: {title}", text)


def _format_time(at: datetime) -> str:
    return f"{localtime(at):%H:%M %Z on %Y-%m-%d}"
