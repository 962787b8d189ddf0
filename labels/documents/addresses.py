"""An address as lines, in its own country's order."""

import re
from functools import lru_cache
from typing import NamedTuple

from i18naddress import load_validation_data

from labels.shipment import Address

_DEFAULT_FORMAT = "%N%n%O%n%A%n%C %S %Z"
_NUMBER_BEFORE_STREET = re.compile("AU|CA|FR|GB|GG|HK|IE|IM|IN|JE|LK|LU|MC|MY|NZ|PH|PK|PR|SA|SG|TH|US|VN|ZA")
# For a field that a country's format lacks: its letter, the field to put it after, and the replacement.
_MISSING_FIELD_RULES = (("O", "%N", "%N%n%O"), ("D", "%A", "%A%n%D"), ("C", "%D", "%D%n%C"), ("Z", "%C", "%C %Z"))


class AddressLine(NamedTuple):
    text: str
    emphasized: bool  # True for what a sorter or a driver looks for first: name, town and country.


class _Pattern(NamedTuple):
    fields: tuple[tuple[str, str], ...]  # Each field's letter, with the literal text before it.
    ending: str
    emphasized: bool


def address_lines(address: Address, *, home_country: str = "") -> list[str]:
    """Every postal field that was given. The country is named, in English, unless it is `home_country`."""
    return [line.text for line in format_address(address, home_country)]


def format_address(address: Address, home_country: str = "") -> list[AddressLine]:
    country = address.country.strip().upper()
    country_name, patterns = _country_format(country)
    name, company = address.name.strip(), address.company.strip()
    values = {
        "N": name or company,
        "O": company if name else "",
        "A": _street(address, country),
        "2": address.street2.strip(),
        "D": address.district.strip(),
        "C": address.city.strip(),
        "S": address.state.strip(),
        "Z": address.postal_code.strip(),
    }
    lines = [AddressLine(text, pattern.emphasized) for pattern in patterns if (text := _fill(pattern, values))]
    if country and country != home_country.upper():
        lines.append(AddressLine(country_name, True))
    return lines


def _street(address: Address, country: str) -> str:
    street, number = address.street1.strip(), address.number.strip()
    if not (street and number):
        return street or number
    if country == "BR":
        return f"{street}, {number}"
    return f"{number} {street}" if _NUMBER_BEFORE_STREET.fullmatch(country) else f"{street} {number}"


def _fill(pattern: _Pattern, values: dict[str, str]) -> str:
    """A separator is written only between two values, and a prefix such as "CH-" only once."""
    text = ""
    for index, (letter, prefix) in enumerate(pattern.fields):
        if not (value := values.get(letter)):
            continue
        if text:
            text += (prefix or " ") + value
        elif index == 0 and prefix and not value.upper().startswith(prefix):
            text = prefix + value
        else:
            text = value
    return text + pattern.ending if text or not pattern.fields else ""


@lru_cache(maxsize=512)
def _country_format(country: str) -> tuple[str, tuple[_Pattern, ...]]:
    try:
        rules = load_validation_data(country)[country]
    except (ValueError, KeyError):
        rules = {}  # A row that failed validation is still shown.
    layout = rules.get("lfmt") or rules.get("fmt") or _DEFAULT_FORMAT
    for letter, neighbour, replacement in _MISSING_FIELD_RULES:
        if f"%{letter}" not in layout:
            layout = layout.replace(neighbour, replacement)
    if "%S" not in layout:
        layout = re.sub(r"(%C.*?)(?=%n|$)", r"\1%n%S", layout)
    layout = re.sub(r"%A(, )?", "%A%n%2%n", layout)
    return rules.get("name", country), tuple(_pattern(line) for line in layout.split("%n") if line)


def _pattern(line: str) -> _Pattern:
    *parts, ending = re.split(r"%(.)", line)
    letters = parts[1::2]
    return _Pattern(tuple(zip(letters, parts[::2], strict=True)), ending, not {"N", "C", "Z"}.isdisjoint(letters))
