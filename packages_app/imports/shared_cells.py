"""Split a cell that holds several parts of an address."""

import re

from packages_app.imports.vocabulary import meaning_of
from packages_app.validation import country_code, country_for_state_and_postcode
from packages_app.validation.states import is_coded_state

POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]|[A-Z]?\d[\d-]{2,8}\d[A-Z]{0,3}"
LAST_POSTCODE = re.compile(rf"(.*?)[ ,/]+({POSTCODE})")
POSTCODE_AND_CITY = re.compile(r"(?:[A-Z]{1,2}-)?(\d{3} \d\d|\d[\d-]{2,8}\d(?: ?[A-Z]{2}(?= ))?)[ ,]+(.+)")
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
    """Read from the end. Unless a postcode is found and a comma sets the city apart, it is all the street."""
    rest, _comma, last = text.rpartition(",")
    last = last.strip()
    # Of the codes, FI may be Florence as well as Finland.
    is_country = last in ("US", "UK") or (len(last) > 2 and not last[-1].isdigit() and country_code(last))
    rest, parts = (rest, {"country": last}) if is_country else (text, {})
    if match := LAST_POSTCODE.fullmatch(rest):
        rest, state = _without_state(match[1], match[2])
        street, _comma, city = rest.rpartition(",")
        parts |= {"city": city.strip(), "postal_code": match[2]} | ({"state": state} if state else {})
    else:
        street, _comma, city = rest.rpartition(",")
        parts |= split_postcode_and_city(city.strip())
    if street and "postal_code" in parts and _is_city(parts["city"]):
        return parts | {"street1": street}
    return {"street1": text}


def has_locality(text: str) -> bool:
    """Whether a street goes on to its city and postcode."""
    match = LAST_POSTCODE.fullmatch(text)
    return "city" in split_whole_address(text) or bool(match and _without_state(match[1], match[2])[1])


def _is_city(text: str) -> bool:
    """Not "Apt B", "4 Austin", or a state's code that its postcode disagrees with."""
    meaning = meaning_of(text.partition(" ")[0])
    return bool(re.fullmatch(r"\D{3,}", text)) and not (meaning and meaning.concept in ("street2", "unit"))


def _without_state(text: str, postcode: str) -> tuple[str, str]:
    """The longest name wins, since West Virginia ends like Virginia."""
    for gap in list(re.finditer(r"[ ,/-]+", text))[-MAX_STATE_WORDS:]:
        if "," not in (state := text[gap.end() :]) and country_for_state_and_postcode(state, postcode):
            return text[: gap.start()], state
    return text, ""
