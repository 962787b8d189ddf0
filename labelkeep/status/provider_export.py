"""Match labels in doubt against a provider's own list of what it sold."""

import csv
import io
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.models import Label, Status
from labels.providers.connection import storable
from labels.purchase.settling import numbers_in_use
from packages_app.common.spreadsheets import as_text
from packages_app.validation.text import folded

MAX_BYTES = 20 * 10**6
REFERENCE_COLUMNS = ("reference", "ref", "ordernumber", "orderid", "order")
NUMBER_COLUMNS = ("trackingnumber", "trackingcode", "tracking")
LINK_COLUMNS = ("labelurl", "postagelabelurl")
ENDED_STATUSES = ("voided", "cancelled", "canceled", "refunded")  # Such a row is no label to ship with.


@dataclass
class Matches:
    bought: list[tuple[int, str, str]] = field(default_factory=list)  # Label id, number and link.
    absent: list[int] = field(default_factory=list)
    unclear: list[int] = field(default_factory=list)


def read_upload(file: UploadedFile) -> bytes:
    if (file.size or 0) > MAX_BYTES:
        raise ValidationError(_("It is over 20 MB. Export fewer days."))
    return file.read()


def tracking_numbers(content: bytes) -> set[str]:
    return {number for sales in _read(content)[0].values() for number in sales}


def unknown_sales(content: bytes) -> list[tuple[str, str]]:
    """The reference and tracking number of each sale that no label here has."""
    sales = [
        (storable(reference, 100), number) for reference, numbers in _read(content)[0].items() for number in numbers
    ]
    taken = numbers_in_use([number for _reference, number in sales])
    return [(reference, number) for reference, number in sales if number not in taken]


def match(content: bytes, in_doubt: QuerySet[Label]) -> Matches:
    sold, mentioned = _read(content)
    doubtful = list(in_doubt.values_list("pk", "reference", "status"))
    labels_per_reference = Counter(reference for _pk, reference, _status in doubtful)
    listed = Counter(number for sales in sold.values() for number in sales)
    taken = numbers_in_use(listed)
    matches = Matches()
    for pk, reference, status in doubtful:
        sales = sold.get(reference) or sold.get(as_text(reference), {})
        unused = [(number, link) for number, link in sales.items() if number not in taken]
        if not reference or status != Status.NEEDS_ATTENTION:
            matches.unclear.append(pk)
        elif len(unused) == 1 == labels_per_reference[reference] == listed[unused[0][0]]:
            matches.bought.append((pk, *unused[0]))
        elif _normalized(reference) not in mentioned:
            matches.absent.append(pk)
        else:
            matches.unclear.append(pk)
    return matches


def _normalized(text: str) -> str:
    """Ignores `#` and leading zeros. A spreadsheet may drop them, and the label would then look unbought."""
    return folded(text).lstrip("0")


def _read(content: bytes) -> tuple[dict[str, dict[str, str]], set[str]]:
    """Returns {reference: {tracking number: label URL}}, and the set of every cell and word in the file."""
    try:
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    except (UnicodeDecodeError, csv.Error):
        raise ValidationError(_("Save the export as a CSV file in UTF-8, with commas.")) from None
    header = [folded(cell) for cell in rows[0]] if rows else []
    columns = [
        next((name for name in names if name in header), "")
        for names in (REFERENCE_COLUMNS, NUMBER_COLUMNS, LINK_COLUMNS)
    ]
    if not (columns[0] and columns[1]):
        raise ValidationError(_("Its first row must name the columns “reference” and “tracking_number”."))
    sold: dict[str, dict[str, str]] = defaultdict(dict)
    mentioned: set[str] = set()
    for row in rows[1:]:
        cells = dict(zip(header, row, strict=False))
        reference, number, link = (cells.get(column, "").strip() if column else "" for column in columns)
        if (number := storable(number, 100)) and folded(cells.get("status", "")) not in ENDED_STATUSES:
            sold[reference][number] = storable(link, 8000)
        mentioned.update(_normalized(word) for cell in row for word in (cell, *cell.split()))
    return sold, mentioned
