"""Decide many labels in doubt in one step."""

from collections.abc import Mapping

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.models import Event, Label, Reason
from labels.providers.base import Purchase
from labels.purchase.actions import file_required, for_each_unfinished
from labels.purchase.changes import Changes


def decide_many(labels: QuerySet[Label], purchases: Mapping[int, Purchase | None], actor: str) -> int:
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

    for_each_unfinished(labels, actor, decide)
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
