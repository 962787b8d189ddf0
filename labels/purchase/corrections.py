"""Correct a tracking number or a file that a person gave. What a provider gave is never changed."""

from django.utils.translation import gettext as _

from labels import documents
from labels.models import Event, Label, LabelFile, Status, Tracking, TrackingStage
from labels.purchase.actions import NotPossible, clean_number, locked_label, require_unused_number
from labels.purchase.changes import Changes


def number_was_typed(label: Label) -> bool:
    """A decision that a label was bought is recorded at the same instant as its purchase."""
    return label.bought_at is not None and label.events.filter(kind=Event.Kind.DECIDED, at=label.bought_at).exists()


def can_correct(label: Label) -> bool:
    if label.status != Status.READY or label.erased_at:
        return False
    made_ready_by_a_person = label.events.filter(kind=Event.Kind.READY).exclude(actor="")
    return number_was_typed(label) or (not label.drawn and made_ready_by_a_person.exists())


def correct(label: Label, tracking_number: str, file: bytes | None, actor: str) -> bool:
    """Without a `file`, the label keeps its own. Check a new one with `require_printable` first.

    Returns whether anything changed.
    """
    number = clean_number(tracking_number)
    with locked_label(label, actor) as (current, changes):
        if not can_correct(current):
            raise NotPossible(_("Only a tracking number or file that a person gave can be corrected."))
        is_new_number = number != current.tracking_number
        is_new_file = bool(file) and not LabelFile.objects.filter(label=current, content=file).exists()
        if file and is_new_file:
            _replace_file(current, file, changes)
        if is_new_number:
            _replace_number(current, number, changes)
    return is_new_number or is_new_file


def _replace_file(label: Label, file: bytes, changes: Changes) -> None:
    LabelFile.objects.update_or_create(label=label, defaults={"content": file})
    label.drawn = False
    changes.add_event(label, Event.Kind.DECIDED, _("The label's file was replaced."))


def _replace_number(label: Label, number: str, changes: Changes) -> None:
    if not number_was_typed(label):
        raise NotPossible(_("The provider gave this tracking number, so it cannot be changed."))
    if label.drawn and not documents.can_draw_number(number):
        raise NotPossible(_("Download the label's file from the provider and attach it."))
    require_unused_number(label, number)
    note = _("The tracking number was corrected from %(old)s to %(new)s.")
    changes.add_event(label, Event.Kind.DECIDED, note % {"old": label.tracking_number, "new": number})
    label.tracking_number = number
    # The scans so far are those of another parcel.
    Tracking.objects.filter(label=label).update(
        stage=TrackingStage.UNKNOWN,
        scans=[],
        checked_at=None,
        moved_at=None,
        last_error="",
        lease=None,
        due_at=changes.now,
    )
