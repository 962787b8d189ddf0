"""Turn what an admin ticked, or a provider's export, into a proposal for many labels in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Max, Min, QuerySet

from labelkeep.status import provider_export
from labels.models import Attempt, Label, Provider, Status, Step
from labels.models.label import UNFINISHED
from labels.purchase import restoring
from labels.purchase.settling import Finding, version_of


@dataclass
class Proposal:
    findings: list[Finding]
    unclear: list[int] = field(default_factory=list)
    # The rest describes an export: the time that it must cover, and how many known purchases of that time it lacks.
    period: tuple[datetime, datetime] | None = None
    known_but_unlisted: int = 0


def awaiting_decision() -> QuerySet[Label]:
    return Label.objects.filter(status=Status.NEEDS_ATTENTION, step=Step.BUY_SENT)


def from_ticks(ticked: set[int], numbers: Mapping[int, str], versions: Mapping[int, str]) -> Proposal:
    """A tracking number says that the label was bought, whether or not it is ticked."""
    chosen = [pk for pk in sorted(versions) if pk in ticked or numbers.get(pk)]
    return Proposal([Finding(pk, versions[pk], numbers.get(pk, "")) for pk in chosen])


def from_export(provider: Provider, content: bytes) -> Proposal:
    # Those still pending are matched too, since a listed purchase could be theirs.
    in_doubt = provider.labels.filter(status__in=UNFINISHED, step=Step.BUY_SENT)
    versions = {label.pk: version_of(label) for label in in_doubt.only("key", "attempt_count", "provider")}
    matches = provider_export.match(content, in_doubt)
    # After a restore it may have been bought at any provider, so its absence from one export proves nothing.
    restored = set(restoring.in_doubt().values_list("pk", flat=True))
    absent = [pk for pk in matches.absent if pk in versions and pk not in restored]
    proposal = Proposal(
        [Finding(pk, versions[pk], number, link) for pk, number, link in matches.bought if pk in versions]
        + [Finding(pk, versions[pk]) for pk in absent],
        unclear=[*matches.unclear, *restored.intersection(matches.absent)],
    )
    calls = Attempt.objects.filter(unsettled=True, label__in=in_doubt).exclude(url="")
    sent = calls.aggregate(first=Min("started_at"), last=Max("started_at"))
    if absent and sent["first"]:
        proposal.period = sent["first"], sent["last"]
        # A label from before the first in doubt is left out, so that the search stays on the primary key.
        known = provider.labels.filter(pk__gte=min(versions), status=Status.READY, bought_at__range=proposal.period)
        numbers = set(known.values_list("tracking_number", flat=True))
        proposal.known_but_unlisted = len(numbers - provider_export.tracking_numbers(content))
    return proposal
