"""Filled columns whose header is not understood, but which look like part of the address, a contact or a status."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from packages_app.imports import values
from packages_app.imports.guess import Guess, Meanings
from packages_app.imports.reference_columns import suggest_reference
from packages_app.imports.targets import ADDRESS_TARGETS, BILLING_PREFIX, CITY_PARTS, missing_parts
from packages_app.imports.values import Kind
from packages_app.imports.vocabulary import concepts_within, is_about_something_else, keyword_in, status_in
from packages_app.imports.weight_columns import suggest_quantity
from packages_app.validation.states import is_coded_state

STREET_PARTS = ("street1", "number", "street2", "street3")
MAX_ADDRESS_SPAN = 10
MIN_SHARE = 0.8
LOOKS_LIKE: dict[str, Callable[[str], bool]] = {
    "email": values.is_email,
    "phone": values.is_written_phone,
    "country": values.is_country,
    "state": is_coded_state,
    "postal_code": values.is_postcode,
    "street1": values.is_street,
    "name": values.is_full_name,
    "city": values.is_place,
}


def map_unknown_columns(guess: Guess, meanings: Meanings) -> None:
    table = guess.table
    unknown = [
        column
        for column, header in enumerate(table.headers)
        if column not in meanings and table.sample.values(column) and not is_about_something_else(header)
    ]
    has_known_address = bool(guess.columns(*ADDRESS_TARGETS))
    for column in unknown:
        _map_status(guess, column)
    if has_known_address:
        suggest_reference(guess, meanings, unknown)
        suggest_quantity(guess, unknown)
    for column in unknown:
        if column not in guess.mapping and has_known_address:
            _map_by_a_word(guess, column)
    by_values = _map_by_values(guess, [column for column in unknown if column not in guess.mapping])
    if not has_known_address:  # With no header to lean on, the questions only suggest the columns.
        for column in by_values:
            del guess.mapping[column]
        return
    for column in unknown:
        if column not in guess.mapping and _is_inside_address(guess, column) and _may_be_printed(guess, column):
            message = _("The column “%(first)s” may be part of the address, and is not used. Check the columns.")
            guess.ask("street2", message, column)


def _map_status(guess: Guess, column: int) -> None:
    sample, concepts = guess.table.sample, concepts_within(guess.table.headers[column])
    if not concepts.isdisjoint(("email", "quantity", "note")) or sample.kind(column) == Kind.NUMBER:
        return
    statuses = set(map(status_in, sample.values(column)))
    is_a_mark = sample.kind(column) == Kind.DATE or sample.share(column, keyword_in) >= MIN_SHARE
    if is_a_mark and (target := next((each for each in ("shipped_on", "cancelled_on") if each in concepts), "")):
        guess.mapping[column] = target
    # "Completed" and "failed" alone could be about anything.
    elif statuses & {"shipped", "cancelled", "refunded", "unpaid"} and (
        "status" in concepts or sample.share(column, _is_status_word) >= MIN_SHARE
    ):
        guess.mapping[column] = "status"


def _is_status_word(cell: str) -> bool:
    """A short phrase such as "Canceled by buyer" counts, and a sentence that merely has such a word does not."""
    words = cell.split()
    return bool(keyword_in(cell) or (len(words) <= 4 and keyword_in(words[0]) in ("cancelled", "refunded")))


def _map_by_a_word(guess: Guess, column: int) -> None:
    """A header such as "Best phone to reach you" has one word that is understood."""
    concepts, kind = concepts_within(guess.table.headers[column]), guess.table.sample.kind(column)
    for part, its_kind in (("email", Kind.EMAIL), ("phone", Kind.PHONE)):
        if part in concepts:
            if kind == its_kind and guess.recipient_column(part) is None:
                guess.mapping[column] = part
            return
    if not _may_be_printed(guess, column) or not concepts.isdisjoint(("status", "note", "id", "order_value")):
        return
    prefix = "" if guess.filled("street1") or not guess.filled(BILLING_PREFIX + "street1") else BILLING_PREFIX
    free = (
        part
        for part in ("company", "postal_code", "city", "district", "state", "country", "street1")
        if part in concepts and guess.recipient_column(part) is None
    )
    if part := next(free, "street2" if not concepts.isdisjoint(STREET_PARTS) else ""):
        guess.mapping[column] = prefix + part
        guess.ask_whether(prefix + part, column)


def _map_by_values(guess: Guess, columns: list[int]) -> list[int]:
    """Give each part that no header names to a column that looks like it, and ask."""
    sample, mapped = guess.table.sample, []
    wanted = {*missing_parts(guess.mapping), "email", "phone", "country", "state", "postal_code"}
    for part, looks_like in LOOKS_LIKE.items():
        shared = CITY_PARTS[1:] if part in ("state", "postal_code") else ()
        if part not in wanted or guess.recipient_column(part, *shared) is not None:
            continue
        fitting = [c for c in columns if c not in guess.mapping and sample.share(c, looks_like) >= MIN_SHARE]
        street = guess.recipient_column("street1")
        if part in ("country", "state", "postal_code") and street is not None:
            # Many codes and numbers look like these, but a name that is spelled out counts anywhere.
            fitting = [c for c in fitting if 0 < c - street <= MAX_ADDRESS_SPAN / 2 or sample.share(c, values.is_place)]
            fitting = [] if guess.columns(part, BILLING_PREFIX + part) else fitting
        if fitting:
            # A name stands before its street, and the rest after it.
            column = min(fitting, key=lambda c: ((c < (street or 0)) != (part == "name"), abs(c - (street or 0))))
            if part == "postal_code" and street is None:
                column = fitting[-1]  # An order's number usually comes first.
            guess.mapping[column] = part
            guess.ask_whether(part, column)
            mapped.append(column)
        elif part in missing_parts(guess.mapping):
            guess.ask(part, _("No column seems to hold “%(field)s”. Say which one does."))
    return mapped


def _is_inside_address(guess: Guess, column: int) -> bool:
    street = guess.recipient_column("street1")
    if street is None or not concepts_within(guess.table.headers[column]).isdisjoint(("state", "country")):
        return False
    prefix = BILLING_PREFIX if guess.mapping[street].startswith(BILLING_PREFIX) else ""
    parts = guess.columns(*(prefix + part for part in (*STREET_PARTS, *CITY_PARTS, "postal_code", "state")))
    near = [each for each in parts if abs(each - street) <= MAX_ADDRESS_SPAN]
    return min(near) < column < max(near) or guess.mapping.get(column - 1) == prefix + "number"


def _may_be_printed(guess: Guess, column: int) -> bool:
    """Text or a small number, which no mapped column repeats."""
    sample = guess.table.sample
    if sample.kind(column) not in (Kind.TEXT, Kind.NUMBER) or sample.share(column, status_in) > 0.5:
        return False
    is_short = sample.share(column, lambda cell: len(cell) < 4) > 0.5  # Any address contains an "A" or a "2".
    return is_short or not sample.repeats(column, guess.columns(*ADDRESS_TARGETS))
