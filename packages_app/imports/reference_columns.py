"""Choose the column of order numbers. Without one, each item of an order would get a label of its own."""

import re

from packages_app.imports.guess import Guess, Meanings
from packages_app.imports.values import Kind
from packages_app.imports.vocabulary import meanings_less_one_word

ORDER_NUMBER = re.compile(r"(?=.*\d)[#\w/-]{3,}")
NUMBER_CONCEPTS = ("id", "bare_number", "reference")


def map_reference(guess: Guess, meanings: Meanings) -> None:
    def preference(column: int) -> tuple[bool, bool, int]:
        return not guess.table.sample.values(column), not _fits(guess, column), meanings[column].rank

    columns = sorted((c for c in meanings if meanings[c].concept in ("reference", "order_id")), key=preference)
    if columns:
        guess.mapping[columns[0]] = "reference"
    if ids := [column for column in columns[1:] if meanings[column].concept == "order_id"]:
        guess.mapping[ids[0]] = "source_id"


def suggest_reference(guess: Guess, meanings: Meanings, unknown: list[int]) -> None:
    """Ask, since a customer's number in its place would make their next order look like the last."""
    headers = guess.table.headers
    # A "Document number" is an order's in accounting programs, and a buyer's tax number in Latin America.
    documents = [c for c, meaning in meanings.items() if meaning.concept == "document_number" and not meaning.role]
    for column in (*documents, *(column for column in unknown if _names_shop_and_order(headers[column]))):
        is_number = guess.table.sample.share(column, ORDER_NUMBER.fullmatch) == 1
        if is_number and not guess.filled("reference") and _fits(guess, column):
            guess.mapping[column] = "reference"
            guess.ask_whether("reference", column)


def _names_shop_and_order(header: str) -> bool:
    """As "Bandcamp transaction id" does, but not "Order batch" or "Account ref"."""
    return any(
        meaning.concept == "other_reference" or (meaning.role == "order" and meaning.concept in NUMBER_CONCEPTS)
        for meaning in meanings_less_one_word(header)
    )


def _fits(guess: Guess, column: int) -> bool:
    """An order's number is on every row that has an address, and differs from one address to the next."""
    sample, street = guess.table.sample, guess.recipient_column("street1", "whole_address")
    fits = sample.kind(column) not in (Kind.DATE, Kind.EMAIL, Kind.YES_OR_NO)
    if street is not None:
        pairs = sample.pairs(column, street)
        fits &= len(pairs) >= 0.8 * sum(map(bool, sample.cells(street)))
        fits &= len({number for number, _street in pairs}) > len({street for _number, street in pairs}) / 2
    return fits
