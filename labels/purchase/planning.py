"""What to do next for a label. Pure: nothing here reads, writes or calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum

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

    @property
    def key_expires_at(self) -> datetime:
        lifetime_s = min(traits.key_lifetime_s for traits in self._all_traits)
        return min(attempt.started_at for attempt in self.attempts) + timedelta(seconds=lifetime_s)

    @property
    def settled_at(self) -> datetime:
        """When the provider has certainly finished processing the last attempt."""
        last_end = max(attempt.ended_at or attempt.deadline for attempt in self.attempts)
        return last_end + timedelta(seconds=max(traits.settle_s for traits in self._all_traits))

    def can_repeat(self, now: datetime) -> bool:
        arrives_in_time = now + timedelta(seconds=self.provider.timeout_s) < self.key_expires_at
        return self._same_account and arrives_in_time and all(traits.repeatable for traits in self._all_traits)

    @property
    def can_look_up(self) -> bool:
        """A look-up is free and a label that it finds is real, so only the provider's current traits matter."""
        return self._same_account and self.provider.adapter.traits(self.provider).askable

    def trusts_not_found(self, now: datetime) -> bool:
        return now < self.key_expires_at and all(traits.no_is_final for traits in self._all_traits)

    def is_cleared_by_not_found(self, looked_up_at: datetime, now: datetime) -> bool:
        return self._same_account and self.trusts_not_found(now) and looked_up_at >= self.settled_at


def plan_next(label: Label, doubt: Doubt, now: datetime) -> CallKind | Transition:
    if label.step == Step.BOUGHT:
        return CallKind.FETCH
    if label.step == Step.BUY_SENT:
        return _plan_in_doubt(label, doubt, now)
    if label.cancel_requested:
        return Transition.CANCEL
    provider = doubt.provider
    if label.price is None and has_cap(provider):  # Even if it was drafted, unpriced, before the cap was set.
        return CallKind.DRAFT
    if label.step == Step.DRAFTED:
        is_fresh = label.account == provider.account and label.drafted_at and now - label.drafted_at < RATE_LIFETIME
        return CallKind.BUY if is_fresh else CallKind.DRAFT
    return CallKind.DRAFT if provider.adapter.needs_draft(provider, label.shipment) else CallKind.BUY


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
    awaits_final_answer = doubt.trusts_not_found(now) and (label.called_at or now) < doubt.settled_at
    return _is_unsettled_too_long(label) and not awaits_final_answer
