"""Printed text uses the site's language, not the language of the user who prints it."""

from datetime import date
from functools import cache

from django.utils import translation
from django.utils.dates import MONTHS_3
from django.utils.formats import get_format

from labels.documents.fonts import replace_unprintable
from labels.models import SiteSettings


def papers_language() -> str:
    return SiteSettings.current().language


def gettext(message: str) -> str:
    return _translated(papers_language(), message)


def format_date(day: date) -> str:
    """With the month in letters, so that it reads the same in every country."""
    return f"{day.day:02} {_month_name(papers_language(), day.month)} {day.year}"


def format_number(digits: str) -> str:
    return digits.replace(".", get_format("DECIMAL_SEPARATOR", papers_language()))


def format_piece_count(piece: int, pieces: int) -> str:
    # Translators: One of several boxes to the same recipient, in large type on its label.
    return gettext("%(piece)d of %(pieces)d") % {"piece": piece, "pieces": pieces}


def format_page_number(page: int, pages: int) -> str:
    return gettext("Page %(page)d of %(pages)d") % {"page": page, "pages": pages}


@cache
def _translated(language: str, message: str) -> str:
    with translation.override(language):
        return replace_unprintable(translation.gettext(message))


@cache
def _month_name(language: str, month: int) -> str:
    with translation.override(language):
        return replace_unprintable(str(MONTHS_3[month]).upper())
