"""What headers and status cells mean. The words are in words/, one file for each language.

A header is one concept ("city") with any qualifiers before or after it ("ship to", "do comprador"). The whole header
must be accounted for, so "Tax City" and "Item Country" are never taken for a part of the address. Only a
remark in brackets, and other names for the same thing after a slash, may go unread.
"""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from packages_app.validation.measures import is_length_unit, is_weight_unit
from packages_app.validation.text import folded

MAX_HEADER_LENGTH = 80
ROLES = ("item", "payment", "billing", "delivery", "order")  # Where a header has several, the first counts.
WORD_BREAK = re.compile(r"[^\w\u0300-\u036f]+|_|(?<=[a-z]{2})(?=[A-Z])")
REMARK = re.compile(r"[(\[]([^()\[\]]*)[)\]]?")
MEASURES = ("weight", "total_weight", "item_weight", "length", "width", "height", "dimensions")
COMBINED_COLUMNS = {
    ("postal_code", "city"): "postcode_city",
    ("city", "state"): "city_state_postcode",
    ("city", "postal_code"): "city_state_postcode",
    ("city", "state", "postal_code"): "city_state_postcode",
    ("state", "city", "postal_code"): "state_city_postcode",
}
MAX_PHRASE_WORDS = 3
TICKS = dict.fromkeys("✓✔✅☑", "yes") | dict.fromkeys("✗✘❌☐", "no")
CLAUSE_BREAK = re.compile(r" [-–/] |: |[,;(|]")
FINAL_STATUSES = ("cancelled", "refunded", "shipped")
PHRASE_STATUSES = (*FINAL_STATUSES, "unpaid")  # These count inside a phrase too.


@dataclass(frozen=True, slots=True)
class HeaderMeaning:
    concept: str
    role: str = ""
    rank: int = 0  # Of several columns with one meaning, the lowest is best.
    is_bare: bool = False  # True if the header has no qualifier.


@cache
def _languages() -> list[dict[str, Any]]:
    paths = sorted(files(__package__).joinpath("words").iterdir(), key=lambda path: path.name)
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in paths]


@cache
def _fillers() -> frozenset[str]:
    return frozenset(folded(word) for language in _languages() for word in language["fillers"].split(","))


def _words(text: str) -> list[str]:
    return [word for part in WORD_BREAK.split(text.replace("#", " number ")) if (word := folded(part))]


def _key(words: list[str]) -> str:
    return "".join(word for word in words if word not in _fillers())


@cache
def _section(name: str) -> dict[str, tuple[str, int]]:
    """For each phrase of a section of the word lists, its heading and its rank under that heading."""
    found: dict[str, tuple[str, int]] = {}
    for language in _languages():
        for heading, phrases in language.get(name, {}).items():
            for rank, phrase in enumerate(phrases.split(",")):
                for key in (folded(phrase), _key(_words(phrase))):
                    found.setdefault(key, (heading, rank))
    found.pop("", None)
    return found


@cache
def _hints(name: str) -> frozenset[str]:
    return frozenset(folded(word) for language in _languages() for word in language["hints"][name].split(","))


@cache
def placeholders() -> frozenset[str]:
    """In lower case, what shops write in a cell that has no value."""
    return frozenset(each.strip() for language in _languages() for each in language["hints"]["placeholder"].split(","))


def meaning_of(header: str) -> HeaderMeaning | None:
    return _meaning(header[: MAX_HEADER_LENGTH * 3])


@lru_cache(maxsize=1024)
def _meaning(header: str) -> HeaderMeaning | None:
    if meaning := _whole_meaning(header):
        return meaning
    remarks, name = REMARK.findall(header), REMARK.sub(" ", header)
    if not remarks:
        return _meaning_of_list(header)
    if any(len(words) <= 2 and not _hints("other_party").isdisjoint(words) for words in map(_words, remarks)):
        return None  # "City (sender)"
    # One remark may be part of the name, as in "Name (last)" or "City (billing) (required for gifts)".
    names = [each for remark in remarks[:3] for each in (f"{name} {remark}", f"{remark} {name}")]
    return next(filter(None, map(_whole_meaning, [*names, name])), None) or _meaning_of_list(name)


def _whole_meaning(header: str) -> HeaderMeaning | None:
    if len(header) > MAX_HEADER_LENGTH:
        return None
    words = _words(header)
    if meaning := _parse(_key(words)):
        return meaning
    if unit := unit_in(header):
        rest = [word for word in words if word != unit]
        key = _key(rest[:-1] if rest[-1:] in (["in"], ["en"]) else rest)
        if (meaning := _parse(key)) and meaning.concept in MEASURES:
            return meaning
        if is_weight_unit(unit) and (meaning := _parse(key + "weight")):  # "Ounces" or "Item grams".
            return replace(meaning, rank=50)
    return None


def _meaning_of_list(header: str) -> HeaderMeaning | None:
    """Several things in one column ("City, state, ZIP"), or one thing with two names ("Company/Org name")."""
    for names in (re.split("[/,]", header), header.replace(",", " ").split()):
        meanings = [_whole_meaning(name) for name in names] if 1 < len(names) <= 3 else []
        concepts = tuple(meaning.concept if meaning else "" for meaning in meanings)
        if concepts in COMBINED_COLUMNS and meanings[0]:
            return replace(meanings[0], concept=COMBINED_COLUMNS[concepts])
    first, slash, rest = header.partition("/")
    return _whole_meaning(first) if slash and not is_about_something_else(rest) else None


def unit_in(header: str) -> str:
    """The unit that a header such as "Weight (oz)" or "peso_kg" names. With a choice of units, none."""
    words = _words(re.sub(r"\be\.g\b.*", "", header))
    units = [word for word in words if is_weight_unit(word) or is_length_unit(word)]
    units = [unit for unit in units if unit != "in"] or units
    return units[0] if len(set(units)) == 1 else ""


def concepts_within(header: str) -> set[str]:
    """The concepts that some words of a header name, where the whole is not understood."""
    words, concepts = _words(header[:MAX_HEADER_LENGTH]), _section("columns")
    phrases = (
        "".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, MAX_PHRASE_WORDS + 1)
    )
    return {concepts[phrase][0] for phrase in phrases if len(phrase) > 2 and phrase in concepts}


def meanings_less_one_word(header: str) -> list[HeaderMeaning]:
    """What a header means without its first or its last word, which may be the name of a shop."""
    words = _words(header[:MAX_HEADER_LENGTH])
    return [meaning for rest in (words[1:], words[:-1]) if (meaning := _parse(_key(rest)))]


def is_about_something_else(header: str) -> bool:
    """Whether a word shows that the column is about the sender, an item or the payment, for example."""
    qualifiers = _section("qualifiers")
    return any(
        word in _hints("other_party") or (word != "line" and qualifiers.get(word, ("", 0))[0] in ("item", "payment"))
        for word in _words(header[:MAX_HEADER_LENGTH])
    )


def _parse(key: str) -> HeaderMeaning | None:
    concepts = _section("columns")
    parses = [
        (end - start, concepts[key[start:end]], before | after)
        for start, before in _qualifier_spans(key, backwards=False).items()
        for length, after in _qualifier_spans(key, backwards=True).items()
        if key[start : (end := len(key) - length)] in concepts
    ]
    if not parses:
        return None
    # "Shipping address: city" is a city, and "Customer name" a name, though "customer" alone is one too.
    _length, (concept, rank), roles = max(parses, key=lambda parse: (parse[1][0] != "person", parse[0]))
    if concept == "person":
        roles = roles | {_section("qualifiers").get(key, ("", 0))[0]}
    return HeaderMeaning(concept, next((role for role in ROLES if role in roles), ""), rank, is_bare=not roles)


def _qualifier_spans(key: str, *, backwards: bool) -> dict[int, set[str]]:
    """The length of each prefix (or suffix) of the key that consists only of qualifiers, with their roles."""
    qualifiers = _section("qualifiers")
    reached: dict[int, set[str]] = {0: set()}
    for start in range(len(key)):
        if start in reached:
            for end in range(start + 1, len(key)):
                piece = key[len(key) - end : len(key) - start] if backwards else key[start:end]
                if piece in qualifiers:
                    reached.setdefault(end, reached[start] | {qualifiers[piece][0]})
    return reached


@lru_cache(maxsize=1024)
def _keyword(cell: str) -> str:
    # Beside words, as in "❌ Cancelled", a tick or a cross is only decoration.
    return _section("cells").get(key, ("", 0))[0] if (key := folded(cell)) else TICKS.get(cell[:1], "")


def keyword_in(cell: str) -> str:
    """The heading under which the whole cell is listed in [cells], such as "shipped" or "yes". "" if it is not."""
    return _keyword(cell[:MAX_HEADER_LENGTH])


def option_in(cell: str) -> str:
    """Like `keyword_in`, for the words in [options]."""
    return _section("options").get(folded(cell[:MAX_HEADER_LENGTH]), ("", 0))[0]


def status_in(cell: str) -> str:
    """Like `keyword_in` for a status, which may also be a phrase such as "Cancelled by the buyer"."""
    return _status(cell[:MAX_HEADER_LENGTH])


def says_not_yet(cell: str) -> bool:
    return not _hints("not_yet").isdisjoint(_words(cell[:MAX_HEADER_LENGTH]))


@lru_cache(maxsize=1024)
def _status(cell: str) -> str:
    if keyword := _keyword(cell):
        return "" if keyword in ("yes", "no") else keyword
    # In "Shipped, not paid" the "not" belongs to the second clause only.
    clauses = CLAUSE_BREAK.split(cell)
    found = list(map(_status_of_clause, clauses))
    if len(found) == 1:
        return found[0]
    status = next((each for each in ("partial", *PHRASE_STATUSES, "held", "open") if each in found), "")
    if status in FINAL_STATUSES:
        # In "Not packed, shipped or billed" it reaches further, which only a person can tell.
        place = found.index(status)
        if "held" in found[:place] or any(map(says_not_yet, clauses[:place])):
            return "held"
    return status


def _status_of_clause(clause: str) -> str:
    words, qualifiers = _words(clause), _section("qualifiers")
    roles = [qualifiers.get(word, ("", 0))[0] for word in words]
    # "Order completed" and "Sent 1/3" say no more than their one word.
    telling = (word for word, role in zip(words, roles, strict=True) if role != "order" and not word.isdigit())
    if (keyword := _keyword("".join(telling))) not in ("", "yes", "no"):
        return keyword
    # "Awaiting check payment" is unpaid, but in "Awaiting shipment payment received" it is the parcel that waits.
    before_payment = slice(roles.index("payment") if "payment" in roles else 0)
    if not _hints("waiting").isdisjoint(words[before_payment]) and "delivery" not in roles[before_payment]:
        return "unpaid"
    keywords = list(map(_keyword, words))
    found = next((each for each in PHRASE_STATUSES if each in keywords), "")
    if not found:
        return "held" if "held" in keywords else ""
    # "Delivered to the buyer" and "Cancelado por el comprador" start with what happened.
    is_past = keywords[0] == found and not {"to", "a", "por", "para", "no", "da"}.isdisjoint(words[1:2])
    return found if is_past or not says_not_yet(clause) else "open"


def is_footer(cells: list[str]) -> bool:
    """Whether a row starts like a total or a report's footer."""
    first = next(
        (words for cell in cells if (words := [w for w in _words(cell[:MAX_HEADER_LENGTH]) if w.isalpha()])), []
    )
    kinds = _section("footers")
    if any(kinds.get("".join(first[:count]), ("", 0))[0] == "starts" for count in (1, 2, 3)):
        return True
    return bool(first) and all(word in kinds or word in _fillers() for word in first) and first[0] in kinds
