"""Choose the columns that mark an order as paid or sent, where no status says so."""

from packages_app.imports.guess import Guess, Meanings
from packages_app.imports.values import Kind
from packages_app.imports.vocabulary import keyword_in


def map_marks(guess: Guess, meanings: Meanings) -> None:
    """Call this once the statuses are mapped."""
    sample, street = guess.table.sample, guess.recipient_column("street1", "whole_address")
    if street is None:
        return
    has_status = bool(guess.filled("status"))
    for column, meaning in meanings.items():
        if not (meaning.is_bare and sample.values(column)):
            continue
        if meaning.concept == "paid_on" and not guess.filled("paid_on", "payment_status", "transaction_status"):
            # An order that is paid on delivery or by invoice has no date either, but its status releases it.
            if not has_status or "no" in map(keyword_in, sample.values(column)):
                guess.mapping[column] = "paid_on"
        elif meaning.concept == "shipped_or_planned" and not (has_status or guess.filled("shipped_on")):
            # A day that is only planned would be given for every order.
            is_partly_filled = len(sample.pairs(column, street)) < sum(map(bool, sample.cells(street)))
            if is_partly_filled or sample.kind(column) == Kind.YES_OR_NO:
                guess.mapping[column] = "shipped_on"
                guess.ask_whether("shipped_on", column)
