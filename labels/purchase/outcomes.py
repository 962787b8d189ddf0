"""What the result of a call means for its label and for the provider's guards."""

import copy
import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from labels import real_time
from labels.jobs.backoff import backoff
from labels.models import Attempt, CallKind, Event, Health, Label, Outcome, Reason, Step, Void
from labels.providers.base import Purchase
from labels.providers.errors import CarrierDown, CarrierWasDown, FileUnusable, PurchaseFailed, Queued, StillWorking
from labels.purchase.calls import LabelCall, Result
from labels.purchase.changes import Changes
from labels.purchase.planning import MAX_UNSETTLED_TIME, Doubt
from labels.purchase.tracking_numbers import TrackingNumbers
from labels.purchase.transitions import apply_transitions
from labels.resilience.failover import Failover
from labels.resilience.guards import Guards

logger = logging.getLogger(__name__)

PROMPT_REPLY_S = 5
STRIKES_TO_SUSPECT = 2  # With this many, the label's failures no longer count against the provider.
STRIKES_TO_GIVE_UP = 20
BAD_FILES_TO_GIVE_UP = 6  # About a minute of backoff, for a file that is only slow to appear.
COMPLETION_WAIT = timedelta(seconds=2)  # Asking sooner whether a label is made only uses up the rate limit.
REASONS = {Outcome.ACCOUNT: Reason.ACCOUNT, Outcome.THROTTLED: Reason.THROTTLED}


def record_probe(result: Result, guards: Guards) -> None:
    if result.call.generation != guards.health.generation:
        return
    if result.outcome == Outcome.THROTTLED:
        guards.throttle(result.retry_after_s)
    if result.error is None or (result.http_status or 500) < 500:
        guards.circuit.probe_passed()
    else:
        guards.switch_url(result.call.url)
        guards.record_failure(result.message)


def _repeated_number_message(purchase: Purchase, holder: Label) -> str:
    message = _("The provider gave the tracking number %(number)s, which it had already given for %(other)s.")
    return message % {"number": purchase.tracking_number, "other": holder.reference or _("another package")}


@dataclass
class ResultHandler:
    """Applies one call's result to its locked label and to the provider's guards."""

    label: Label
    call: LabelCall
    result: Result
    guards: Guards
    failover: Failover
    changes: Changes
    numbers: TrackingNumbers

    @property
    def now(self) -> datetime:
        return self.changes.now

    def apply(self) -> None:
        attempt, result = self._end_attempt(), self.result
        if result.outcome == Outcome.THROTTLED:
            self.guards.throttle(result.retry_after_s, look_up=attempt.call == CallKind.LOOK_UP)
        if self.label.lease != self.call.lease:
            if result.purchase and attempt.call != CallKind.COMPLETE:  # A completion is simply asked for again.
                self._handle_late_purchase(result.purchase, attempt)
            return
        doubt = Doubt([*self.call.earlier_unsettled, *[attempt] * attempt.unsettled], self.guards.provider)
        if self.label.step == Step.BUY_SENT and not result.purchase and doubt.is_harmless:
            self.changes.clear_doubt(self.label, new_key=False)

        if attempt.call == CallKind.COMPLETE:
            self._handle_completion()
        elif result.purchase:
            self._record_provider_success()
            self._mark_bought(result.purchase, attempt)
        elif attempt.call == CallKind.FETCH:
            self._handle_fetch()
        elif self._is_doubt_reply:
            self._handle_doubt_reply(doubt)
        elif result.outcome == Outcome.DONE:
            self.changes.save_draft(self.label, result.draft, attempt.account)
        elif result.outcome == Outcome.REFUSED:
            self._handle_refusal(doubt)
        else:
            self._handle_failure(doubt)

    def _end_attempt(self) -> Attempt:
        # A copy, so that a transaction which is rolled back can be tried again.
        attempt, result = copy.copy(self.call.attempt), self.result
        self.changes.watch(attempt)
        attempt.ended_at, attempt.duration_ms = self.now, min(round(result.duration_s * 1000), 2**31 - 1)
        attempt.outcome, attempt.http_status, attempt.message = result.outcome, result.http_status, result.message
        attempt.tracking_number = result.purchase.tracking_number if result.purchase else ""
        attempt.unsettled &= result.outcome == Outcome.IN_DOUBT
        attempt.timer = real_time.start() if attempt.unsettled else {}
        if result.duration_s < PROMPT_REPLY_S:
            self.guards.health.prompt_at = self.now
        if result.error:
            log_values = attempt.label_id, attempt.provider_id, attempt.call, attempt.outcome, attempt.http_status
            logger.info("label=%s provider=%s call=%s outcome=%s status=%s", *log_values)
        return attempt

    @property
    def _counts_for_health(self) -> bool:
        """False for a call that began before the circuit or the provider's settings last changed."""
        health = self.guards.health
        return self.call.generation == health.generation and health.circuit != Health.Circuit.OPEN

    @property
    def _is_doubt_reply(self) -> bool:
        """A look-up found nothing, a look-up or repeat was told "still working", or the purchase was queued."""
        if isinstance(self.result.error, StillWorking):
            return bool(self.call.earlier_unsettled) or (
                self.label.step == Step.BUY_SENT and isinstance(self.result.error, Queued)
            )
        return self.call.attempt.call == CallKind.LOOK_UP and not self.result.error

    def _record_provider_success(self) -> None:
        # A free call counts only during recovery. Otherwise its success would hide purchases that fail.
        is_purchase = self.call.attempt.call == CallKind.BUY
        if self._counts_for_health and (is_purchase or self.guards.is_unhealthy):
            self.guards.record_success()

    def _mark_bought(self, purchase: Purchase, attempt: Attempt) -> None:
        self.guards.health.served_at = self.now
        self.label.key, self.label.draft = self.call.label.key, self.call.label.draft
        if holder := self.numbers.take(self.label, purchase):
            self._handle_repeated_number(purchase, attempt, holder)
            return
        is_only_attempt = self.label.lease == self.call.lease and not self.call.earlier_unsettled
        self.changes.mark_bought(
            self.label, self.call.provider, purchase, self.result.file, is_only_attempt=is_only_attempt
        )

    def _handle_repeated_number(self, purchase: Purchase, attempt: Attempt, holder: Label) -> None:
        """The reply may describe the other label, so it neither proves a purchase nor is safe to print or void."""
        if attempt.call == CallKind.BUY or self.label.is_unbought:
            attempt.unsettled, attempt.timer = True, real_time.start()
        self.label.step, self.label.provider = Step.BUY_SENT, self.call.provider
        attempt.message = _repeated_number_message(purchase, holder)
        self.changes.mark_needs_attention(self.label, Reason.IN_DOUBT, attempt.message)

    def _handle_late_purchase(self, purchase: Purchase, attempt: Attempt) -> None:
        """A purchase succeeded after its lease was lost. The label keeps its first purchase; any other is voided."""
        label, provider = self.label, self.call.provider
        if label.is_unfinished and not label.is_bought:
            self._mark_bought(purchase, attempt)
            return
        number = purchase.tracking_number
        # Until both have a number, only the provider's id tells two purchases apart.
        if number and (label.tracking_number or not label.is_bought):
            is_known = number == label.tracking_number or label.voids.filter(tracking_number=number).exists()
        else:
            known_ids = {label.purchase_id, *label.voids.values_list("purchase_id", flat=True)}
            is_known = purchase.purchase_id in known_ids
        if is_known or provider.free:
            return
        spare = Void(label=label, provider=provider, account=provider.account, spare=True, tracking_number=number)
        spare.purchase_id = purchase.purchase_id
        if purchase.purchase_id == label.purchase_id:  # A void with this id could void the label in use.
            spare.state, spare.due_at = Void.State.BY_HAND, None
        self.changes.add(spare)
        self.changes.add_event(label, Event.Kind.SPARE_PURCHASE, number)
        logger.warning("label=%s provider=%s a spare purchase came in late", label.pk, provider.pk)

    def _handle_completion(self) -> None:
        """Whatever the answer, the label stays bought, so it is never paid again."""
        label, result = self.label, self.result
        if result.purchase and (holder := self.numbers.take(label, result.purchase)):
            message = _repeated_number_message(result.purchase, holder)
            self.changes.mark_needs_attention(label, Reason.FILE_MISSING, message)
        elif result.purchase:
            self.changes.mark_bought(label, self.call.provider, result.purchase, result.file, is_only_attempt=True)
        elif result.error:
            label.unsettled_since = None
            self._count_failure()
            if result.outcome == Outcome.REFUSED or label.strikes >= STRIKES_TO_GIVE_UP:
                self.changes.mark_needs_attention(label, Reason.FILE_MISSING, result.message)
            else:
                self._back_off(Reason.FILE_MISSING)
        else:
            label.failures += 1
            label.unsettled_since = label.unsettled_since or self.now
            if self.now - label.unsettled_since >= MAX_UNSETTLED_TIME:
                self.changes.mark_needs_attention(label, Reason.FILE_MISSING, result.message)
            else:
                until = self.now + max(COMPLETION_WAIT, backoff(label.failures))
                self.changes.schedule(label, until, Reason.FILE_MISSING, result.message)

    def _handle_fetch(self) -> None:
        label, result = self.label, self.result
        if result.file:
            self.changes.save_forms(label, result.forms)
            self.changes.mark_ready(label, result.file)
            return
        self._count_failure(label_at_fault=isinstance(result.error, FileUnusable))
        limit = BAD_FILES_TO_GIVE_UP if isinstance(result.error, FileUnusable) else STRIKES_TO_GIVE_UP
        if result.outcome == Outcome.REFUSED or label.strikes >= limit:
            self.changes.mark_needs_attention(label, Reason.FILE_MISSING, self._why_file_is_missing())
        else:
            self._back_off(Reason.FILE_MISSING)
            label.last_error = self._why_file_is_missing()

    def _why_file_is_missing(self) -> str:
        """If the purchase came with a bad file and no address for another, that file's fault is the cause."""
        purchases = self.label.attempts.filter(outcome=Outcome.DONE).exclude(tracking_number="").order_by("pk")
        fault = None if self.label.file_url else purchases.values_list("message", flat=True).last()
        if not fault or fault == self.result.message:
            return self.result.message
        had_nowhere_to_ask = self.result.outcome == Outcome.REFUSED and self.result.http_status is None
        return fault if had_nowhere_to_ask else f"{fault} {self.result.message}"

    def _handle_doubt_reply(self, doubt: Doubt) -> None:
        label = self.label
        self._record_provider_success()
        if isinstance(self.result.error, Queued):
            label.draft = label.draft | self.result.error.remember
        if not self.result.error and self.call.follows_settling and doubt.is_cleared_by_not_found(self.now):
            self.changes.clear_doubt(label, new_key=True)
            label.failures = 0
            self.changes.schedule(label, self.now)
        else:
            label.failures += 1
            label.unsettled_since = label.unsettled_since or self.now
            self._back_off(Reason.IN_DOUBT, at_latest=doubt.settled_at(self.now))
        apply_transitions(label, doubt, self.changes)

    def _handle_refusal(self, doubt: Doubt) -> None:
        label = self.label
        if self.call.attempt.call != CallKind.DRAFT:
            self._record_provider_success()
        if (
            self.call.attempt.call == CallKind.LOOK_UP
            and isinstance(self.result.error, PurchaseFailed)
            and len(doubt.attempts) == 1
            and not doubt.follows_restore
        ):
            self.changes.clear_doubt(label, new_key=True)
        if label.step == Step.BUY_SENT:  # An earlier attempt may still have bought it.
            self.changes.mark_needs_attention(label, Reason.IN_DOUBT, self.result.message)
        elif label.cancel_requested:
            self.changes.cancel(label)
        elif isinstance(self.result.error, CarrierWasDown):
            until = self.now + backoff(label.attempt_count)  # Each new draft would reset `failures`.
            self.changes.schedule(label, until, Reason.UNAVAILABLE, self.result.message)
        else:
            self.changes.clear_doubt(label, new_key=True)  # A provider may replay a refusal to the old key.
            self.changes.mark_needs_attention(label, Reason.REFUSED, self.result.message)

    def _handle_failure(self, doubt: Doubt) -> None:
        label, result, guards = self.label, self.result, self.guards
        in_doubt = label.step == Step.BUY_SENT
        reason = Reason.IN_DOUBT if in_doubt else REASONS.get(result.outcome, Reason.UNAVAILABLE)
        if self.call.attempt.call != CallKind.DRAFT:
            label.unsettled_since = None
        elif isinstance(result.error, CarrierDown):
            label.unsettled_since = label.unsettled_since or self.now
        if result.outcome == Outcome.THROTTLED:
            self.changes.schedule(label, self.now, reason, result.message)  # The throttle delays it.
            apply_transitions(label, doubt, self.changes)
            return

        self._count_failure()
        has_untried_mirror = result.outcome != Outcome.ACCOUNT and label.failures % len(guards.provider.urls) != 0
        guards.switch_url(self.call.url)
        self._back_off(reason, at_latest=self.failover.allowed_at(label))
        still_pending = apply_transitions(label, doubt, self.changes)
        if isinstance(result.error, CarrierDown):
            self._record_provider_success()
        elif guards.is_unhealthy or (not (has_untried_mirror and still_pending) and label.strikes < STRIKES_TO_SUSPECT):
            self._record_provider_failure()
        if not still_pending:
            return
        if label.strikes >= STRIKES_TO_GIVE_UP:
            self.changes.mark_needs_attention(
                label, Reason.IN_DOUBT if in_doubt else Reason.KEEPS_FAILING, result.message
            )
        elif has_untried_mirror:
            label.next_attempt_at, label.priority = self.now, self.call.label.priority
        elif target := self.failover.target_for(label):
            label.priority = self.call.label.priority
            self.changes.move(label, guards.provider, target)

    def _record_provider_failure(self) -> None:
        if not self._counts_for_health:
            return
        if self.result.outcome == Outcome.ACCOUNT:
            self.guards.hold(self.result.message)
        else:
            self.guards.record_failure(self.result.message, needs_decision=self.label.awaits_decision)

    def _count_failure(self, *, label_at_fault: bool = False) -> None:
        failed_at, served_at = self.call.last_failed_at, self.guards.health.served_at
        self.label.failures += 1
        if label_at_fault or (failed_at and served_at and served_at > failed_at):
            self.label.strikes += 1

    def _back_off(self, reason: Reason, *, at_latest: datetime | None = None) -> None:
        until = self.now + backoff(self.label.failures)
        if at_latest and self.now < at_latest < until:
            until = at_latest
        self.label.priority = max(self.label.priority, Label.URGENT + 1)  # The operator is no longer waiting.
        self.changes.schedule(self.label, until, reason, self.result.message)
