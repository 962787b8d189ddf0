"""How many calls a provider may be sent now: circuit, hold, throttle, bulkhead, ramp and rate limit.

`Guards` reads and changes a Health row in memory. A caller that saves the row must get it from `lock_health`.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from labels.compiled_queries import compiled
from labels.models import Health, Provider, Reason
from labels.resilience.circuit import Circuit

ACCOUNT_HOLD = timedelta(minutes=1)
DEFAULT_RETRY_AFTER_S = 5
MAX_RETRY_AFTER_S = 3600  # A mistaken header must not stop the warehouse for days.


_locked_health = compiled(lambda provider_id: Health.objects.select_for_update().filter(pk=provider_id))
_provider = compiled(lambda provider_id: Provider.objects.filter(pk=provider_id))


def lock_health(provider_id: int) -> Health:
    """The provider is not joined: after waiting for the lock, PostgreSQL would return its row from before the wait."""
    if not (found := _locked_health(provider_id)):
        raise Health.DoesNotExist
    [health] = found
    [health.provider] = _provider(provider_id)
    return health


@dataclass(frozen=True)
class Block:
    reason: Reason
    until: datetime | None


class Guards:
    def __init__(self, health: Health, now: datetime) -> None:
        self.health = health
        self.provider = health.provider
        self.now = now

    @cached_property
    def circuit(self) -> Circuit:
        return Circuit(self.health, self.now)

    @property
    def block(self) -> Block | None:
        """Why the provider may not be called now, or None if it may."""
        health = self.health
        if self.is_paused:
            return Block(Reason.PAUSED, None)
        if health.is_down:
            return Block(Reason.UNAVAILABLE, health.probe_at)
        if health.held_until and health.held_until > self.now:
            return Block(Reason.ACCOUNT, health.held_until)
        return Block(Reason.THROTTLED, health.throttled_until) if self.is_throttled else None

    @property
    def is_paused(self) -> bool:
        return self.provider.paused or self.health.awaits_restore

    @property
    def is_throttled(self) -> bool:
        return self.health.throttled_until is not None and self.health.throttled_until > self.now

    @property
    def is_unhealthy(self) -> bool:
        """The provider failed and has not recovered. Until it does, only one trial label at a time is sent."""
        return self.health.circuit != Health.Circuit.CLOSED or self.health.held_since is not None

    @property
    def url(self) -> str:
        urls = self.provider.urls
        return urls[self.health.url_index % len(urls)]

    @property
    def serves_only_paid(self) -> bool:
        """An account hold is all that is wrong. Finishing a paid label needs no funds, so it need not wait."""
        is_reachable = self.health.circuit == Health.Circuit.CLOSED and not (self.is_paused or self.is_throttled)
        return is_reachable and self.health.held_since is not None

    def free_slots(self, calls_in_flight: int, *, for_paid: bool = False) -> int:
        limit = 1 if self.is_unhealthy else min(self.provider.max_concurrency, self.health.ramp or 10**6)
        is_blocked = self.block and not (for_paid and self.serves_only_paid)
        return 0 if is_blocked else max(0, limit - calls_in_flight)

    @property
    def tokens(self) -> float:
        """The calls that the rate limit allows now. The token bucket holds one second's worth."""
        rate = self.provider.rate_per_second
        if not rate:
            return float("inf")
        if self.health.tokens_at is None:
            return max(1, rate)
        return min(max(1, rate), self.health.tokens + rate * max(0, (self.now - self.health.tokens_at).total_seconds()))

    @property
    def token_wait_s(self) -> float:
        rate = self.provider.rate_per_second
        return max(0, 1 - self.tokens) / rate if rate else 0

    def take_token(self) -> None:
        if self.provider.rate_per_second:
            self.health.tokens, self.health.tokens_at = self.tokens - 1, self.now

    def begin_probe(self) -> bool:
        may_call = not self.is_paused and not self.is_throttled
        return may_call and self.health.is_down and self.circuit.begin_probe()

    def record_success(self) -> None:
        """The provider answered properly. A refusal counts, since it shows that the provider works."""
        health = self.health
        if self.is_unhealthy:
            health.ramp = 2
        elif health.ramp:  # Adding one for each success doubles the concurrency with each round of calls.
            health.ramp = health.ramp + 1 if health.ramp < self.provider.max_concurrency else None
        self.circuit.record_success()
        health.held_since = health.held_until = None
        health.last_error = ""

    def record_failure(self, message: str, *, needs_decision: bool = False) -> None:
        self.health.last_error = message
        self.circuit.record_failure(needs_decision=needs_decision)

    def switch_url(self, url: str) -> None:
        if url == self.url:
            self.health.url_index = (self.health.url_index + 1) % len(self.provider.urls)

    def hold(self, message: str) -> None:
        health = self.health
        health.generation += 1  # So that a call already in flight cannot end the hold by succeeding.
        health.held_since = health.held_since or self.now
        health.held_until = self.now + ACCOUNT_HOLD
        health.last_error = message

    def throttle(self, retry_after_s: float | None, *, look_up: bool = False) -> None:
        seconds = DEFAULT_RETRY_AFTER_S if retry_after_s is None else min(max(retry_after_s, 1), MAX_RETRY_AFTER_S)
        health, until = self.health, self.now + timedelta(seconds=seconds)
        if look_up and self.provider.adapter.look_up_interval_s(self.provider):
            health.look_up_at = max(health.look_up_at or until, until)
        else:
            health.throttled_until = max(health.throttled_until or until, until)

    def reserve_look_up(self, may_wait_s: float = 0) -> datetime | None:
        """None if a look-up may go now, or within `may_wait_s`; otherwise when to ask again."""
        if interval_s := self.provider.adapter.look_up_interval_s(self.provider):
            if self.health.look_up_at and self.health.look_up_at > self.now:
                return self.health.look_up_at
            self.health.look_up_at = self.now + timedelta(seconds=may_wait_s + interval_s)
        return None

    def try_again_now(self) -> None:
        """End the account hold's and the circuit's waits. The provider's Retry-After still applies."""
        if self.health.held_until:
            self.health.held_until = self.now
        if self.health.circuit == Health.Circuit.OPEN:
            self.health.probe_at = self.now
