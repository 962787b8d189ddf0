"""One transaction for one provider: record the calls that ended, and claim the next ones.

The provider's Health row is locked throughout, which is what makes its guards hold across processes.
"""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from labels import clock
from labels.chunking import ROWS_PER_TRANSACTION
from labels.jobs.backoff import LONGEST_S
from labels.jobs.lease import LEASE
from labels.models import Attempt, Call, Label, Reason, Step
from labels.providers.transport import Stopwatch
from labels.purchase import queue
from labels.purchase.calls import LabelCall, Probe, Result
from labels.purchase.changes import Changes
from labels.purchase.intake import issue_offline
from labels.purchase.outcomes import Recording, record_probe
from labels.purchase.planning import Doubt
from labels.purchase.spending import Budget
from labels.purchase.transitions import carry_out_verdicts
from labels.resilience.failover import Failover
from labels.resilience.guards import Guards, lock_health

POLL_S = 0.25  # While another process holds the slots. That one refills them itself, urgent labels first.


@dataclass
class Report:
    calls: list[Probe] = field(default_factory=list)
    again_in_s: float | None = None  # Set when labels are due that this turn could not take.
    touched: set[int] = field(default_factory=set)
    moved_to: set[int] = field(default_factory=set)


def record_and_claim(
    provider_id: int,
    results: Sequence[Result] = (),
    in_flight: Collection[Probe] = (),
    *,
    claim: bool = True,
    follow_up: bool = True,
    upkeep: bool = True,
) -> Report:
    """Without `claim`, `follow_up` still takes the next step of the labels in `results`."""
    with transaction.atomic():
        cycle = _Turn(provider_id)
        cycle.record(results)
        if upkeep:
            cycle.renew(in_flight)
        if claim:
            cycle.claim_next(len(in_flight), upkeep=upkeep)
        elif follow_up and cycle.report.touched and not cycle.guards.is_unhealthy:
            cycle.claim(queue.due(provider_id, cycle.now).filter(pk__in=cycle.report.touched), len(in_flight))
        return cycle.finish()


class _Turn:
    def __init__(self, provider_id: int) -> None:
        self.health = lock_health(provider_id)
        self.provider = self.health.provider
        self.stopwatch = Stopwatch()  # Started first, so a call's real deadline is never later than its stored one.
        self.now = clock.now()
        self.guards = Guards(self.health, self.now)
        self.failover = Failover(self.provider, self.now)
        self.budget = Budget(self.provider, self.now)
        self.changes = Changes(self.now)
        self.health_changes = Changes(self.now)
        self.health_changes.watch(self.health)
        self.report = Report()

    def finish(self) -> Report:
        self.changes.save()
        self.health_changes.save()
        return self.report

    def record(self, results: Sequence[Result]) -> None:
        was_unhealthy = self.guards.is_unhealthy
        ids = {result.call.label.pk for result in results if isinstance(result.call, LabelCall)}
        locked = self.changes.lock(Label.objects.filter(pk__in=ids).order_by("pk")) if ids else []
        labels = {label.pk: label for label in locked}
        for result in results:
            if not isinstance(result.call, LabelCall):
                record_probe(result, self.guards)
            elif label := labels.get(result.call.label.pk):
                Recording(label, result.call, result, self.guards, self.failover, self.changes).apply()
        self._save(locked)
        if was_unhealthy and not self.guards.is_unhealthy:
            self._release_backlog()

    def _release_backlog(self) -> None:
        """Everything is due at once, and behind whatever an operator registers from now on."""
        held_back = Q(next_attempt_at__gt=self.now) | Q(priority=Label.URGENT)
        for label in self.changes.lock(queue.unclaimed(self.provider.pk, self.now).filter(held_back), skip_locked=True):
            label.next_attempt_at, label.failures = self.now, 0
            label.priority = max(label.priority, Label.URGENT + 1)
        self.changes.save()

    def renew(self, in_flight: Collection[Probe]) -> None:
        calls = [call for call in in_flight if isinstance(call, LabelCall)]
        if calls:
            ours = Label.objects.filter(pk__in=[e.label.pk for e in calls], lease__in=[e.lease for e in calls])
            ours.update(lease_until=self.now + LEASE)
        if any(not isinstance(each, LabelCall) and each.generation == self.health.generation for each in in_flight):
            self.guards.circuit.extend_probe()

    def claim_next(self, own_calls: int, *, upkeep: bool) -> None:
        provider, guards = self.provider, self.guards
        if upkeep and provider.give_up_after_s and not self.health.awaits_restore:
            self._give_up_on_old_labels(provider.give_up_after_s)
        if guards.begin_probe():
            self.report.calls.append(Probe(provider=provider, url=guards.url, generation=self.health.generation))
        if not guards.block:
            waiting = queue.trial_candidates if guards.is_unhealthy else queue.due
            self.claim(waiting(provider.pk, self.now), own_calls)
        if guards.is_unhealthy and not guards.is_paused and self.failover.available_fallbacks:
            self._fail_over()

    def claim(self, waiting: QuerySet[Label], own_calls: int) -> None:
        offline, busy = self.provider.adapter.offline, queue.in_flight(self.provider.pk, self.now).count()
        slots = self.guards.free_slots(busy)
        room = ROWS_PER_TRANSACTION if offline and slots else int(min(slots, self.guards.tokens))
        if not room:
            # A call of our own that ends brings the next turn anyway.
            if (slots or busy > own_calls or not own_calls) and not self.guards.block and waiting.exists():
                self.report.again_in_s = self.guards.token_wait_s if slots else POLL_S
            return

        queue.trust_the_index()
        labels = self.changes.lock(waiting, limit=room, skip_locked=True)
        doubts, to_issue = queue.doubts_of(labels), []
        for label in labels:
            kind = carry_out_verdicts(label, Doubt(doubts[label.pk], self.provider), self.changes)
            if kind == Call.BUY and offline:
                to_issue.append(label)
            elif kind and self._may_go(label, kind):
                self._send(label, kind, doubts[label.pk] if label.step == Step.BUY_SENT else [])
        if to_issue:
            issue_offline(to_issue, self.provider, self.changes, self.guards)
        self._save([label for label in labels if not label.lease])
        if len(labels) == room and len(self.report.calls) < (ROWS_PER_TRANSACTION if offline else slots):
            # A trial is taken due or not, so one that was put off would come straight back.
            self.report.again_in_s = POLL_S if self.guards.is_unhealthy else self.guards.token_wait_s

    def _may_go(self, label: Label, kind: Call) -> bool:
        if kind == Call.LOOK_UP and (later := self.guards.reserve_look_up()):
            self.changes.wait(label, later, Reason.IN_DOUBT, label.last_error)
            return False
        if kind == Call.BUY and label.is_unbought and label.price is not None:
            if objection := self.budget.objection(label):
                self.changes.needs_attention(label, Reason.PRICE, objection)
                return False
            self.budget.spend(label)
        return True

    def _send(self, label: Label, kind: Call, earlier_doubts: list[Attempt]) -> None:
        provider, lease = self.provider, uuid.uuid4()
        attempt = Attempt(
            label_id=label.pk,
            provider_id=provider.pk,
            call=kind,
            url=self.guards.url,
            account=provider.account,
            key=label.key,
            traits=asdict(provider.adapter.traits(provider)),
            started_at=self.now,
            deadline=self.now + timedelta(seconds=provider.timeout_s),
            unsettled=kind == Call.BUY,
        )
        self.report.calls.append(
            LabelCall(
                provider=provider,
                url=attempt.url,
                generation=self.health.generation,
                label=label,
                lease=lease,
                attempt=attempt,
                earlier_doubts=earlier_doubts,
                last_failed_at=label.called_at if label.reason_code or label.strikes else None,
                stopwatch=self.stopwatch,
            )
        )
        self.guards.spend_token()
        self.changes.add(attempt)
        label.lease, label.lease_until, label.called_at = lease, self.now + LEASE, self.now
        label.next_attempt_at = min(label.next_attempt_at or self.now, self.now)
        label.attempt_count += 1
        if kind == Call.BUY:
            label.step = Step.BUY_SENT

    def _fail_over(self) -> None:
        waited_enough = self.now - timedelta(seconds=self.provider.fallback_after_s)
        movable = queue.due(self.provider.pk, self.now).filter(
            step__in=queue.UNBOUGHT, waiting_since__lte=waited_enough
        )
        labels = self._lock_chunk(movable)
        for label in labels:
            if target := self.failover.target_for(label):
                self.changes.move(label, self.provider, target)
            else:  # Out of the way of those that can move. Recovery makes it due again.
                label.next_attempt_at = self.now + timedelta(seconds=LONGEST_S)
        self._save(labels)

    def _give_up_on_old_labels(self, age_s: int) -> None:
        waiting = queue.unclaimed(self.provider.pk, self.now).filter(step__in=queue.UNBOUGHT)
        labels = self._lock_chunk(waiting.filter(waiting_since__lte=self.now - timedelta(seconds=age_s)))
        for label in labels:
            self.changes.needs_attention(label, Reason.TOO_OLD, label.last_error or self.health.last_error)
        self._save(labels)

    def _lock_chunk(self, labels: QuerySet[Label]) -> list[Label]:
        locked = self.changes.lock(labels, limit=ROWS_PER_TRANSACTION, skip_locked=True)
        if len(locked) == ROWS_PER_TRANSACTION:
            self.report.again_in_s = 0
        return locked

    def _save(self, labels: Sequence[Label]) -> None:
        self.changes.save()
        self.report.touched.update(label.pk for label in labels)
        self.report.moved_to.update(label.provider_id for label in labels if label.provider_id != self.provider.pk)
