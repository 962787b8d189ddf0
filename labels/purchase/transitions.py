"""Carry out what `decide` says, for as long as that needs no call."""

from labels.models import Call, Label, Reason
from labels.purchase.changes import Changes
from labels.purchase.planning import Doubt, Verdict, next_move


def carry_out_verdicts(label: Label, doubt: Doubt, changes: Changes) -> Call | None:
    """Take every step that needs no call. Returns the call that comes next, if the label is still pending."""
    while True:
        match move := next_move(label, doubt, changes.now):
            case Verdict.FORGET_DOUBT:
                changes.end_doubt(label, start_afresh=False)
            case Verdict.CANCEL:
                changes.cancel(label)
                return None
            case Verdict.ASK_A_PERSON:
                changes.needs_attention(label, Reason.IN_DOUBT, _why_in_doubt(doubt))
                return None
            case _:
                return move


def _why_in_doubt(doubt: Doubt) -> str:
    cause = next((sent for sent in doubt.attempts if sent.is_restore_placeholder), doubt.attempts[0])
    return cause.message or "Labelkeep stopped while the purchase was under way."
