"""Create an adapter for one call, test a connection, and clean a provider's text before it is stored."""

from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from labels.models import Provider
from labels.providers.base import Adapter
from labels.providers.errors import ProviderError
from labels.providers.transport import Transport
from labels.rates import Rate
from labels.validators import BaseURLValidator

CHECK_TIMEOUT_S = 8  # Short, because an admin is waiting for the page.
MAX_MESSAGE_LENGTH = 500


def connect(provider: Provider, url: str, transport: Transport | None = None) -> Adapter:
    return provider.adapter(provider, url, transport or Transport(provider.timeout_s))


def storable(text: str, limit: int) -> str:
    """The text as one line of at most `limit` printable characters. PostgreSQL rejects NUL, for example."""
    return " ".join("".join(char if char.isprintable() else " " for char in text[: limit * 2]).split())[:limit]


def storable_currency(code: str) -> str:
    return storable(code, 100).upper()[:3]


def storable_link(url: str) -> str:
    """A plain http or https URL, which is safe to show as a link. Anything else becomes empty."""
    try:
        BaseURLValidator(allow_query=True)(url)
    except ValidationError:
        return ""
    return url


def storable_rate(rate: Rate) -> Rate:
    texts: dict[str, Any] = {name: storable(getattr(rate, name), 100) for name in ("carrier", "service", "code", "id")}
    return replace(rate, currency=storable_currency(rate.currency), **texts)


def safe_message(error: Exception, provider: Provider) -> str:
    """The error's message with the API key removed."""
    text = str(error)
    return storable(text.replace(provider.api_key, "[key]") if provider.api_key else text, MAX_MESSAGE_LENGTH)


def check_connection(provider: Provider) -> tuple[bool, str]:
    """Probe the provider and each of its mirrors. This buys nothing."""
    if provider.adapter.offline:
        return True, _("House labels need no connection.")
    for url in provider.urls:
        try:
            _connect_for_check(provider, url).probe()
        except ProviderError as error:
            return False, f"{url}: {safe_message(error, provider)}"
    return True, _("%(name)s answered, and did not reject the key.") % {"name": provider.name}


def check_paths(provider: Provider) -> str:
    """Why the provider's paths cannot be confirmed, or an empty string. Some systems hide even the right ones."""
    for url in provider.urls:
        try:
            if paths := get_text_list(list(_connect_for_check(provider, url).paths_not_found()), _("and")):
                return _("%(url)s answers %(paths)s as it answers a path that does not exist.") % {
                    "url": url,
                    "paths": paths,
                }
        except ProviderError as error:
            return f"{url}: {safe_message(error, provider)}"
    return ""


def _connect_for_check(provider: Provider, url: str) -> Adapter:
    return connect(provider, url, Transport(min(provider.timeout_s, CHECK_TIMEOUT_S)))
