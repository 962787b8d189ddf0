"""Settle the labels that a restore left in doubt against the providers' own list of what they sold."""

import csv
import io
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError

from labels.chunking import chunked
from labels.models import Label, Status
from labels.providers.connection import storable
from labels.purchase import restoring
from packages_app.batches.results import as_text
from packages_app.validation.text import folded

REFERENCE = ("reference", "ref", "ordernumber", "orderid", "order")
NUMBER = ("trackingnumber", "trackingcode", "tracking")
LINK = ("labelurl", "postagelabelurl")


@dataclass
class Matches:
    bought: list[tuple[int, str, str]] = field(default_factory=list)  # Label id, number and link.
    absent: list[int] = field(default_factory=list)
    unclear: int = 0


def match(content: bytes) -> Matches:
    sold, mentioned = _read(content)
    doubtful = list(restoring.in_doubt().values_list("pk", "reference", "status"))
    sharing = Counter(reference for _, reference, _ in doubtful)
    listed = Counter(number for sales in sold.values() for number in sales)
    taken = _already_held(list(listed))
    matches = Matches()
    for pk, reference, status in doubtful:
        sales = sold.get(reference) or sold.get(as_text(reference), {})
        free = [(number, link) for number, link in sales.items() if number not in taken]
        if not reference or status != Status.NEEDS_ATTENTION:
            matches.unclear += 1
        elif len(free) == 1 == sharing[reference] == listed[free[0][0]]:
            matches.bought.append((pk, *free[0]))
        elif _loosely(reference) not in mentioned:
            matches.absent.append(pk)
        else:
            matches.unclear += 1
    return matches


def _loosely(text: str) -> str:
    """A spreadsheet or a provider may have dropped a `#` or leading zeros, and that must not pass for absence."""
    return folded(text).lstrip("0")


def _read(content: bytes) -> tuple[dict[str, dict[str, str]], set[str]]:
    """Links by number by reference, and every cell and word of the file."""
    try:
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    except (UnicodeDecodeError, csv.Error):
        raise ValidationError("Save the export as a CSV file in UTF-8, with commas.") from None
    header = [folded(cell) for cell in rows[0]] if rows else []
    columns = [next((name for name in names if name in header), "") for names in (REFERENCE, NUMBER, LINK)]
    if not (columns[0] and columns[1]):
        raise ValidationError("Its first row must name the columns “reference” and “tracking_number”.")
    sold: dict[str, dict[str, str]] = defaultdict(dict)
    mentioned: set[str] = set()
    for row in rows[1:]:
        cells = dict(zip(header, row, strict=False))
        reference, number, link = (cells.get(column, "").strip() if column else "" for column in columns)
        if number := storable(number, 100):
            sold[reference][number] = storable(link, 8000)
        mentioned.update(_loosely(word) for cell in row for word in (cell, *cell.split()))
    return sold, mentioned


def _already_held(numbers: list[str]) -> set[str]:
    held: set[str] = set()
    for chunk in chunked(numbers):
        labels = Label.objects.filter(tracking_number__in=chunk)
        held.update(labels.values_list("tracking_number", flat=True))
    return held
