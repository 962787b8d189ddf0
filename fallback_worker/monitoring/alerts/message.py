"""What an alert says, before any channel gives it a form."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.timesince import timesince
from django.utils.timezone import localtime

from fallback_worker.models import Delivery

TIMEOUT_S = 10


class NotSent(Exception):
    """Its words are safe to store and show."""


@dataclass(frozen=True)
class Message:
    heading: str
    text: str
    link: str = ""


TEST = Message("Labelkeep: test alert", "Alerts reach this channel. Nothing is wrong.")


def message_for(delivery: Delivery, site_url: str) -> Message:
    alert = delivery.alert
    title = " ".join(alert.title.split())  # A provider's name must not add a line, or a header.
    if delivery.news == Delivery.News.START:
        link = site_url.rstrip("/") + alert.url if site_url else ""
        return Message(f"Labelkeep: {title}", f"Since {_moment(alert.since)}. {alert.advice}", link)
    ended = alert.clear_since or delivery.created_at
    text = f"This ended at {_moment(ended)}, after {timesince(alert.since, ended)}."
    return Message(f"Labelkeep, resolved: {title}", text)


def _moment(at: datetime) -> str:
    return f"{localtime(at):%H:%M %Z on %Y-%m-%d}"
