"""What to do next for a label. Pure: nothing here reads, writes or calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum

from labels.models import Attempt, Call, Label, Provider, Step
from labels.providers.base import Traits, has_cap

PATIENCE = timedelta(minutes=15)
RATE_LIFETIME = timedelta(minutes=10)  # After an outage, neither the price nor the ship date can be trusted.
LOST_REPLIES_BEFORE_ASKING = 3  # A provider may replay a stored 500 for as long as the key lives.


class Verdict(Enum):
    CANCEL = "nothing was bought, and nothing is wanted"
    FORGET_DOUBT = "whatever was sent can be ignored"
    ASK_A_PERSON = "only a person can find out whether it was bought"


@dataclass(frozen=True)
class Doubt:
    """The purchases of one label that may have gone through.

    A trait counts only if the provider had it at each send and still has it.
    """

    attempts: Sequence[Attempt]
    provider: Provider

    @property
    def _terms(self) -> list[Traits]:
        return [self.provider.adapter.traits(self.provider), *(Traits(**sent.traits) for sent in self.attempts)]

    @property
    def is_harmless(self) -> bool:
        return not self.attempts or all(terms.free for terms in self._terms)

    @property
    def follows_restore(self) -> bool:
        return any(sent.is_restore_placeholder for sent in self.attempts)

    @property
    def _same_account(self) -> bool:
        same_route = len({terms.route for terms in self._terms}) == 1
        return same_route and all(sent.account == self.provider.account for sent in self.attempts)

    @property
    def key_expires_at(self) -> datetime:
        lifetime_s = min(terms.key_lifetime_s for terms in self._terms)
        return min(sent.started_at for sent in self.attempts) + timedelta(seconds=lifetime_s)

    @property
    def settled_at(self) -> datetime:
        last_end = max(sent.ended_at or sent.deadline for sent in self.attempts)
        return last_end + timedelta(seconds=max(terms.settle_s for terms in self._terms))

    def can_repeat(self, now: datetime) -> bool:
        arrives_in_time = now + timedelta(seconds=self.provider.timeout_s) < self.key_expires_at
        return self._same_account and arrives_in_time and all(terms.repeatable for terms in self._terms)

    @property
    def can_ask(self) -> bool:
        """Asking is free and a "yes" is always true, so today's settings are enough."""
        return self._same_account and self.provider.adapter.traits(self.provider).askable

    def would_trust_a_no(self, now: datetime) -> bool:
        return now < self.key_expires_at and all(terms.no_is_final for terms in self._terms)

    def is_ended_by_a_no(self, asked_at: datetime, now: datetime) -> bool:
        return self._same_account and self.would_trust_a_no(now) and asked_at >= self.settled_at


def next_move(label: Label, doubt: Doubt, now: datetime) -> Call | Verdict:
    if label.step == Step.BOUGHT:
        return Call.FETCH
    if label.step == Step.BUY_SENT:
        return _in_doubt(label, doubt, now)
    if label.cancel_requested:
        return Verdict.CANCEL
    provider = doubt.provider
    if label.price is None and has_cap(provider):  # Even if it was drafted, unpriced, before the cap was set.
        return Call.DRAFT
    if label.step == Step.DRAFTED:
        is_live = label.account == provider.account and label.drafted_at and now - label.drafted_at < RATE_LIFETIME
        return Call.BUY if is_live else Call.DRAFT
    return Call.DRAFT if provider.adapter.needs_draft(provider, label.shipment) else Call.BUY


def _in_doubt(label: Label, doubt: Doubt, now: datetime) -> Call | Verdict:
    if doubt.is_harmless:
        return Verdict.FORGET_DOUBT
    may_ask = doubt.can_ask and not _asked_long_enough(label, doubt, now)
    if may_ask and len(doubt.attempts) >= LOST_REPLIES_BEFORE_ASKING:
        return Call.LOOK_UP
    if doubt.can_repeat(now) and not label.cancel_requested and not _is_out_of_patience(label):
        return Call.BUY
    return Call.LOOK_UP if may_ask else Verdict.ASK_A_PERSON


def _is_out_of_patience(label: Label) -> bool:
    return bool(label.unsettled_since and label.called_at and label.called_at - label.unsettled_since >= PATIENCE)


def _asked_long_enough(label: Label, doubt: Doubt, now: datetime) -> bool:
    if doubt.follows_restore:  # No later answer could say more than the first.
        return label.unsettled_since is not None
    awaits_a_final_no = doubt.would_trust_a_no(now) and (label.called_at or now) < doubt.settled_at
    return _is_out_of_patience(label) and not awaits_a_final_no
