"""A restored database lacks the purchases made after its backup, so purchases pause until an admin confirms."""

import uuid
from dataclasses import asdict
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from labels.jobs.wake_up import wake_worker
from labels.models import Attempt, CallKind, Health, Label, Outcome, Provider, Reason, RestorePause, Step
from labels.models.label import UNFINISHED
from labels.providers.base import Traits
from labels.purchase.actions import for_each_unfinished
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
    unfinished = Label.objects.filter(status__in=UNFINISHED, step=Step.BUY_SENT)
    return unfinished.filter(pk__in=placeholders.values("label"))
