"""A dispatch cycle: one transaction that records a provider's finished calls and claims its next labels.

The provider's Health row is locked throughout, which is what makes its guards hold across processes.
"""

import uuid
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from labels import adapter_registry, clock, real_time
from labels.chunking import ROWS_PER_TRANSACTION
from labels.compiled_queries import compiled
from labels.jobs.backoff import MAX_BACKOFF_S
from labels.jobs.lease import LEASE
from labels.models import Attempt, CallKind, Label, Reason, Step
from labels.providers.base import PurchaseRequest
from labels.providers.transport import Stopwatch
from labels.purchase import queue, standby
from labels.purchase.calls import LabelCall, ProviderCall, Result, request_for
from labels.purchase.changes import Changes, for_update
from labels.purchase.crashes import attention_on_crash
from labels.purchase.intake import issue_offline
from labels.purchase.outcomes import ResultHandler, record_probe
from labels.purchase.planning import Doubt
from labels.purchase.spending import Budget
from labels.purchase.tracking_numbers import TrackingNumbers
from labels.purchase.transitions import apply_transitions
from labels.resilience.failover import Failover
from labels.resilience.guards import Guards, lock_health

POLL_S = 0.25  # Used while another process holds all the slots; it refills them itself, urgent labels first.

Waiting = Callable[..., QuerySet[Label]]  # One of `queue`'s queries, which take a provider's id and the time.

_lock_by_id = compiled(lambda ids: for_update(Label.objects.filter(pk__in=ids).order_by("pk")))
_leased = compiled(lambda provider_id, now: queue.in_flight(provider_id, now).values_list("pk"))


@compiled
def _lock_next(*arguments: Any, waiting: Waiting, only_urgent: bool, limit: int) -> QuerySet[Label]:
    labels = waiting(*arguments)
    return for_update(labels.filter(priority=Label.URGENT) if only_urgent else labels, skip_locked=True)[:limit]


@dataclass
class CycleReport:
    calls: list[ProviderCall] = field(default_factory=list)
    slots: int | None = None  # If set, this process may run that many calls at once, and the others are on standby.
    next_cycle_in_s: float | None = None  # Set when labels are due that this cycle could not take.
    changed_label_ids: set[int] = field(default_factory=set)
    target_provider_ids: set[int] = field(default_factory=set)


def record_and_claim(
    provider_id: int,
    results: Sequence[Result] = (),
    in_flight: Collection[ProviderCall] = (),
    *,
    unsent: Sequence[LabelCall] = (),
    claim: bool = True,
    follow_up: bool = True,
    maintain: bool = True,
) -> CycleReport:
    """Record `results`, put back the `unsent` standby calls, and return the calls to make next.

    `claim` takes any due label. Without it, `follow_up` takes only the next step of the labels in `results`.
    `maintain` renews the leases of the calls `in_flight` and, with `claim`, gives up on labels that are too old.
    """
    with transaction.atomic():
        cycle = Cycle(provider_id)
        cycle.record(results, unsent)
        if maintain:
            cycle.renew(in_flight)
        if claim:
            cycle.claim_next(len(in_flight), maintain=maintain)
        elif follow_up and cycle.report.changed_label_ids and not cycle.guards.is_unhealthy:
            cycle.claim(queue.due_among, list(cycle.report.changed_label_ids), own_calls=len(in_flight))
        return cycle.finish()


class Cycle:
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
        self.report = CycleReport()
        self.lease = uuid.uuid4()
        self.standby_count = 0

    def finish(self) -> CycleReport:
        self.changes.save()
        self.health_changes.save()
        return self.report

    def record(self, results: Sequence[Result], unsent: Sequence[LabelCall]) -> None:
        was_unhealthy = self.guards.is_unhealthy
        ids = {result.call.label.pk for result in results if isinstance(result.call, LabelCall)}
        ids |= {call.label.pk for call in unsent}
        locked = self.changes.watch_locked(_lock_by_id(list(ids))) if ids else []
        labels = {label.pk: label for label in locked}
        bought = [result.purchase.tracking_number for result in results if result.purchase]
        numbers = TrackingNumbers(self.provider, bought, self.now)
        for result in results:
            if not isinstance(result.call, LabelCall):
                record_probe(result, self.guards)
            elif label := labels.get(result.call.label.pk):
                with attention_on_crash(self.changes, label):
                    ResultHandler(label, result.call, result, self.guards, self.failover, self.changes, numbers).apply()
        for call in unsent:
            if label := labels.get(call.label.pk):
                standby.put_back(label, call, self.provider, self.changes)
        self._save(locked)
        self.standby_count = standby.count_for(self.provider.max_concurrency, results)
        if was_unhealthy and not self.guards.is_unhealthy:
            self._release_backlog()

    def _release_backlog(self) -> None:
        """After recovery, make every waiting label due, at a priority below labels that operators register from now."""
        delayed = Q(next_attempt_at__gt=self.now) | Q(priority=Label.URGENT)
        for label in self.changes.lock(queue.unclaimed(self.provider.pk, self.now).filter(delayed), skip_locked=True):
            label.next_attempt_at, label.failures = self.now, 0
            label.priority = max(label.priority, Label.URGENT + 1)
        self.changes.save()

    def renew(self, in_flight: Collection[ProviderCall]) -> None:
        calls = [call for call in in_flight if isinstance(call, LabelCall)]
        if calls:
            leased = Label.objects.filter(
                pk__in=[call.label.pk for call in calls], lease__in=[call.lease for call in calls]
            )
            # Waiting here would break the lock order. A label that is skipped is renewed the next time.
            free = leased.select_for_update(skip_locked=True, no_key=True)
            Label.objects.filter(pk__in=free.values("pk")).update(lease_until=self.now + LEASE)
        if any(not isinstance(each, LabelCall) and each.generation == self.health.generation for each in in_flight):
            self.guards.circuit.extend_probe()

    def claim_next(self, own_calls: int, *, maintain: bool) -> None:
        provider, guards = self.provider, self.guards
        if maintain and provider.give_up_after_s and not self.health.awaits_restore:
            self._give_up_on_old_labels(provider.give_up_after_s)
        if provider.kind not in adapter_registry.kinds():
            if not guards.block:
                guards.hold(f"The plug-in for providers of the kind “{provider.kind}” is not installed.")
            return
        if guards.begin_probe():
            self.report.calls.append(ProviderCall(provider=provider, url=guards.url, generation=self.health.generation))
        if guards.serves_only_paid:
            self.claim(queue.due_and_paid, own_calls=own_calls, for_paid=True)
        if not guards.block:
            self.claim(queue.trial_candidates if guards.is_unhealthy else queue.due, own_calls=own_calls)
        if guards.is_unhealthy and not guards.is_paused and self.failover.available_fallbacks:
            self._fail_over()

    def claim(self, waiting: Waiting, *label_ids: list[int], own_calls: int, for_paid: bool = False) -> None:
        """`label_ids` is the further argument that `queue.due_among` takes. The other queries take none."""
        arguments = self.provider.pk, self.now, *label_ids
        offline, leased_count = self.provider.adapter.offline, len(_leased(self.provider.pk, self.now))
        slots, only_urgent = self.guards.free_slots(leased_count, for_paid=for_paid), False
        if standby.is_allowed(self.guards) and not offline:
            slots, only_urgent = self._with_standby(own_calls, max(0, leased_count - own_calls))
        limit = ROWS_PER_TRANSACTION if offline and slots else int(min(slots, self.guards.tokens))
        if not limit:
            # No timer is needed if this process holds the slots: the end of each call starts a cycle.
            needs_timer = (slots or leased_count > own_calls or not own_calls) and not self.guards.block
            if needs_timer and waiting(*arguments).exists():
                self.report.next_cycle_in_s = self.guards.token_wait_s if slots else POLL_S
            return

        queue.prefer_index_order()
        labels = _lock_next(*arguments, waiting=waiting, only_urgent=only_urgent, limit=limit)
        self.changes.watch_locked(labels)
        doubts, to_issue = queue.unsettled_attempts(labels), []
        for label in labels:
            with attention_on_crash(self.changes, label):
                if not (kind := self._plan(label, doubts[label.pk])):
                    continue
                request = request_for(label)  # Met during the call, a damaged one would count against the provider.
                if kind == CallKind.BUY and offline:
                    to_issue.append(label)
                elif self._reserve_or_defer(label, kind):
                    self._lease_for_call(label, kind, request, doubts[label.pk] if label.step == Step.BUY_SENT else [])
        if to_issue:
            with attention_on_crash(self.changes, *to_issue):
                issue_offline(to_issue, self.provider, self.changes, self.guards)
        self._save([label for label in labels if not label.lease])
        if len(labels) == limit and len(self.report.calls) < (ROWS_PER_TRANSACTION if offline else slots):
            # Trial labels are claimed even when not due, so without a delay a postponed one would cause a busy loop.
            self.report.next_cycle_in_s = POLL_S if self.guards.is_unhealthy else self.guards.token_wait_s

    def _with_standby(self, own_calls: int, other_calls: int) -> tuple[int, bool]:
        """How many labels to claim, and whether only urgent ones. To other processes a standby call is a taken slot."""
        total = self.provider.max_concurrency
        slots = self.report.slots = max(0, total - other_calls)
        # Only the process with most of the slots keeps standby calls, and so takes over the rest as they come free.
        if other_calls > slots:
            return max(0, slots - own_calls), False
        if (room := slots + self.standby_count - own_calls) > 0 or own_calls <= slots:
            return max(0, room), False
        # The next free slot would go to a standby call, so a label that someone waits for must join them now.
        return max(0, slots + standby.most(total) + 1 - own_calls), True

    def _plan(self, label: Label, unsettled: list[Attempt]) -> CallKind | None:
        for attempt in unsettled:
            self.changes.watch(attempt)
            real_time.join(attempt.timer)
        return apply_transitions(label, Doubt(unsettled, self.provider), self.changes)

    def _reserve_or_defer(self, label: Label, kind: CallKind) -> bool:
        """Reserve the look-up slot or the budget for a call. If that fails, defer the label and return False."""
        if kind == CallKind.LOOK_UP and (later := self.guards.reserve_look_up(self._may_wait_s)):
            self.changes.schedule(label, later, Reason.IN_DOUBT, label.last_error)
            return False
        if kind == CallKind.BUY and label.is_unbought and label.price is not None:
            if approval_reason := self.budget.approval_reason(label):
                self.changes.hold_for_approval(label, approval_reason)
                return False
            self.budget.spend(label)
        return True

    @property
    def _may_wait_s(self) -> float:
        return standby.MAX_WAIT_S if self.standby_count else 0

    @cached_property
    def _traits(self) -> dict[str, Any]:
        return asdict(self.provider.adapter.traits(self.provider))

    def _lease_for_call(
        self, label: Label, kind: CallKind, request: PurchaseRequest, earlier_unsettled: list[Attempt]
    ) -> None:
        provider, lease = self.provider, self.lease
        attempt = Attempt(
            label_id=label.pk,
            provider_id=provider.pk,
            call=kind,
            url=self.guards.url,
            account=provider.account,
            key=label.key,
            traits=self._traits,
            started_at=self.now,
            deadline=self.now + timedelta(seconds=provider.timeout_s),
            unsettled=kind == CallKind.BUY,
            timer=real_time.start() if kind == CallKind.BUY else {},
        )
        self.report.calls.append(
            LabelCall(
                provider=provider,
                url=attempt.url,
                generation=self.health.generation,
                label=label,
                request=request,
                lease=lease,
                url_index=self.health.url_index,
                attempt=attempt,
                earlier_unsettled=earlier_unsettled,
                follows_settling=bool(earlier_unsettled) and Doubt(earlier_unsettled, provider).settles_in_s <= 0,
                last_failed_at=label.called_at if label.reason_code or label.strikes else None,
                previously_called_at=label.called_at,
                stopwatch=self.stopwatch,
            )
        )
        self.guards.take_token()
        self.changes.add(attempt)
        label.lease, label.lease_until, label.called_at = lease, self.now + LEASE, self.now
        label.next_attempt_at = min(label.next_attempt_at or self.now, self.now)
        label.attempt_count += 1
        if kind == CallKind.BUY:
            label.step = Step.BUY_SENT

    def _fail_over(self) -> None:
        cutoff = self.now - timedelta(seconds=self.provider.fallback_after_s)
        movable = queue.due(self.provider.pk, self.now).filter(step__in=queue.UNBOUGHT, waiting_since__lte=cutoff)
        labels = self._lock_chunk(movable)
        for label in labels:
            if target := self.failover.target_for(label):
                self.changes.move(label, self.provider, target)
            else:  # Postponed so that it does not block labels that can move. Recovery makes it due again.
                label.next_attempt_at = self.now + timedelta(seconds=MAX_BACKOFF_S)
        self._save(labels)

    def _give_up_on_old_labels(self, age_s: int) -> None:
        waiting = queue.unclaimed(self.provider.pk, self.now).filter(step__in=queue.UNBOUGHT)
        labels = self._lock_chunk(waiting.filter(waiting_since__lte=self.now - timedelta(seconds=age_s)))
        for label in labels:
            self.changes.mark_needs_attention(label, Reason.TOO_OLD, label.last_error or self.health.last_error)
        self._save(labels)

    def _lock_chunk(self, labels: QuerySet[Label]) -> list[Label]:
        locked = self.changes.lock(labels, limit=ROWS_PER_TRANSACTION, skip_locked=True)
        if len(locked) == ROWS_PER_TRANSACTION:
            self.report.next_cycle_in_s = 0
        return locked

    def _save(self, labels: Sequence[Label]) -> None:
        self.changes.save()
        self.report.changed_label_ids.update(label.pk for label in labels)
        self.report.target_provider_ids.update(
            label.provider_id for label in labels if label.provider_id != self.provider.pk
        )
