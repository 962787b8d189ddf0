"""Choose the columns that mark an order as paid or sent, where no status says so."""

from django.utils import timezone

from packages_app.imports.dates import DateReader
from packages_app.imports.guess import Guess, Meanings
from packages_app.imports.values import Kind
from packages_app.imports.vocabulary import keyword_in


def map_marks(guess: Guess, meanings: Meanings) -> None:
    """Call this once the statuses are mapped."""
    street = guess.recipient_column("street1", "whole_address")
    if street is None:
        return
    for column, meaning in meanings.items():
        if not (meaning.is_bare and guess.table.sample.values(column)):
            continue
        if meaning.concept == "paid_on" and not guess.filled("paid_on", "payment_status", "transaction_status"):
            guess.mapping[column] = "paid_on"
        elif (
            meaning.concept == "shipped_or_planned"
            and not guess.filled("status", "shipped_on")
            and _may_mean_shipped(guess, column, street)
        ):
            guess.mapping[column] = "shipped_on"
            guess.ask_whether("shipped_on", column)


def _may_mean_shipped(guess: Guess, column: int, street: int) -> bool:
    """Days that are only planned would be given for every order, or be still to come."""
    sample = guess.table.sample
    if sample.kind(column) == Kind.YES_OR_NO:
        return True
    dates = DateReader(set(sample.values(column)), guess.table.headers[column])
    days = [moment.date() for moment in map(dates.read, sample.values(column)) if moment]
    are_marks = max(days) <= timezone.localdate() if days else sample.share(column, keyword_in) > 0
    return are_marks and len(sample.pairs(column, street)) < sum(map(bool, sample.cells(street)))
