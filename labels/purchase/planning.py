"""What to do next for a label. Nothing here touches the database or calls a provider."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum

from labels import real_time
from labels.models import Attempt, CallKind, Label, Provider, Step
from labels.providers.base import Traits, has_cap

MAX_UNSETTLED_TIME = timedelta(minutes=15)
RATE_LIFETIME = timedelta(minutes=10)  # After an outage, neither the price nor the ship date can be trusted.
LOST_REPLIES_BEFORE_LOOK_UP = 3  # A provider may replay a stored 500 for as long as the key lives.


class Transition(Enum):
    """A change of state that needs no call to the provider."""

    CANCEL = "a cancellation was requested, and nothing was bought"
    CLEAR_DOUBT = "the unsettled attempts cannot have cost anything"
    NEEDS_DECISION = "only a person can find out whether it was bought"


@dataclass(frozen=True)
class Doubt:
    """The purchases of one label that may have gone through.

    A trait counts only if the provider had it at each send and still has it.
    """

    attempts: Sequence[Attempt]
    provider: Provider

    @property
    def _all_traits(self) -> list[Traits]:
        return [self.provider.adapter.traits(self.provider), *(Traits(**attempt.traits) for attempt in self.attempts)]

    @property
    def is_harmless(self) -> bool:
        """No attempt can have cost money."""
        return not self.attempts or all(traits.free for traits in self._all_traits)

    @property
    def follows_restore(self) -> bool:
        return any(attempt.is_restore_placeholder for attempt in self.attempts)

    @property
    def _same_account(self) -> bool:
        same_route = len({traits.route for traits in self._all_traits}) == 1
        return same_route and all(attempt.account == self.provider.account for attempt in self.attempts)

    def key_expires_in_s(self, now: datetime) -> float:
        lifetime_s = min(traits.key_lifetime_s for traits in self._all_traits)
        return lifetime_s - max(_age_s(attempt, now) for attempt in self.attempts)

    @property
    def settles_in_s(self) -> float:
        """The real time until the provider has certainly finished with the last attempt. Negative once it has."""
        settle_s = max(traits.settle_s for traits in self._all_traits)
        return settle_s + max(_ends_in_s(attempt) for attempt in self.attempts)

    def settled_at(self, now: datetime) -> datetime:
        return now + timedelta(seconds=self.settles_in_s)

    def open_until(self, now: datetime) -> datetime | None:
        """The deadline of a purchase that has no result and may still be under way."""
        deadlines = [
            now + timedelta(seconds=_ends_in_s(attempt)) if real_time.runs_here(attempt.timer) else attempt.deadline
            for attempt in self.attempts
            if not attempt.ended_at
        ]
        return max((deadline for deadline in deadlines if deadline > now), default=None)

    def can_repeat(self, now: datetime) -> bool:
        arrives_in_time = self.provider.timeout_s < self.key_expires_in_s(now)
        return self._same_account and arrives_in_time and all(traits.repeatable for traits in self._all_traits)

    @property
    def can_look_up(self) -> bool:
        """A look-up is free and a label that it finds is real, so only the provider's current traits matter."""
        return self._same_account and self.provider.adapter.traits(self.provider).askable

    def trusts_not_found(self, now: datetime) -> bool:
        return self.key_expires_in_s(now) > 0 and all(traits.no_is_final for traits in self._all_traits)

    def is_cleared_by_not_found(self, now: datetime) -> bool:
        """Ask only about a look-up that was sent after the attempts had settled."""
        return self._same_account and self.trusts_not_found(now)


def _ends_in_s(attempt: Attempt) -> float:
    """Negative once it has ended. An attempt with no result counts as running until its deadline."""
    has_ended = attempt.ended_at or attempt.is_restore_placeholder
    allowed_s = 0 if has_ended else (attempt.deadline - attempt.started_at).total_seconds()
    return allowed_s - real_time.elapsed_s(attempt.timer)


def _age_s(attempt: Attempt, now: datetime) -> float:
    """By whichever clock makes it older, so that setting the wall clock back does not revive an expired key."""
    real_age_s = (attempt.duration_ms or 0) / 1000 + real_time.elapsed_s(attempt.timer)
    return max(real_age_s, (now - attempt.started_at).total_seconds())


def plan_next(label: Label, doubt: Doubt, now: datetime) -> CallKind | Transition:
    if label.step == Step.BOUGHT:
        return CallKind.FETCH if label.tracking_number else CallKind.COMPLETE
    if label.step == Step.BUY_SENT:
        return _plan_in_doubt(label, doubt, now)
    if label.cancel_requested:
        return Transition.CANCEL
    provider = doubt.provider
    if label.price is None and has_cap(provider):  # Even if it was drafted, unpriced, before the cap was set.
        return CallKind.DRAFT
    if label.step == Step.DRAFTED:
        is_fresh = label.account == provider.account and _is_recent(label.drafted_at, now)
        return CallKind.BUY if is_fresh else CallKind.DRAFT
    return CallKind.DRAFT if provider.adapter.needs_draft(provider, label.shipment) else CallKind.BUY


def _is_recent(drafted_at: datetime | None, now: datetime) -> bool:
    """A draft from the future was made before the clock was set back, so its age is unknown."""
    return drafted_at is not None and timedelta(0) <= now - drafted_at < RATE_LIFETIME


def _plan_in_doubt(label: Label, doubt: Doubt, now: datetime) -> CallKind | Transition:
    if doubt.is_harmless:
        return Transition.CLEAR_DOUBT
    may_look_up = doubt.can_look_up and not _look_ups_exhausted(label, doubt, now)
    if may_look_up and len(doubt.attempts) >= LOST_REPLIES_BEFORE_LOOK_UP:
        return CallKind.LOOK_UP
    if doubt.can_repeat(now) and not label.cancel_requested and not _is_unsettled_too_long(label):
        return CallKind.BUY
    return CallKind.LOOK_UP if may_look_up else Transition.NEEDS_DECISION


def _is_unsettled_too_long(label: Label) -> bool:
    return bool(
        label.unsettled_since and label.called_at and label.called_at - label.unsettled_since >= MAX_UNSETTLED_TIME
    )


def _look_ups_exhausted(label: Label, doubt: Doubt, now: datetime) -> bool:
    if doubt.follows_restore:  # After a restore "not found" is never final, so one look-up is enough.
        return label.unsettled_since is not None
    awaits_final_answer = doubt.trusts_not_found(now) and (label.called_at or now) < doubt.settled_at(now)
    return _is_unsettled_too_long(label) and not awaits_final_answer
