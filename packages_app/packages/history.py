"""A package's history: the events and calls of its label, and of the labels that corrections replaced."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from labels.models import Attempt, Event, Label, Outcome
from labels.money import Money
from packages_app.models import Package
from packages_app.packages.measures import money

MAX_EVENTS = 40
MAX_ATTEMPTS = 20  # A separate limit, so that the calls of a long outage do not push out the events.
MAX_EDITS = 20
EVENT_TONES = {"ready": "success", "needs_attention": "error", "spare_purchase": "warning"}
ATTEMPT_TONES = {"": "", Outcome.DONE: "", Outcome.REFUSED: "error"}


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    at: datetime
    title: str
    details: tuple[str, ...] = ()
    tone: str = ""


@dataclass(frozen=True, slots=True)
class History:
    entries: list[HistoryEntry]  # Newest first.
    shortened: bool


def package_history(package: Package, *, for_admin: bool) -> History:
    ids = _label_ids(package.label)
    # A change to pending is left out, because the event that caused it is shown.
    shown_events = Event.objects.filter(label_id__in=ids).exclude(kind=Event.Kind.PENDING)
    events = list(shown_events.order_by("-pk")[: MAX_EVENTS + 1])
    calls = Attempt.objects.filter(label_id__in=ids).select_related("provider")
    attempts = list(calls.order_by("-pk")[: MAX_ATTEMPTS + 1])
    entries = [_event_entry(event, package) for event in events[:MAX_EVENTS]]
    entries += (_attempt_entry(attempt, for_admin) for attempt in attempts[:MAX_ATTEMPTS])
    entries += _handover_entries(package)
    entries += _price_entries(package.label)
    entries += (
        _entry(each.at, _("To be shipped anyway"), each.actor, each.get_warning_display(), tone="warning")
        for each in package.ship_decisions.all()
    )
    entries.sort(key=lambda entry: entry.at, reverse=True)
    entries.append(_entry(package.created_at, _("Registered"), package.created_by))
    return History(entries, shortened=len(events) > MAX_EVENTS or len(attempts) > MAX_ATTEMPTS)


def _handover_entries(package: Package) -> Iterator[HistoryEntry]:
    if package.loaded_at:
        handover = package.loaded.handover
        yield _entry(package.loaded_at, _("Loaded"), package.loaded.loaded_by, str(handover))
        if handover.closed_at:
            yield _entry(handover.closed_at, _("Shipped"), handover.closed_by, str(handover), tone="success")


def _price_entries(label: Label | None) -> Iterator[HistoryEntry]:
    if not (label and label.bought_at and label.price is not None and (shipment := label.readable_shipment)):
        return
    paid = Money(label.price, label.currency)
    shown = shipment.quoted if label.approved_price is None else Money(label.approved_price, label.currency)
    if shown and shown != paid:
        amounts = {"paid": money(paid.amount, paid.currency), "shown": money(shown.amount, shown.currency)}
        detail = _("It cost %(paid)s, and %(shown)s was shown") % amounts
        yield _entry(label.bought_at, _("The price changed"), detail, tone="warning")


def _label_ids(label: Label | None) -> list[int]:
    if label is None:
        return []
    ids, replaced_id = [label.pk], label.replaces_id
    while replaced_id and len(ids) <= MAX_EDITS:
        ids.append(replaced_id)
        replaced_id = Label.objects.values_list("replaces_id", flat=True).get(pk=replaced_id)
    return ids


def _entry(at: datetime, title: str, *details: str, tone: str = "") -> HistoryEntry:
    return HistoryEntry(at, title, tuple(filter(None, details)), tone)


def _event_entry(event: Event, package: Package) -> HistoryEntry:
    if event.kind == Event.Kind.CANCELLED and event.label_id != package.label_id:
        return _entry(event.at, _("Edited"), event.actor)
    return _entry(
        event.at, event.get_kind_display(), event.actor, event.translated_note, tone=EVENT_TONES.get(event.kind, "")
    )


def _attempt_entry(attempt: Attempt, for_admin: bool) -> HistoryEntry:
    if attempt.is_restore_placeholder:
        return _entry(attempt.deadline, _("Restored from a backup"), tone="warning")
    title = _("%(call)s at %(provider)s: %(outcome)s") % {
        "call": attempt.get_call_display(),
        "provider": attempt.provider.name,
        "outcome": (attempt.get_outcome_display() or _("No answer yet")).lower(),
    }
    status = f"HTTP {attempt.http_status}" if attempt.http_status else ""
    duration = "" if attempt.duration_ms is None else f"{attempt.duration_ms} ms"
    tone = ATTEMPT_TONES.get(attempt.outcome, "warning")
    technical = (status, duration) if for_admin else ()
    return _entry(attempt.started_at, title, attempt.message.rstrip("."), *technical, tone=tone)
