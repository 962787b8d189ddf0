"""A restored database has forgotten whatever was bought after its backup, so it may buy nothing on its own word."""

import uuid
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.jobs.wake_up import wake_worker
from labels.models import Attempt, Call, Event, Health, Label, Outcome, Provider, Reason, RestorePause, Status, Step
from labels.providers.base import Purchase, Traits
from labels.purchase.actions import change_unfinished, file_required
from labels.purchase.changes import Changes

WHY = "The database was restored from a backup, and this label may have been bought after that backup was taken."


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
    """It may have been bought under another key, draft or provider, so neither a repeat nor a "no" can be trusted."""
    providers = Provider.objects.in_bulk()

    def doubt(label: Label, changes: Changes) -> None:
        if label.is_bought:
            return
        provider = providers[label.provider_id]
        terms = provider.adapter.traits(provider)
        can_ask = ask and terms.askable and _is_known_there(label, provider)
        changes.add(
            Attempt(
                label=label,
                provider=provider,
                call=Call.BUY,
                url="",  # See `Attempt.is_restore_placeholder`.
                account=provider.account if can_ask else uuid.uuid4(),  # Nobody asks an unknown account.
                key=label.key,
                traits=asdict(Traits(route=terms.route, key_lifetime_s=0, settle_s=0)),
                started_at=since,
                deadline=changes.now,
                outcome=Outcome.IN_DOUBT,
                message=WHY,
                unsettled=True,
            )
        )
        label.step, label.unsettled_since, label.failures, label.strikes = Step.BUY_SENT, None, 0, 0
        if can_ask:
            label.priority = max(label.priority, Label.URGENT + 1)
            changes.wait(label, changes.now, Reason.IN_DOUBT, WHY)
        else:
            changes.needs_attention(label, Reason.IN_DOUBT, WHY)

    change_unfinished(labels, "", doubt)


def _is_known_there(label: Label, provider: Provider) -> bool:
    if provider.adapter.looks_up_by_key:
        return True
    return bool(label.draft) and label.account == provider.account


def in_doubt() -> QuerySet[Label]:
    stand_ins = Attempt.objects.filter(unsettled=True, url="")
    unfinished = Label.objects.filter(status__in=[Status.PENDING, Status.NEEDS_ATTENTION], step=Step.BUY_SENT)
    return unfinished.filter(pk__in=stand_ins.values("label"))


def decide_many(verdicts: Mapping[int, Purchase | None], actor: str) -> int:
    """By label id, what a person found at the provider; None where it was not bought. Returns how many changed."""
    decided = []

    def decide(label: Label, changes: Changes) -> None:
        if label.pk not in verdicts or not label.awaits_decision:
            return
        decided.append(label.pk)
        if purchase := verdicts[label.pk]:
            _adopt(label, purchase, changes)
            return
        changes.note(label, Event.Kind.DECIDED, _("It was not bought: the provider’s export does not list it."))
        changes.end_doubt(label, start_afresh=True)
        if label.cancel_requested:
            changes.cancel(label)
        else:
            label.priority, label.waiting_since = Label.URGENT + 1 + len(decided), changes.now
            changes.wait(label, changes.now)

    change_unfinished(in_doubt(), actor, decide)
    return len(decided)


def _adopt(label: Label, purchase: Purchase, changes: Changes) -> None:
    changes.note(label, Event.Kind.DECIDED, _("It was bought: the provider’s export lists it."))
    lacks_file = not purchase.file_url and not label.provider.adapter.offline and file_required(label)
    label.draft, label.price = {}, None  # It may have been bought at another rate.
    # An empty file keeps `adopt` from drawing a label in place of the carrier's.
    found = Purchase(
        tracking_number=purchase.tracking_number, file_url=purchase.file_url, file=b"" if lacks_file else None
    )
    changes.adopt(label, label.provider, found)
    if lacks_file:
        changes.needs_attention(label, Reason.FILE_MISSING, _("Download it from the provider and attach it."))
