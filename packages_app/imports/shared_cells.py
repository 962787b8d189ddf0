"""Split a cell that holds several parts of an address."""

import re

from packages_app.imports.values import has_digit
from packages_app.imports.vocabulary import meaning_of
from packages_app.validation import country_code, country_for_state_and_postcode
from packages_app.validation.states import is_coded_state
from packages_app.validation.text import folded

POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]|[A-Z]?\d[\d-]{2,8}\d[A-Z]{0,3}"
LAST_POSTCODE = re.compile(rf"(.*?)(?<![ ,/])[ ,/]+({POSTCODE})")  # Looking behind tries each run of commas only once.
POSTCODE_AND_CITY = re.compile(r"(?:[A-Z]{1,2}-)?(\d{3} \d\d|\d[\d-]{2,8}\d(?: ?[A-Z]{2}(?= ))?)[ ,]+(.+)")
CITY = re.compile(r"\D{3,}")
LAST_CODE = re.compile(r"\b[A-Z]{2,3}$")
ALSO_CITIES = ("saopaulo", "riodejaneiro")  # What stands before these states may be a district.
MAX_STATE_WORDS = 4


def split_locality(text: str, names: tuple[str, str] = ("city", "state")) -> dict[str, str]:
    """Split "Austin, TX 78701" or "Santa Fe / Rosario / 2000". What cannot be split is the city."""
    match = LAST_POSTCODE.fullmatch(text)
    rest, parts = (match[1], {"postal_code": match[2]}) if match else (text, {})
    pieces = re.split(r" ?[/,] ?| (?:- )?(?=[A-Z]{2}$)", rest, maxsplit=1)
    return parts | (dict(zip(names, pieces, strict=True)) if len(pieces) == 2 else {"city": rest})


def ends_in_state(text: str) -> bool:
    return is_coded_state(split_locality(text).get("state", ""))


def split_postcode_and_city(text: str) -> dict[str, str]:
    match = POSTCODE_AND_CITY.fullmatch(text)
    return {"postal_code": match[1], "city": match[2]} if match else {"city": text}


def split_whole_address(text: str) -> dict[str, str]:
    """Read from the end. Unless a postcode is found and it is clear which piece is the city, it is all the street."""
    rest, _comma, last = text.rpartition(",")
    last = last.strip()
    # Of the codes, FI may be Florence as well as Finland.
    is_country = last in ("US", "UK") or (len(last) > 2 and not last[-1].isdigit() and country_code(last))
    rest, country = (rest, {"country": last}) if is_country else (text, {})
    parts = _with_postcode_last(rest) or _with_city_last(rest)
    return parts | country if parts else {"street1": text}


def has_locality(text: str) -> bool:
    """Whether a street goes on to its city and postcode."""
    match = LAST_POSTCODE.fullmatch(text)
    return "city" in split_whole_address(text) or bool(match and _without_state(match[1], match[2])[1])


def _with_postcode_last(text: str) -> dict[str, str]:
    if not (match := LAST_POSTCODE.fullmatch(text)):
        return {}
    rest, state = _without_state(match[1], match[2])
    street, _comma, city = rest.rpartition(",")
    # With no state to go by, only the piece straight after the street is the city. A later one may be a county.
    if not (street and _is_city(city) and (state or has_digit(street.rpartition(",")[2]))):
        return {}
    return {"street1": street, "city": city.strip(), "postal_code": match[2]} | ({"state": state} if state else {})


def _with_city_last(text: str) -> dict[str, str]:
    street, _comma, last = text.rpartition(",")
    match = POSTCODE_AND_CITY.fullmatch(last.strip())
    # After a company or a suite, "1200 Main Street" is no postcode and city.
    if not (match and _is_city(match[2]) and has_digit(street)) or ("," not in street and _is_apartment(street)):
        return {}
    return {"street1": street, "city": match[2], "postal_code": match[1]}


def _is_city(text: str) -> bool:
    """Not "Apt B", "4 Austin", or a state's code that its postcode disagrees with."""
    return bool(CITY.fullmatch(text.strip())) and not _is_apartment(text)


def _is_apartment(text: str) -> bool:
    meaning = meaning_of(text.split()[0])
    return meaning is not None and meaning.concept in ("street2", "unit")


def _without_state(text: str, postcode: str) -> tuple[str, str]:
    """A code wins, since "São Paulo - SP" has a city. Then the longest name, since West Virginia ends like Virginia."""
    gaps = list(re.finditer(r"[ ,/-]+", text))[-MAX_STATE_WORDS:]
    for gap in gaps[-1:] if LAST_CODE.search(text) else gaps:
        state = text[gap.end() :]
        if "," not in state and folded(state) not in ALSO_CITIES and country_for_state_and_postcode(state, postcode):
            return text[: gap.start()], state
    return text, ""
