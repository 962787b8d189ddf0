"""Decide many labels in doubt in one step."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from labels.chunking import chunked
from labels.models import Attempt, Event, Label, Provider, Reason
from labels.providers.base import Purchase
from labels.purchase import queue
from labels.purchase.actions import NotPossible, file_required, for_each_unfinished, purchase_found, require_calls_ended
from labels.purchase.changes import Changes
from labels.purchase.planning import Doubt


@dataclass(frozen=True)
class Finding:
    """What a person found at the provider. With no tracking number, the label was not bought."""

    label_id: int
    version: str  # `version_of` the label that they looked for.
    tracking_number: str = ""
    file_url: str = ""


def version_of(label: Label) -> str:
    """Changes with each call to the provider, since a finding says nothing of a purchase that was sent after it."""
    return f"{label.key.hex[:12]}-{label.attempt_count}"


def numbers_in_use(numbers: Iterable[str]) -> set[str]:
    held: set[str] = set()
    for chunk in chunked(list(numbers)):
        held.update(Label.objects.filter(tracking_number__in=chunk).values_list("tracking_number", flat=True))
    return held


def settle(findings: Iterable[Finding], actor: str, *, by_export: bool) -> dict[int, str]:
    """Record the findings, and queue the labels that were not bought. Returns the reason for each label left as is."""
    settlement = _Settlement({finding.label_id: finding for finding in findings}, by_export)
    for chunk in chunked(sorted(settlement.findings)):
        labels = Label.objects.filter(pk__in=chunk)
        settlement.attempts = queue.unsettled_attempts(labels.only("step"))
        for_each_unfinished(labels, actor, settlement.decide)
    return settlement.left


def decide_many(labels: QuerySet[Label], purchases: Mapping[int, Purchase | None], actor: str) -> int:
    """Settle by an export. `purchases` has None for a label that was not bought. Returns the number decided."""
    findings = []
    for label in labels.only("key", "attempt_count"):
        if found := purchases.get(label.pk):
            findings.append(Finding(label.pk, version_of(label), found.tracking_number, found.file_url))
        elif label.pk in purchases:
            findings.append(Finding(label.pk, version_of(label)))
    return len(findings) - len(settle(findings, actor, by_export=True))


class _Settlement:
    def __init__(self, findings: dict[int, Finding], by_export: bool) -> None:
        self.findings, self.by_export = findings, by_export
        self.left = dict.fromkeys(findings, _("It changed meanwhile."))
        self.attempts: Mapping[int, list[Attempt]] = {}
        self._taken = numbers_in_use(filter(None, (finding.tracking_number for finding in findings.values())))
        self._providers = Provider.objects.in_bulk()
        self._needs_file: dict[int, bool] = {}  # By provider.
        self._priorities = itertools.count(Label.URGENT + 2)  # Behind the labels that operators wait for.

    def decide(self, label: Label, changes: Changes) -> None:
        finding = self.findings.get(label.pk)
        if not finding or not label.awaits_decision or finding.version != version_of(label):
            return
        label.provider = self._providers[label.provider_id]
        doubt = Doubt(self.attempts[label.pk], label.provider)
        try:
            if finding.tracking_number:
                self._mark_bought(label, finding, doubt, changes)
            else:
                self._mark_not_bought(label, doubt, changes)
        except NotPossible as refusal:
            self.left[label.pk] = str(refusal)
        else:
            del self.left[label.pk]

    def _mark_not_bought(self, label: Label, doubt: Doubt, changes: Changes) -> None:
        require_calls_ended(doubt, changes)
        unlisted = gettext_noop("It was not bought: the provider’s export does not list it.")
        changes.add_event(label, Event.Kind.DECIDED, unlisted if self.by_export else gettext_noop("It was not bought."))
        changes.clear_doubt(label, new_key=True)
        if label.cancel_requested:
            changes.cancel(label)
        else:
            label.failures, label.strikes = 0, 0
            label.priority, label.waiting_since = next(self._priorities), changes.now
            changes.schedule(label, changes.now)

    def _mark_bought(self, label: Label, finding: Finding, doubt: Doubt, changes: Changes) -> None:
        if finding.tracking_number in self._taken:
            raise NotPossible(_("Its tracking number belongs to another label."))
        self._taken.add(finding.tracking_number)
        listed = gettext_noop("It was bought: the provider’s export lists it.")
        changes.add_event(label, Event.Kind.DECIDED, listed if self.by_export else gettext_noop("It was bought."))
        if doubt.follows_restore:
            label.draft, label.price = {}, None  # It may have been bought at another rate.
        lacks_file = not finding.file_url and self._requires_file(label)
        # An empty file keeps `mark_bought` from drawing a label in place of the carrier's.
        purchase = purchase_found(label, doubt, finding.tracking_number)
        purchase = replace(purchase, file_url=finding.file_url, file=b"" if lacks_file else None)
        changes.mark_bought(label, label.provider, purchase)
        if lacks_file:
            changes.mark_needs_attention(label, Reason.FILE_MISSING, _("Download it from the provider and attach it."))

    def _requires_file(self, label: Label) -> bool:
        if label.cancel_requested or label.provider.adapter.offline:
            return False
        if label.provider_id not in self._needs_file:
            self._needs_file[label.provider_id] = file_required(label)
        return self._needs_file[label.provider_id]
