"""Free reads that a person is waiting for: all at once, under one short deadline, and never raising.

A provider's mirrors are raced, which is safe only because nothing is bought.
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
REST_S = 15  # After a failure. Reads do not open the circuit, but nobody should wait twice for the same silence.

_pool = ThreadPoolExecutor(128, "labelkeep-read")
_lock = threading.Lock()
_under_way: Counter[int] = Counter()
_resting_until: dict[tuple[int, object], float] = {}

Read = Callable[[Adapter], Any]


@dataclass(frozen=True)
class ReadResult:
    value: Any = None  # None if there was no answer.
    refusal: Refused | None = None
    words: str = ""


class _CannotSay(ProviderError):
    """The provider is up, and has no answer to this one question."""


def read_all(questions: Sequence[tuple[Provider, Read]], deadline_s: float = DEADLINE_S) -> list[ReadResult]:
    give_up_at = time.monotonic() + deadline_s
    races = [(provider, _begin(provider, read, deadline_s)) for provider, read in questions]
    had_its_time = deadline_s >= DEADLINE_S
    return [_first_answer(provider, race, give_up_at, had_its_time) for provider, race in races]


def _begin(provider: Provider, read: Read, deadline_s: float) -> set[Future[Any]]:
    if provider.adapter.offline or _resting_until.get((provider.pk, provider.account), 0) > time.monotonic():
        return set()
    try:
        provider = permits.acquire(provider.pk).provider
    except TryAgain:
        return set()
    with _lock:
        if _under_way[provider.pk] >= provider.max_concurrency * len(provider.urls):
            return set()
        _under_way[provider.pk] += len(provider.urls)

    def call(url: str) -> Any:
        transport = Transport(min(deadline_s, provider.timeout_s))
        try:
            return read(connect(provider, url, transport))
        except (NotProcessed, AccountTrouble) as error:  # Such as a plan that leaves out address checks.
            if (transport.last_status or 500) < 500:
                raise _CannotSay from error
            raise
        finally:
            with _lock:
                _under_way[provider.pk] -= 1

    return {_pool.submit(call, url) for url in provider.urls}


def _first_answer(provider: Provider, race: set[Future[Any]], give_up_at: float, had_its_time: bool) -> ReadResult:
    must_rest = bool(race) and had_its_time
    while race:
        ended, race = wait(race, max(0, give_up_at - time.monotonic()), FIRST_COMPLETED)
        if not ended:
            break
        for call in ended:
            match call.exception():
                case None:
                    return ReadResult(call.result())
                case Refused() as refusal:
                    return ReadResult(refusal=refusal, words=safe_message(refusal, provider))
                case _CannotSay():
                    must_rest = False
                case Throttled(retry_after_s=seconds):
                    permits.throttle(provider.pk, seconds)
                case error if not isinstance(error, ProviderError):
                    logger.error("provider=%s a read failed with %s", provider.pk, type(error).__name__)
    if must_rest:
        _resting_until[provider.pk, provider.account] = time.monotonic() + REST_S
    return ReadResult()
