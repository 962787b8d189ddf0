"""What people can do to a label. Each action locks it and checks again, since the page may be out of date."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from labels import clock, documents
from labels.chunking import chunked_for_writing
from labels.jobs.wake_up import wake_worker
from labels.models import Event, Label, Provider, Reason, Status, Step
from labels.models.label import UNFINISHED
from labels.providers.base import Purchase
from labels.providers.connection import storable
from labels.purchase import queue
from labels.purchase.calls import request_for
from labels.purchase.changes import Changes
from labels.purchase.intake import submit
from labels.purchase.planning import Doubt, Transition, plan_next
from labels.purchase.provider_changes import try_again_now
from labels.purchase.transitions import apply_transitions
from labels.shipment import Shipment


class NotPossible(Exception):
    """The action is not allowed in the label's current state. The message is shown to the user."""


@contextlib.contextmanager
def locked_label(label: Label, actor: str) -> Iterator[tuple[Label, Changes]]:
    with transaction.atomic():
        changes = Changes(clock.now(), actor)
        [current] = changes.lock(Label.objects.filter(pk=label.pk))
        yield current, changes
        changes.save()
        wake_worker()
    label.refresh_from_db()


def _load_doubt(label: Label) -> Doubt:
    return Doubt(queue.unsettled_attempts([label])[label.pk], label.provider)


def _is_leased(label: Label, changes: Changes) -> bool:
    return label.lease_until is not None and label.lease_until > changes.now


def _requeue(label: Label, changes: Changes, priority: int = Label.URGENT) -> None:
    label.failures, label.strikes, label.priority, label.waiting_since = 0, 0, priority, changes.now
    changes.schedule(label, changes.now)


def retry_now(label: Label, actor: str) -> None:
    """Make the label due now. A label in doubt stays in doubt: it is looked up, or resent only if that is safe."""
    with locked_label(label, actor) as (current, changes):
        if not current.is_unfinished:
            raise NotPossible(_("This label is finished, so there is nothing to retry."))
        if _is_leased(current, changes):
            return
        _retry(current, changes, Label.URGENT)
    transaction.on_commit(partial(try_again_now, label.provider_id))  # Health is never locked after a label.


def retry_unfinished(labels: QuerySet[Label], actor: str) -> tuple[int, list[tuple[Label, str]]]:
    """`retry_now` for many labels, at backlog priority. Returns the number retried, and the rest with the reasons."""
    refused: list[tuple[Label, str]] = []
    provider_ids: set[int] = set()
    priorities = itertools.count(Label.URGENT + 2)  # Interleaved with the batches in the backlog.

    def retry_one(label: Label, changes: Changes) -> None:
        try:
            if not _is_leased(label, changes):
                _retry(label, changes, next(priorities))
                provider_ids.add(label.provider_id)
        except NotPossible as refusal:
            refused.append((label, str(refusal)))

    count = for_each_unfinished(labels, actor, retry_one)
    for provider_id in provider_ids:
        try_again_now(provider_id)
    return count - len(refused), refused


def _retry(label: Label, changes: Changes, priority: int) -> None:
    unsettled_since, label.unsettled_since = label.unsettled_since, None
    if label.awaits_decision and plan_next(label, _load_doubt(label), changes.now) == Transition.NEEDS_DECISION:
        label.unsettled_since = unsettled_since
        raise NotPossible(_("It may have been bought already. Check at the provider, then say what you found."))
    changes.add_event(label, Event.Kind.RETRIED)
    _requeue(label, changes, priority)


def approve_price(label: Label, price: Decimal, actor: str) -> None:
    """`price` is the one that the person saw. If the live rate is higher by then, they are asked again."""
    with locked_label(label, actor) as (current, changes):
        if not current.awaits_approval or current.price != price:
            raise NotPossible(_("That price no longer needs approval."))
        _approve(current, changes, Label.URGENT)


def approve_prices(labels: QuerySet[Label], prices: Mapping[int, Decimal], actor: str) -> None:
    """`approve_price` for many labels, at backlog priority. `prices` is keyed by label id."""
    priorities = itertools.count(Label.URGENT + 2)

    def approve_one(label: Label, changes: Changes) -> None:
        if label.awaits_approval and label.price == prices.get(label.pk):
            _approve(label, changes, next(priorities))

    for_each_unfinished(labels, actor, approve_one)


def _approve(label: Label, changes: Changes, priority: int) -> None:
    label.approved_price = label.price
    changes.add_event(
        label, Event.Kind.DECIDED, _("Approved at %(price)s.") % {"price": f"{label.price} {label.currency}"}
    )
    _requeue(label, changes, priority)


def cancel(label: Label, actor: str) -> None:
    """Cancel an unbought label, or void a bought one. For a label in doubt, record the request and buy nothing more."""
    with locked_label(label, actor) as (current, changes):
        _cancel(current, changes)


def cancel_unfinished(labels: QuerySet[Label], actor: str) -> int:
    """A label that became ready meanwhile is left alone. Returns how many were cancelled, or will be."""
    return for_each_unfinished(labels, actor, _cancel)


def for_each_unfinished(labels: QuerySet[Label], actor: str, change: Callable[[Label, Changes], None]) -> int:
    """Lock each unfinished label and call `change` on it, in short transactions that do not hold up other writers.

    If an edit has replaced a label by the time it is locked, its successor is taken instead.
    """
    ids = sorted(labels.filter(status__in=UNFINISHED).values_list("pk", flat=True))
    count = 0
    while ids:
        successors: list[int] = []
        for chunk in chunked_for_writing(ids):
            with transaction.atomic():
                changes = Changes(clock.now(), actor)
                locked = changes.lock(Label.objects.filter(pk__in=chunk).order_by("pk"))
                cancelled = [label.pk for label in locked if label.status == Status.CANCELLED]
                successors += Label.objects.filter(replaces__in=cancelled).values_list("pk", flat=True)
                for label in locked:
                    if label.is_unfinished:
                        change(label, changes)
                        count += 1
                changes.save()
                wake_worker()
        ids = sorted(successors)
    return count


def _cancel(label: Label, changes: Changes) -> None:
    if label.status in (Status.CANCELLED, Status.VOIDED):
        return
    if label.is_unbought:
        changes.cancel(label)
    elif label.is_bought:
        changes.void(label)
    elif not label.cancel_requested:
        label.cancel_requested = True
        changes.add_event(label, Event.Kind.CANCEL_REQUESTED)
        if label.status == Status.PENDING and not _is_leased(label, changes):
            apply_transitions(label, _load_doubt(label), changes)


def replace(label: Label, shipment: Shipment, provider: Provider, actor: str, problem: str = "") -> Label:
    """With a `problem`, the new label needs attention instead of being bought."""
    with locked_label(label, actor) as (current, changes):
        if not current.can_edit:
            raise NotPossible(_("This label has changed or may have been bought, so it can no longer be edited."))
        changes.cancel(current, _("Replaced by an edit."))
        [successor] = submit([shipment], provider, group=current.group, urgent=True, actor=actor, replaces=current)
        if problem and successor.is_unfinished:
            changes.watch(successor)
            changes.mark_needs_attention(successor, Reason.INVALID, problem)
    return successor


def file_required(label: Label) -> bool:
    """Whether the user must attach the carrier's file. It is optional only if the provider's last label was drawn."""
    if label.cancel_requested:
        return False
    latest = Label.objects.filter(provider_id=label.provider_id, status=Status.READY).order_by("-pk")
    usually_drawn = latest.values_list("drawn", flat=True).first()
    return not label.provider.adapter.may_draw or not usually_drawn


def decide_bought(label: Label, tracking_number: str, file: bytes | None, actor: str) -> None:
    number = clean_number(tracking_number)
    if file:
        require_printable(file)
    with locked_label(label, actor) as (current, changes):
        _require_awaiting_decision(current)
        if not file and (file_required(current) or not documents.can_draw_number(number)):
            raise NotPossible(_("Download the label's file from the provider and attach it."))
        require_unused_number(current, number)
        purchase = purchase_found(current, _load_doubt(current), number)
        changes.add_event(current, Event.Kind.DECIDED, gettext_noop("It was bought."))
        changes.mark_bought(current, current.provider, purchase, file)


def purchase_found(label: Label, doubt: Doubt, tracking_number: str) -> Purchase:
    """It has the provider's id, which a void needs, only if the purchase went to the present account."""
    provider = doubt.provider
    on_this_account = not doubt.follows_restore and all(
        attempt.account == provider.account for attempt in doubt.attempts
    )
    purchase_id = provider.adapter.purchase_id(request_for(label)) if on_this_account else ""
    names = {} if "rate" in label.draft else {"carrier": provider.name, "service": label.shipment.named_service}
    return Purchase(tracking_number=tracking_number, purchase_id=purchase_id, **names)  # type: ignore[arg-type]


def clean_number(typed: str) -> str:
    if number := storable(typed, 100):
        return number
    raise NotPossible(_("Give the tracking number that the provider shows."))


def require_unused_number(label: Label, number: str) -> None:
    if other := Label.objects.filter(tracking_number=number, provider_id=label.provider_id).first():
        raise NotPossible(_("That number belongs to the label of %(reference)s.") % {"reference": other.reference})


def decide_not_bought(label: Label, actor: str, attempts: int | None = None) -> None:
    """`attempts` is the count that the person saw. It keeps a repeated request from deciding a later purchase."""
    with locked_label(label, actor) as (current, changes):
        _require_awaiting_decision(current)
        if attempts is not None and attempts != current.attempt_count:
            raise NotPossible(_("It was tried again since. Check at the provider again."))
        require_calls_ended(_load_doubt(current), changes)
        changes.add_event(current, Event.Kind.DECIDED, gettext_noop("It was not bought."))
        changes.clear_doubt(current, new_key=True)
        if current.cancel_requested:
            changes.cancel(current)
        else:
            _requeue(current, changes)


def require_calls_ended(doubt: Doubt, changes: Changes) -> None:
    if open_until := doubt.open_until(changes.now):
        message = _("The provider may still be working on it. Check there again after %(time)s.")
        raise NotPossible(message % {"time": f"{timezone.localtime(open_until):%H:%M:%S}"})


def _require_awaiting_decision(label: Label) -> None:
    if not label.awaits_decision:
        raise NotPossible(_("This label no longer waits for a decision."))


def supply_file(label: Label, content: bytes, actor: str) -> None:
    require_printable(content)
    with locked_label(label, actor) as (current, changes):
        if not (current.is_unfinished and current.step == Step.BOUGHT) or current.awaits_number:
            raise NotPossible(_("This label is not waiting for a file."))
        changes.mark_ready(current, content)


def require_printable(content: bytes) -> None:
    try:
        documents.check_file(content)
    except documents.BadFile as error:
        raise NotPossible(str(error)) from error


def note_printed(labels: Iterable[Label], actor: str, again: bool) -> None:
    changes = Changes(clock.now(), actor)
    for label in labels:
        changes.add_event(label, Event.Kind.REPRINTED if again else Event.Kind.PRINTED)
    changes.save()
