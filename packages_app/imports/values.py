"""What a single cell looks like, whatever its header says."""

import re
from enum import StrEnum

from packages_app.imports.vocabulary import keyword_in
from packages_app.validation import country_code

EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
DATE = re.compile(r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d|\d{4})|\w{3}-\d\d-\d\d)(?:[T ,].*)?")
PHONE = re.compile(r"\+?(?:[ ().-]{0,3}\d){8,15}")
# Order and tracking numbers have as many digits as a phone, but not its punctuation.
WRITTEN_PHONE = re.compile(r"[+(].*|0\d{9,10}|\d{2,5}(?:[ .-]\d{2,5}){2,4}|0\d{1,4}[ -]\d{6,8}")
NUMBER = re.compile(r"[-+#]?(?:[A-Z]{0,2}[$€£] ?)?\d[\d.,]*(?: ?[€%])?")
POSTCODE = re.compile(r"\d{4,6}|\d{2,5}[ -]\d{2,4}|\d{4} ?[A-Z]{2}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z][A-Z\d]")
STREET = re.compile(r"\d+\w?,? .*[^\W\d]{2}.*|.*[^\W\d]{3}.*[ ,]\d+\w?(?:[ ,/-].*)?")
WORDS = re.compile(r"[^\W\d_]+(?:[ .,'’&-]{1,3}[^\W\d_]+){0,6}\.?")
HANDLE = re.compile(r"@?[a-z][a-z.-]{3,}|\S*[\d_*]\S*")


class Kind(StrEnum):
    EMAIL = "email"
    LINK = "link"
    DATE = "date"
    PHONE = "phone"
    NUMBER = "number"
    YES_OR_NO = "yes_or_no"
    TEXT = "text"


def kind_of(cell: str) -> Kind:
    for kind, pattern in ((Kind.EMAIL, EMAIL), (Kind.DATE, DATE), (Kind.PHONE, PHONE), (Kind.NUMBER, NUMBER)):
        if pattern.fullmatch(cell):
            return kind
    if cell.startswith(("http://", "https://")):
        return Kind.LINK
    # One letter may be an initial or a door, and NO is Norway.
    return Kind.YES_OR_NO if len(cell) > 1 and cell != "NO" and keyword_in(cell) in ("yes", "no") else Kind.TEXT


def is_email(cell: str) -> bool:
    return bool(EMAIL.fullmatch(cell))


def is_written_phone(cell: str) -> bool:
    return kind_of(cell) == Kind.PHONE and bool(WRITTEN_PHONE.fullmatch(cell))


def is_postcode(cell: str) -> bool:
    return bool(POSTCODE.fullmatch(cell))


def is_street(cell: str) -> bool:
    return bool(STREET.fullmatch(cell))


def is_country(cell: str) -> bool:
    return country_code(cell) is not None


def is_place(cell: str) -> bool:
    return len(cell) > 3 and bool(WORDS.fullmatch(cell)) and not keyword_in(cell)


def is_full_name(cell: str) -> bool:
    return " " in cell and is_place(cell)


def is_handle(cell: str) -> bool:
    """An account's name, such as `ada_q77`."""
    return bool(HANDLE.fullmatch(cell))


def has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
