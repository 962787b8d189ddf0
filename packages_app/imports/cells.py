"""A cell's text, without the wrapping and placeholders that shops and spreadsheets add."""

import html
import re
from functools import lru_cache

from django.utils.translation import gettext as _

from packages_app.imports.vocabulary import placeholders
from packages_app.validation.text import clean_text, normal_width

MAX_CELL_LENGTH = 500  # Longer than any field allows, so a truncated cell still fails validation.
MAX_MESSAGE_LENGTH = 2000
# These are matched with their case, since Nan and Null are also names.
EMPTY_MARKERS = frozenset({"-", "--", "---", "—", "–", ".", "NULL", "null", "NaN", "nan", "\\N"})
ESCAPED_TEXT = re.compile(r"=?\"([^\"]*)\"|'([\d+=@-].*?)'?")  # The ways to stop a spreadsheet from changing a cell.
SPREADSHEET_ERROR = re.compile(r"#(?:N/[AD]|NV|[A-Z/0¡¿]{3,8}[!?])")
CODE_AS_DECIMAL = re.compile(r"(\d{6,})[.,]0")  # With two zeros, it may be a longer tariff code.
HTML_ENTITY = re.compile(r"&(?:#\d{2,5}|#x[0-9a-fA-F]{2,4}|amp|quot|apos);")


@lru_cache(maxsize=4096)
def clean_cell(raw: str) -> str:
    cell = raw[:MAX_CELL_LENGTH]
    if "&" in cell:
        cell = unescape(cell)
    cell = normal_width(clean_text(cell))
    if cell[:1] in "=\"'" and (escaped := ESCAPED_TEXT.fullmatch(cell)):
        cell = (escaped[1] or escaped[2] or "").strip()
    if cell in EMPTY_MARKERS or cell.lower() in placeholders():
        return ""
    return raw if cell == raw else cell  # The cache holds `raw` already.


def clean_message(raw: str) -> str:
    """A note or a gift message, which keeps its lines."""
    lines = unescape(raw[:MAX_MESSAGE_LENGTH]).splitlines()
    return "\n".join(filter(None, map(clean_text, lines))) if clean_cell(raw) else ""


def whole_code(cell: str) -> str:
    """A tariff code or a barcode, without the decimal that some programs give every number."""
    return whole[1] if (whole := CODE_AS_DECIMAL.fullmatch(cell)) else cell


def spreadsheet_error_problem(cell: str) -> str:
    return _("The spreadsheet has the error %(value)s here. Enter the right value.") % {"value": cell}


def unescape(text: str) -> str:
    return HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
