"""Post alerts to chat services' incoming webhooks, escaping the text for each service's markup."""

import html
import re
from collections.abc import Callable
from typing import Any

from fallback_worker.models import Channel
from fallback_worker.monitoring.alerts.message import TIMEOUT_S, Message, NotSent
from labels.providers.errors import ProviderError
from labels.providers.transport import Transport


def send(channel: Channel, message: Message) -> None:
    call("POST", channel.webhook_url, BODIES[channel.kind](message))


def call(method: str, url: str, body: Any = None) -> None:
    """The URL is a secret and the response may quote it, so the response's body is never put in the error."""
    try:
        reply = Transport(TIMEOUT_S).request(method, url, body=body)
    except ProviderError as error:
        raise NotSent(str(error)) from None
    if not reply.ok:
        raise NotSent(f"The URL answered with HTTP {reply.status}.")


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _markdown(message: Message) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_~|\[\]<>#]", r"\\\g<0>", text).replace("@", "@\N{ZERO WIDTH SPACE}")

    return _lines(f"**{escape(message.heading)}**", escape(message.text), message.link)


def _slack(message: Message) -> dict[str, Any]:
    return {"text": html.escape(_lines(message.heading, message.text, message.link), quote=False), "mrkdwn": False}


def _mattermost(message: Message) -> dict[str, Any]:
    return {"text": _markdown(message)}


def _discord(message: Message) -> dict[str, Any]:
    return {"content": _markdown(message), "allowed_mentions": {"parse": []}}


def _google_chat(message: Message) -> dict[str, Any]:
    """Google Chat has no escaping, so the angle brackets that mark mentions and links are replaced."""
    heading, text = (part.replace("<", "‹").replace(">", "›") for part in (message.heading, message.text))
    return {"text": _lines(heading, text, message.link)}


def _teams(message: Message) -> dict[str, Any]:
    """Unlike a TextBlock, a TextRun is never read as Markdown."""
    runs = [{"text": message.heading, "weight": "Bolder"}, {"text": message.text}]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", **run}]} for run in runs],
        "actions": [{"type": "Action.OpenUrl", "title": "Open Labelkeep", "url": message.link}] if message.link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


BODIES: dict[str, Callable[[Message], dict[str, Any]]] = {
    Channel.Kind.SLACK: _slack,
    Channel.Kind.MATTERMOST: _mattermost,
    Channel.Kind.DISCORD: _discord,
    Channel.Kind.GOOGLE_CHAT: _google_chat,
    Channel.Kind.TEAMS: _teams,
}
