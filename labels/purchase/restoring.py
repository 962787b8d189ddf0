"""A restored database lacks the purchases made after its backup, so purchases pause until an admin confirms."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.jobs.wake_up import wake_worker
from labels.models import Attempt, CallKind, Event, Health, Label, Outcome, Provider, Reason, RestorePause, Status, Step
from labels.providers.base import Purchase, Traits
from labels.purchase.actions import file_required, for_each_unfinished
from labels.purchase.changes import Changes

RESTORE_MESSAGE = (
    "The database was restored from a backup, and this label may have been bought after that backup was taken."
)


@transaction.atomic
def pause() -> None:
    RestorePause.objects.get_or_create(pk=1)
    Health.objects.update(awaits_restore=True)


@transaction.atomic
def resume() -> None:
    RestorePause.objects.all().delete()
    Health.objects.update(awaits_restore=False)
    wake_worker()


def put_in_doubt(labels: QuerySet[Label], since: datetime, *, ask: bool) -> None:
    """Mark unbought labels as possibly bought. With `ask`, they are looked up where the provider allows it.

    Each may have been bought under another key, draft or provider, so it is never resent and "not found" is not final.
    """
    providers = Provider.objects.in_bulk()

    def put_one_in_doubt(label: Label, changes: Changes) -> None:
        if label.is_bought:
            return
        provider = providers[label.provider_id]
        traits = provider.adapter.traits(provider)
        can_look_up = ask and traits.askable and _provider_can_find(label, provider)
        changes.add(
            Attempt(
                label=label,
                provider=provider,
                call=CallKind.BUY,
                url="",  # See `Attempt.is_restore_placeholder`.
                account=provider.account if can_look_up else uuid.uuid4(),  # An unknown account prevents look-ups.
                key=label.key,
                traits=asdict(Traits(route=traits.route, key_lifetime_s=0, settle_s=0)),
                started_at=since,
                deadline=changes.now,
                outcome=Outcome.IN_DOUBT,
                message=RESTORE_MESSAGE,
                unsettled=True,
            )
        )
        label.step, label.unsettled_since, label.failures, label.strikes = Step.BUY_SENT, None, 0, 0
        if can_look_up:
            label.priority = max(label.priority, Label.URGENT + 1)
            changes.schedule(label, changes.now, Reason.IN_DOUBT, RESTORE_MESSAGE)
        else:
            changes.mark_needs_attention(label, Reason.IN_DOUBT, RESTORE_MESSAGE)

    for_each_unfinished(labels, "", put_one_in_doubt)


def _provider_can_find(label: Label, provider: Provider) -> bool:
    if provider.adapter.looks_up_by_key:
        return True
    return bool(label.draft) and label.account == provider.account


def in_doubt() -> QuerySet[Label]:
    placeholders = Attempt.objects.filter(unsettled=True, url="")
    unfinished = Label.objects.filter(status__in=[Status.PENDING, Status.NEEDS_ATTENTION], step=Step.BUY_SENT)
    return unfinished.filter(pk__in=placeholders.values("label"))


def decide_many(purchases: Mapping[int, Purchase | None], actor: str) -> int:
    """`purchases` maps a label's id to its purchase, or to None if it was not bought. Returns the number decided."""
    decided = []

    def decide(label: Label, changes: Changes) -> None:
        if label.pk not in purchases or not label.awaits_decision:
            return
        decided.append(label.pk)
        if purchase := purchases[label.pk]:
            _mark_bought(label, purchase, changes)
            return
        changes.add_event(label, Event.Kind.DECIDED, _("It was not bought: the provider’s export does not list it."))
        changes.clear_doubt(label, new_key=True)
        if label.cancel_requested:
            changes.cancel(label)
        else:
            label.priority, label.waiting_since = Label.URGENT + 1 + len(decided), changes.now
            changes.schedule(label, changes.now)

    for_each_unfinished(in_doubt(), actor, decide)
    return len(decided)


def _mark_bought(label: Label, purchase: Purchase, changes: Changes) -> None:
    changes.add_event(label, Event.Kind.DECIDED, _("It was bought: the provider’s export lists it."))
    lacks_file = not purchase.file_url and not label.provider.adapter.offline and file_required(label)
    label.draft, label.price = {}, None  # It may have been bought at another rate.
    # An empty file keeps `mark_bought` from drawing a label in place of the carrier's.
    found = Purchase(
        tracking_number=purchase.tracking_number, file_url=purchase.file_url, file=b"" if lacks_file else None
    )
    changes.mark_bought(label, label.provider, found)
    if lacks_file:
        changes.mark_needs_attention(label, Reason.FILE_MISSING, _("Download it from the provider and attach it."))
