"""Columns that show whether an order is paid or sent, but only in a file that has no status to say so."""

from packages_app.imports.guess import Guess, Meanings


def map_marks(guess: Guess, meanings: Meanings) -> None:
    """Call this once the statuses are mapped."""
    sample, street = guess.table.sample, guess.recipient_column("street1", "whole_address")
    if street is None or guess.filled("status"):
        return
    for column, meaning in meanings.items():
        if not (meaning.is_bare and sample.values(column)):
            continue
        if meaning.concept == "paid_on" and not guess.filled("paid_on", "payment_status", "transaction_status"):
            guess.mapping[column] = "paid_on"
        # A day that is only planned would be given for every order.
        elif meaning.concept == "shipped_or_planned" and not guess.filled("shipped_on"):
            if len(sample.pairs(column, street)) < sum(map(bool, sample.cells(street))):
                guess.mapping[column] = "shipped_on"
                guess.ask_whether("shipped_on", column)
