"""Move a provider's waiting labels to another, for when the truck cannot wait."""

from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.models import Label, Provider
from labels.providers.shipment_checks import shipment_problems
from labels.purchase.actions import NotPossible, change_unfinished
from labels.purchase.changes import Changes


@dataclass
class Moved:
    count: int = 0
    skipped: list[tuple[Label, str]] = field(default_factory=list)  # Each with why.


def move(labels: QuerySet[Label], target: Provider, actor: str) -> Moved:
    """An admin may do what failover never does, such as going from postage to house labels. Doubt still stays."""
    if target.archived:
        raise NotPossible(_("%(name)s is archived.") % {"name": target.name})
    providers, moved = Provider.objects.in_bulk(), Moved()

    def move_one(label: Label, changes: Changes) -> None:
        source = providers[label.provider_id]
        if why := _why_it_stays(label, source, target):
            moved.skipped.append((label, why))
        else:
            changes.move(label, source, target)
            moved.count += 1

    change_unfinished(labels.exclude(provider=target), actor, move_one)
    return moved


def _why_it_stays(label: Label, source: Provider, target: Provider) -> str:
    if label.is_bought:
        return _("It is bought, and only its file is missing.")
    if not label.is_unbought:
        return _("It may have been bought.")
    if source.test != target.test:
        return _("Labels never move between a test account and a live one.")
    if label.shipment.named_service and source.kind != target.kind:
        return _("It names a service, which another kind of provider would not know. Fix the package instead.")
    return " ".join(shipment_problems(target, label.shipment).values())
