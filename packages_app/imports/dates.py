"""Dates as shops write them. Whether the day or the month comes first is decided once for a column."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache

from babel.dates import get_month_names
from dateutil import parser
from django.utils import timezone

from packages_app.validation.countries import LANGUAGES
from packages_app.validation.text import folded

TIME = re.compile(
    r"[T ,]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(?:([ap])\.?m\.?)? ?(Z|UTC|GMT)?([+-]\d\d:?\d\d)?", re.IGNORECASE
)
WORD = re.compile(r"[^\W\d]+")
YEAR_FIRST = re.compile(r"\d{4}")
SERIAL_DAY = re.compile(r"([45]\d{4})(?:[.,]\d+)?")  # How a spreadsheet shows a date that has lost its format.
SERIAL_EPOCH = date(1899, 12, 30)
NO_YEAR = datetime(1904, 1, 1)  # noqa: DTZ001
YEARS = range(1990, 2200)
RECENT = timedelta(days=60)
MAX_LENGTH = 60
DAY_FIRST_HEADERS = ("data", "fecha", "datum")  # "Date" in languages that put the day first.


class DateReader:
    """Reads one column. A date that cannot be read, or could be two dates, is None."""

    def __init__(self, cells: set[str], header: str = "") -> None:
        self.zone = timezone.get_default_timezone()
        self.day_first = _is_day_first({_without_time(cell) for cell in cells})
        if self.day_first is None and folded(header).startswith(DAY_FIRST_HEADERS):
            self.day_first = True

    def read(self, cell: str) -> datetime | None:
        text = _without_time(cell)
        day = _day(text, day_first=bool(self.day_first))
        if day is None or (self.day_first is None and day != _day(text, day_first=True)):
            return None
        if not (clock := TIME.search(cell[:MAX_LENGTH])):
            return datetime.combine(day, time(), self.zone)
        hour, minute, second, half, utc, offset = clock.groups()
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        try:
            zone = time.fromisoformat(f"00:00{offset or 'Z'}").tzinfo if offset or utc else self.zone
            return datetime.combine(day, time(hours, int(minute), int(second or 0)), zone)
        except ValueError:
            return None


def _without_time(cell: str) -> str:
    return TIME.split(cell[:MAX_LENGTH], maxsplit=1)[0]


def _is_day_first(texts: set[str]) -> bool | None:
    """A number above 12 settles it. Failing that, orders to ship are recent, so the reading nearer to today does."""
    numbers = [found for text in texts if (found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.]\d+", text))]
    first, second = (any(int(found[place]) > 12 for found in numbers) for place in (1, 2))
    if first or second or not numbers:
        return first if first != second else None
    if all("." in found[0] for found in numbers):
        return True  # Only countries that put the day first use points.
    today = timezone.localdate()
    distance = {
        day_first: max(abs((_day(found[0], day_first=day_first) or date.min) - today) for found in numbers)
        for day_first in (True, False)
    }
    nearer = distance[True] < distance[False]
    return nearer if distance[nearer] <= RECENT else None


@lru_cache(maxsize=2048)
def _day(text: str, *, day_first: bool) -> date | None:
    if serial := SERIAL_DAY.fullmatch(text):
        return SERIAL_EPOCH + timedelta(days=int(serial[1]))
    english = WORD.sub(lambda word: _months().get(folded(word[0]), " "), text)
    with suppress(ValueError, OverflowError):
        day = parser.parse(english, default=NO_YEAR, dayfirst=day_first and not YEAR_FIRST.match(text)).date()
        return day if day.year in YEARS else None
    return None


@cache
def _months() -> dict[str, str]:
    english = get_month_names("abbreviated", locale="en")
    return {
        folded(name): english[number]
        for language in reversed(LANGUAGES)
        for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language))
        for number, name in names.items()
    }
