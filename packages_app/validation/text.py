"""Typed or pasted text, made safe to store and to compare."""

import re
import unicodedata

from django.utils.translation import gettext as _

INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs")  # Controls, invisible marks and lone surrogates.
SHORTENED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+?\d+", re.IGNORECASE)


def clean_text(text: str) -> str:
    """One line, single spaces, accents composed, and nothing invisible."""
    if not text.isprintable():
        text = "".join(
            char for char in text if char.isspace() or unicodedata.category(char) not in INVISIBLE_CATEGORIES
        )
    return unicodedata.normalize("NFC", " ".join(text.split()))


def folded(text: str) -> str:
    """A key for comparing texts: case-folded letters and digits, without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def shortened_number_problem(text: str) -> str:
    message = _("A spreadsheet shortened this to %(value)s. Format its column as text, and enter it again.")
    return message % {"value": text}
