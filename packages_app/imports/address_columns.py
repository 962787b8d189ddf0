"""Choose the columns of the delivery and billing addresses."""

import re
from collections import defaultdict
from statistics import median

from django.utils.translation import gettext as _

from packages_app.imports.guess import Guess, Meanings
from packages_app.imports.meanings import NO_MEANING, RANK_PENALTY, state_share
from packages_app.imports.sample import Sample
from packages_app.imports.targets import ADDRESS_PARTS, BILLING_PREFIX, CITY_PARTS, ITEM_COLUMNS, NAME_PARTS
from packages_app.imports.values import has_digit, is_country, is_handle
from packages_app.imports.vocabulary import HeaderMeaning
from packages_app.validation.text import folded

CONTACT_PARTS = ("phone", "phone_prefix", "email", "tax_id")
# A second column for one of these is either the same thing again or a reason to ask.
PRINTED_PARTS = ("name", "first_name", "company", "street1", "number", "district", "city", "postal_code", "state")
APARTMENT = re.compile(r"(?:#|[A-Za-z]+\.? ?)?\d{1,4}-?[A-Za-z]?")
MIN_ADDRESSES = 4  # With fewer, a value that repeats shows nothing.


def without_false_parts(guess: Guess, meanings: Meanings) -> Meanings:
    """Take out a "Name" that is a product's, and a whole address in one cell that other columns give in parts."""
    sample, result = guess.table.sample, dict(meanings)
    streets = [column for column, meaning in meanings.items() if meaning.concept == "street1" and sample.values(column)]
    for column, meaning in meanings.items():
        if meaning.concept == "name" and meaning.is_bare and _names_products(sample, column, meanings, streets):
            result[column] = HeaderMeaning("description", rank=RANK_PENALTY)
    delivery = {meaning.concept for meaning in meanings.values() if meaning.role == "delivery"}
    plain = [column for column in streets if not meanings[column].role]
    if plain and delivery.isdisjoint((*CITY_PARTS, "postal_code")):
        for column in (column for column in streets if meanings[column].role == "delivery"):
            if sample.pairs(plain[0], column) and sample.repeats(plain[0], [column]):
                result[column] = NO_MEANING
    return result


def map_address(guess: Guess, meanings: Meanings) -> None:
    parts = {column: meaning for column, meaning in meanings.items() if meaning.concept in ADDRESS_PARTS}
    by_target = _candidates_by_target(parts)
    located = [columns[0] for target, columns in by_target.items() if target in ("city", "postal_code", "country")]
    middle = median(located or [0])

    def preference(column: int) -> tuple[bool, bool, bool, int, float]:
        meaning, is_empty = parts[column], not guess.table.sample.values(column)
        return is_empty, not _fits(guess, column, meanings), not meaning.role, meaning.rank, abs(column - middle)

    rivals = []
    for target, columns in by_target.items():
        best, *others = sorted(columns, key=preference)
        guess.mapping[best] = target
        for other in others:
            if _adds_to(guess, guess.columns(target), other, parts):
                guess.mapping[other] = target
            elif guess.table.sample.values(other) and _fits(guess, other, meanings):
                rivals.append((target, best, other))
    for target, best, other in rivals:
        _settle(guess, target, best, other, parts)
    _complete_street(guess, meanings)
    _pair_phone_with_prefix(guess)
    _doubt_name(guess, meanings)
    _doubt_state(guess, meanings)


def _candidates_by_target(parts: Meanings) -> dict[str, list[int]]:
    delivery = {meaning.concept for meaning in parts.values() if meaning.role == "delivery"}
    # If there are two streets, the address columns without a qualifier are the billing address.
    two_addresses = {"", "delivery"} <= {meaning.role for meaning in parts.values() if meaning.concept == "street1"}
    taken = delivery.intersection(CONTACT_PARTS) | (set(NAME_PARTS) if delivery & {"name", "last_name"} else set())
    by_target = defaultdict(list)
    for column, meaning in parts.items():
        plain_is_billing = meaning.concept in taken or (two_addresses and meaning.concept not in CONTACT_PARTS)
        is_billing = meaning.role == "billing" or (not meaning.role and plain_is_billing)
        by_target[BILLING_PREFIX * is_billing + meaning.concept].append(column)
    return by_target


def _fits(guess: Guess, column: int, meanings: Meanings) -> bool:
    sample = guess.table.sample
    match meanings[column].concept:
        case "name":
            return sample.share(column, is_handle) <= 0.5
        case "state":
            return state_share(guess.table, column, meanings) >= 0.5
        case "country":
            return sample.share(column, is_country) >= 0.5
        case "postal_code" | "phone":
            return sample.share(column, has_digit) >= 0.5
    return True


def _adds_to(guess: Guess, chosen: list[int], other: int, parts: Meanings) -> bool:
    """Whether a further column holds more of the field, such as floor and door, or stands in where it is empty."""
    sample, headers, concept = guess.table.sample, guess.table.headers, parts[other].concept
    if any(folded(headers[column]) == folded(headers[other]) for column in chosen):
        return False
    if concept in ("street2", "street3", "last_name", "phone") and parts[chosen[0]].role == parts[other].role:
        return True
    return bool(sample.values(other)) and not any(sample.pairs(column, other) for column in chosen)


def _settle(guess: Guess, target: str, best: int, other: int, parts: Meanings) -> None:
    """Two filled columns fit one field."""
    prefix = BILLING_PREFIX if target.startswith(BILLING_PREFIX) else ""
    part = target.removeprefix(prefix)
    address = guess.columns(*(prefix + each for each in ADDRESS_PARTS))
    if part not in PRINTED_PARTS or guess.table.sample.repeats(other, address):
        return
    is_less_specific = (parts[other].role, parts[other].rank) != (parts[best].role, parts[best].rank)
    if is_less_specific and part == "state":
        return  # A state's name beside its code, or a county.
    if is_less_specific and part in ("city", "district") and parts[other].role == parts[best].role:
        guess.mapping[other] = prefix + "district"  # A locality beside its city.
    elif not (prefix and guess.filled(*(NAME_PARTS if part in (*NAME_PARTS, "company") else ("street1",)))):
        guess.ask_which(target, best, other)


def _complete_street(guess: Guess, meanings: Meanings) -> None:
    """A street's type and direction may stand beside its name, and an apartment's "Unit" anywhere."""
    sample, streets = guess.table.sample, guess.filled("street1", BILLING_PREFIX + "street1")
    for column, meaning in meanings.items():
        if meaning.concept == "street_part" and (beside := [each for each in streets if abs(each - column) <= 2]):
            guess.mapping[column] = guess.mapping[beside[0]]
        elif meaning.concept == "unit" and streets and sample.share(column, APARTMENT.fullmatch) > 0.5:
            guess.mapping[column] = target = guess.mapping[streets[0]].replace("street1", "street2")
            guess.ask_whether(target, column)


def _pair_phone_with_prefix(guess: Guess) -> None:
    """An area code belongs to the phone in the next column, and to no other."""
    for prefix in ("", BILLING_PREFIX):
        codes, phones = guess.columns(prefix + "phone_prefix"), guess.columns(prefix + "phone")
        pair = next(((code, code + 1) for code in guess.filled(prefix + "phone_prefix") if code + 1 in phones), ())
        for column in set(codes + phones if pair else codes).difference(pair):
            del guess.mapping[column]


def _names_products(sample: Sample, column: int, meanings: Meanings, streets: list[int]) -> bool:
    people = [
        other
        for other, meaning in meanings.items()
        if meaning.concept in ("name", "last_name") and other != column and sample.values(other)
    ]
    has_first_name = any(meaning.concept == "first_name" for meaning in meanings.values())
    if not any(meanings[other].concept == "name" or has_first_name for other in people):
        return False
    if sample.repeats(column, people) or any(sample.repeats(other, [column]) for other in people):
        return False
    understood = sorted(meanings)
    place = understood.index(column)
    neighbors = [meanings[other].concept for other in understood[max(0, place - 1) : place + 2] if other != column]
    among_items = any(concept in ITEM_COLUMNS for concept in neighbors) and set(neighbors).isdisjoint(ADDRESS_PARTS)
    return among_items or _is_impersonal(sample, column, streets[0] if streets else None)


def _is_impersonal(sample: Sample, column: int, street: int | None) -> bool:
    return sample.share(column, has_digit) > 0.5 or _ignores_address(sample, column, street)


def _ignores_address(sample: Sample, column: int, street: int | None) -> bool:
    """Whether a few values serve many different streets, as products and statuses do."""
    pairs = sample.pairs(column, street) if street is not None else []
    streets = len({street for _value, street in pairs})
    return streets >= MIN_ADDRESSES and len({value for value, _street in pairs}) <= streets / 2


def _doubt_name(guess: Guess, meanings: Meanings) -> None:
    """A column headed "Buyer" may hold account names, and one headed "Name" products."""
    column, sample = guess.recipient_column("name"), guess.table.sample
    if column is None:
        return
    meaning, are_handles = meanings[column], not _fits(guess, column, meanings)
    if are_handles and None not in (guess.recipient_column("first_name"), guess.recipient_column("last_name")):
        del guess.mapping[column]
        return
    if meaning.rank >= RANK_PENALTY:
        in_doubt = are_handles and meaning.role != "delivery"
    else:
        has_items = any(other.concept in ITEM_COLUMNS for other in meanings.values())
        in_doubt = meaning.is_bare and has_items and _ignores_address(sample, column, guess.recipient_column("street1"))
    if in_doubt:
        guess.ask("name", _("The column “%(first)s” does not seem to hold people's names. Check the columns."), column)


def _doubt_state(guess: Guess, meanings: Meanings) -> None:
    """Towns and counties are often typed as the state, so only a column that has no state at all is doubted."""
    column = guess.recipient_column("state")
    if column is None or state_share(guess.table, column, meanings):
        return
    has_neighbor = any(
        guess.mapping.get(column + step, "").removeprefix(BILLING_PREFIX) in (*CITY_PARTS, "postal_code", "country")
        for step in (-2, -1, 1, 2)
    )
    is_sentence = guess.table.sample.share(column, lambda cell: cell.count(" ") > 1 and cell[1:].islower()) > 0.5
    if is_sentence or not has_neighbor:
        guess.ask("state", _("The column “%(first)s” does not seem to hold states. Check the columns."), column)
