"""Guess each column's target from its header, its values and the other columns."""

from itertools import islice

from packages_app.imports.address_columns import map_address, without_false_parts
from packages_app.imports.cells import clean_cell
from packages_app.imports.guess import Guess
from packages_app.imports.meanings import RANK_PENALTY, column_meanings
from packages_app.imports.reference_columns import map_reference
from packages_app.imports.result import ColumnQuestion, UnusedColumn
from packages_app.imports.status_columns import map_marks
from packages_app.imports.table import Table
from packages_app.imports.targets import ADDRESS_PARTS, TARGETS
from packages_app.imports.unknown_columns import map_unknown_columns
from packages_app.imports.vocabulary import keyword_in, status_in
from packages_app.imports.weight_columns import WEIGHT_TARGETS, map_weights

SHARED_TARGETS = ("status", "options", "shipped_on", "cancelled_on")  # Every column for one of these is read.
MAX_NAMED_STATUSES = 20


def guess_mapping(table: Table) -> dict[int, str]:
    return dict(sorted(_guess(table).mapping.items()))


def open_questions(table: Table, mapping: dict[int, str]) -> list[ColumnQuestion]:
    """The doubts about the guess that this mapping leaves unanswered."""
    guess = _guess(table)
    return [
        question
        for question in guess.questions
        if all(mapping.get(column) == guess.mapping.get(column) for column in question.columns)
        and (question.target in guess.mapping.values() or question.target not in mapping.values())
    ]


def unused_columns(table: Table, mapping: dict[int, str]) -> list[UnusedColumn]:
    return [
        UnusedColumn(column, header, examples[0])
        for column, header in enumerate(table.headers)
        if mapping.get(column) not in TARGETS and (examples := table.examples(column))
    ]


def unknown_statuses(table: Table, mapping: dict[int, str]) -> list[str]:
    """The words in its status columns that mean nothing to the reader, and so stop no order."""
    columns = [column for column, target in mapping.items() if target in ("status", "payment_status")]
    cells = dict.fromkeys(clean_cell(row[c]) for _number, row in table.rows for c in columns if c < len(row))
    unknown = (
        cell for cell in cells if cell and cell not in table.headers and not (status_in(cell) or keyword_in(cell))
    )
    return list(islice(unknown, MAX_NAMED_STATUSES))


def _guess(table: Table) -> Guess:
    guess = Guess(table)
    meanings = without_false_parts(guess, column_meanings(table))
    map_address(guess, meanings)
    map_reference(guess, meanings)
    # Prefer a column that has values, then the vocabulary's order. The seller's note never stands in for the buyer's.
    ranked = sorted(meanings, key=lambda c: (meanings[c].concept != "note" and not table.examples(c), meanings[c].rank))
    for column in ranked:
        target = meanings[column].concept
        is_left = target in TARGETS and target not in (*ADDRESS_PARTS, *WEIGHT_TARGETS, "reference", "paid_on")
        if is_left and (target in SHARED_TARGETS or not guess.columns(target)):
            guess.mapping[column] = target
    for column in guess.filled("signature"):
        if meanings[column].rank >= RANK_PENALTY:  # Its header could mean something else, and a signature costs money.
            guess.ask_whether("signature", column)
    map_weights(guess, meanings)
    map_unknown_columns(guess, meanings)
    map_marks(guess, meanings)
    return guess
