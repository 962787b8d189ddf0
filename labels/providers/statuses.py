"""What a reply's HTTP status and Retry-After mean for a call."""

from collections.abc import Container
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http.client import responses

from labels.providers.errors import AccountTrouble, InDoubt, NotProcessed, ProviderError, Refused, Throttled
from labels.providers.transport import Reply


def error_for(
    reply: Reply,
    words: str,
    *,
    refusals: Container[int] = (400, 422),
    account: Container[int] = range(401, 406),
    harmless: Container[int] = (),
) -> ProviderError:
    """The error to raise for a failed reply. A status that is in none of the given groups gives InDoubt."""
    words = words or f"The provider answered {reply.status} {responses.get(reply.status, '')}".rstrip() + "."
    if reply.status == 429:
        return Throttled(words, retry_after_s(reply))
    if reply.status in refusals:
        return Refused(words)
    if reply.status in account:
        return AccountTrouble(words)
    return NotProcessed(words) if reply.status in harmless else InDoubt(words)


def retry_after_s(reply: Reply) -> float | None:
    value = reply.headers.get("Retry-After", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    if until := _http_date(value):
        # Use the provider's Date header if there is one, because our clock may differ.
        return (until - (_http_date(reply.headers.get("Date", "")) or datetime.now(UTC))).total_seconds()
    return None


def _http_date(value: str) -> datetime | None:
    try:
        parsed = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
