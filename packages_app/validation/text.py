"""Typed or pasted text, made safe to store and to compare."""

import re
import unicodedata
from collections.abc import Callable

from django.utils.translation import gettext as _

INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs")  # Controls, invisible marks and lone surrogates.
SHORTENED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+?\d+", re.IGNORECASE)
GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})*")

ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("−"): ord("-")}
TWO_SPELLINGS = re.compile(r"(.+?) ?\((.+)\)|(.+?) [-–/] (.+)")


def clean_text(text: str) -> str:
    """One line, single spaces, accents composed, and nothing invisible."""
    if not text.isprintable():
        text = "".join(
            char for char in text if char.isspace() or unicodedata.category(char) not in INVISIBLE_CATEGORIES
        )
    return unicodedata.normalize("NFC", " ".join(text.split()))


def without_thousands_separators(text: str) -> str:
    """A spreadsheet may save order 1001 as 1,001."""
    return text.replace(grouped[1], "") if (grouped := GROUPED_NUMBER.fullmatch(text)) else text


def normal_width(text: str) -> str:
    """Japanese and Chinese keyboards type digits and Latin letters in a wide form, which is another character."""
    return text if text.isascii() else text.translate(FULL_WIDTH)


def code_of(text: str, look_up: Callable[[str], str | None]) -> str | None:
    """The code for a name, also where it is given twice, as in "Texas (TX)". Both spellings must then agree."""
    if (code := look_up(text)) or not (both := TWO_SPELLINGS.fullmatch(text[:100])):
        return code
    first, second = (look_up(spelling) for spelling in both.groups() if spelling)
    return first if first == second else None


def folded(text: str) -> str:
    """A key for comparing texts: case-folded letters and digits, without accents."""
    if text.isascii():
        return text.encode().translate(None, ASCII_MARKS).decode().lower()
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def shortened_number_problem(text: str) -> str:
    message = _("A spreadsheet shortened this to %(value)s. Format its column as text, and enter it again.")
    return message % {"value": text}
