"""What headers and status cells mean. The words are in words/, one file for each language.

A header is one concept ("city") with any qualifiers before or after it ("ship to", "do comprador"). The whole header
must be accounted for, so "Tax City" and "Item Country" are never taken for a part of the address.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from packages_app.validation.measures import is_length_unit, is_weight_unit
from packages_app.validation.text import folded

MAX_HEADER_LENGTH = 80
ROLES = ("item", "payment", "billing", "delivery", "order")  # Where a header has several, the first counts.
WORD_BREAK = re.compile(r"[^\w\u0300-\u036f]+|_|(?<=[a-z]{2})(?=[A-Z])")


@dataclass(frozen=True, slots=True)
class HeaderMeaning:
    concept: str
    role: str = ""
    rank: int = 0  # Of several columns with one meaning, the lowest is best.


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
        for heading, phrases in language[name].items():
            for rank, phrase in enumerate(phrases.split(",")):
                for key in (folded(phrase), _key(_words(phrase))):
                    found.setdefault(key, (heading, rank))
    found.pop("", None)
    return found


@lru_cache(maxsize=1024)
def _meaning(header: str) -> HeaderMeaning | None:
    words = _words(header)
    if meaning := _parse(_key(words)):
        return meaning
    if unit := unit_in(header):
        rest = [word for word in words if word != unit]
        rest = rest[:-1] if rest[-1:] in (["in"], ["en"]) else rest
        meaning = _parse(_key(rest)) if rest else HeaderMeaning("weight", rank=50) if is_weight_unit(unit) else None
        if meaning and meaning.concept in ("weight", "item_weight", "length", "width", "height", "dimensions"):
            return meaning
    return None


def meaning_of(header: str) -> HeaderMeaning | None:
    return _meaning(header) if len(header) <= MAX_HEADER_LENGTH else None


def unit_in(header: str) -> str:
    """The unit that a header such as "Weight (oz)" or "peso_kg" names."""
    return next((word for word in reversed(_words(header)) if is_weight_unit(word) or is_length_unit(word)), "")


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
    return HeaderMeaning(concept, next((role for role in ROLES if role in roles), ""), rank)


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
    return _section("cells").get(folded(cell), ("", 0))[0]


def keyword_in(cell: str) -> str:
    """What a status or yes/no cell means: shipped, cancelled, refunded, open, yes, no, or "" if it is unknown."""
    return _keyword(cell[:MAX_HEADER_LENGTH])


def is_footer(cells: list[str]) -> bool:
    """Whether a row starts like a total or a report's footer."""
    first = next(
        (words for cell in cells if (words := [w for w in _words(cell[:MAX_HEADER_LENGTH]) if w.isalpha()])), []
    )
    kinds = _section("footers")
    if any(kinds.get("".join(first[:count]), ("", 0))[0] == "starts" for count in (1, 2, 3)):
        return True
    return bool(first) and all(word in kinds or word in _fillers() for word in first) and first[0] in kinds
