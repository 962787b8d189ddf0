"""Apply the transitions that `planning` chooses, which need no call to the provider."""

from labels.models import CallKind, Label, Reason
from labels.purchase.changes import Changes
from labels.purchase.planning import Doubt, Transition, plan_next


def apply_transitions(label: Label, doubt: Doubt, changes: Changes) -> CallKind | None:
    """Returns the call to make next, or None if the label is no longer pending."""
    while True:
        match planned := plan_next(label, doubt, changes.now):
            case Transition.CLEAR_DOUBT:
                changes.clear_doubt(label, new_key=False)
            case Transition.CANCEL:
                changes.cancel(label)
                return None
            case Transition.NEEDS_DECISION:
                changes.mark_needs_attention(label, Reason.IN_DOUBT, _doubt_message(doubt))
                return None
            case _:
                return planned


def _doubt_message(doubt: Doubt) -> str:
    cause = next((attempt for attempt in doubt.attempts if attempt.is_restore_placeholder), doubt.attempts[0])
    return cause.message or "Labelkeep stopped while the purchase was under way."
