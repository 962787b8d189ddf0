"""Move a provider's waiting labels to another provider, at an admin's request."""

from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.models import Label, Provider
from labels.providers.shipment_checks import shipment_problems
from labels.purchase.actions import NotPossible, for_each_unfinished
from labels.purchase.changes import Changes


@dataclass
class MoveResult:
    count: int = 0
    skipped: list[tuple[Label, str]] = field(default_factory=list)  # Each with the reason.


def move(labels: QuerySet[Label], target: Provider, actor: str) -> MoveResult:
    """Allows more than failover does, such as from postage to house labels. A label in doubt never moves."""
    if target.archived:
        raise NotPossible(_("%(name)s is archived.") % {"name": target.name})
    providers, result = Provider.objects.in_bulk(), MoveResult()

    def move_one(label: Label, changes: Changes) -> None:
        source = providers[label.provider_id]
        if reason := _reason_not_to_move(label, source, target):
            result.skipped.append((label, reason))
        else:
            changes.move(label, source, target)
            result.count += 1

    for_each_unfinished(labels.exclude(provider=target), actor, move_one)
    return result


def _reason_not_to_move(label: Label, source: Provider, target: Provider) -> str:
    if label.is_bought:
        return _("It is bought, and only its file is missing.")
    if not label.is_unbought:
        return _("It may have been bought.")
    if source.test != target.test:
        return _("Labels never move between a test account and a live one.")
    if label.shipment.named_service and source.kind != target.kind:
        return _("It names a service, which another kind of provider would not know. Fix the package instead.")
    return " ".join(shipment_problems(target, label.shipment).values())
