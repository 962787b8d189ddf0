"""Asking whether the labels that went to a print dialog came out."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Max, Q
from django.utils import timezone

from packages_app.models import Package, Printout

ASK_EVERYONE_AFTER = timedelta(minutes=15)  # Whoever printed may have left, and the buyers wait for their tracking.
MAX_QUESTIONS = 3
NAMES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class PrintQuestion:
    asked_of: str
    count: int
    last_id: int  # An answer does not cover what was printed after its question was shown.
    names: list[str]

    @property
    def unnamed(self) -> int:
        return self.count - len(self.names)


def questions_for(username: str) -> list[PrintQuestion]:
    """One for each person who has not answered, the reader's own first."""
    due = Printout.objects.unanswered().filter(Q(asked_of=username) | Q(at__lt=timezone.now() - ASK_EVERYONE_AFTER))
    by_person = due.values_list("asked_of").annotate(Count("pk"), Max("pk")).order_by("asked_of")
    return [
        PrintQuestion(person, count, last_id, _latest_names(person, last_id))
        for person, count, last_id in sorted(by_person, key=lambda row: row[0] != username)[:MAX_QUESTIONS]
    ]


def _latest_names(person: str, last_id: int) -> list[str]:
    latest = Printout.objects.unanswered().filter(asked_of=person, pk__lte=last_id).order_by("-pk")[:NAMES_SHOWN]
    packages = Package.objects.filter(pk__in=latest.values("package")).only("reference").order_by("pk")
    return [each.reference or each.ticket_code for each in packages]
