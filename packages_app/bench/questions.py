"""Asking whether the labels that went to a print dialog came out."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Max, Q
from django.utils import timezone

from packages_app.bench import printouts
from packages_app.models import Printout
from packages_app.models.printout import PrintoutQuerySet

ASK_EVERYONE_AFTER = timedelta(minutes=15)  # Whoever printed may have left, and the buyers wait for their tracking.
MAX_QUESTIONS = 3
NAMES_SHOWN = 3


@dataclass(frozen=True, slots=True)
class PrintQuestion:
    asked_of: str
    count: int
    last_id: int  # An answer does not cover what was printed after its question was shown.
    names: list[str]  # Of the last few.
    in_last_print: int

    @property
    def unnamed(self) -> int:
        return self.count - len(self.names)


def questions_for(username: str) -> list[PrintQuestion]:
    """One for each person who has not answered, the reader's own first."""
    due = Printout.objects.unanswered().filter(Q(asked_of=username) | Q(at__lt=timezone.now() - ASK_EVERYONE_AFTER))
    by_person = due.values_list("asked_of").annotate(Count("pk"), Max("pk")).order_by("asked_of")
    return [
        PrintQuestion(person, count, last_id, _last_names(person, last_id), _last_print(person, last_id).count())
        for person, count, last_id in sorted(by_person, key=lambda row: row[0] != username)[:MAX_QUESTIONS]
    ]


def answer_question(person: str, last_id: int, actor: str, *, did_print: bool) -> None:
    """No covers only the last print. The earlier ones may be on their boxes, so they are asked about next."""
    printouts.answer((_asked if did_print else _last_print)(person, last_id), actor, did_print=did_print)


def _asked(person: str, last_id: int) -> PrintoutQuerySet:
    return Printout.objects.unanswered().filter(asked_of=person, pk__lte=last_id)


def _last_print(person: str, last_id: int) -> PrintoutQuerySet:
    key = Printout.objects.filter(pk=last_id).values_list("request_key", flat=True).first()
    return _asked(person, last_id).filter(request_key=key)


def _last_names(person: str, last_id: int) -> list[str]:
    last = _asked(person, last_id).select_related("package").only("package__reference").order_by("-pk")[:NAMES_SHOWN]
    return [each.package.reference or each.package.ticket_code for each in last][::-1]
