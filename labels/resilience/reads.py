"""Free provider calls that a user waits for, such as rates. They run in parallel under one deadline and never raise.

All of a provider's mirrors are called and the first reply wins, which is safe only because nothing is bought.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from labels.jobs.runner import TryAgain
from labels.models import Provider
from labels.providers.base import Adapter
from labels.providers.connection import connect, safe_message
from labels.providers.errors import AccountTrouble, NotProcessed, ProviderError, Refused, Throttled
from labels.providers.transport import Transport
from labels.resilience import permits

logger = logging.getLogger(__name__)

DEADLINE_S = 4
COOLDOWN_S = 15  # A failed read does not open the circuit, so skip the provider this long to spare users the wait.

_pool = ThreadPoolExecutor(128, "labelkeep-read")
_lock = threading.Lock()
_in_flight: Counter[int] = Counter()
_cooldown_until: dict[tuple[int, object], float] = {}

Read = Callable[[Adapter], Any]


@dataclass(frozen=True)
class ReadResult:
    value: Any = None  # None if there was no answer.
    refusal: Refused | None = None
    message: str = ""


class _Unsupported(ProviderError):
    """The provider is up, but does not serve this read."""


def read_all(reads: Sequence[tuple[Provider, Read]], deadline_s: float = DEADLINE_S) -> list[ReadResult]:
    give_up_at = time.monotonic() + deadline_s
    started = [(provider, _start(provider, read, deadline_s)) for provider, read in reads]
    had_full_deadline = deadline_s >= DEADLINE_S
    return [_first_result(provider, futures, give_up_at, had_full_deadline) for provider, futures in started]


def _start(provider: Provider, read: Read, deadline_s: float) -> set[Future[Any]]:
    if provider.adapter.offline or _cooldown_until.get((provider.pk, provider.account), 0) > time.monotonic():
        return set()
    try:
        provider = permits.acquire(provider.pk).provider
    except TryAgain:
        return set()
    with _lock:
        if _in_flight[provider.pk] >= provider.max_concurrency * len(provider.urls):
            return set()
        _in_flight[provider.pk] += len(provider.urls)

    def call(url: str) -> Any:
        transport = Transport(min(deadline_s, provider.timeout_s))
        try:
            return read(connect(provider, url, transport))
        except (NotProcessed, AccountTrouble) as error:  # Such as a plan that leaves out address checks.
            if (transport.last_status or 500) < 500:
                raise _Unsupported from error
            raise
        finally:
            with _lock:
                _in_flight[provider.pk] -= 1

    return {_pool.submit(call, url) for url in provider.urls}


def _first_result(
    provider: Provider, futures: set[Future[Any]], give_up_at: float, had_full_deadline: bool
) -> ReadResult:
    needs_cooldown = bool(futures) and had_full_deadline
    while futures:
        ended, futures = wait(futures, max(0, give_up_at - time.monotonic()), FIRST_COMPLETED)
        if not ended:
            break
        for call in ended:
            match call.exception():
                case None:
                    return ReadResult(call.result())
                case Refused() as refusal:
                    return ReadResult(refusal=refusal, message=safe_message(refusal, provider))
                case _Unsupported():
                    needs_cooldown = False
                case Throttled(retry_after_s=seconds):
                    permits.throttle(provider.pk, seconds)
                case error if not isinstance(error, ProviderError):
                    logger.error("provider=%s a read failed with %s", provider.pk, type(error).__name__)
    if needs_cooldown:
        _cooldown_until[provider.pk, provider.account] = time.monotonic() + COOLDOWN_S
    return ReadResult()
