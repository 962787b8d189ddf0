"""Tracking numbers for the shop, as CSV or XLSX."""

import csv
import io
import re
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, QuerySet

from labels.chunking import chunked
from labels.models import Status
from packages_app.common.spreadsheets import FileFormat
from packages_app.models import Package
from packages_app.packages.locking import lock_packages

# Shops' importers match these, so they are not translated.
COLUMNS = {
    "reference": "reference",
    "tracking_number": "label__tracking_number",
    "carrier": "label__carrier",
    "service": "label__service",
    "status": "status",
}
COST = {"cost": "label__price", "currency": "label__currency"}
FORMULA_STARTS = ("=", "+", "-", "@")
CHANGED_IF_READ_AS_NUMBER = re.compile(r"0[0-9]+|[0-9]{12,}|[0-9]+E[0-9]+", re.IGNORECASE)


def export(
    packages: QuerySet[Package], file_format: FileFormat, *, only_new: bool, mark_exported: bool = True
) -> bytes:
    """New means that a label became ready, or was voided, since its package was last exported."""
    if only_new:
        packages = packages.filter(status__in=[Status.READY, Status.VOIDED]).exclude(exported_as=F("status"))
    fields = ("pk", "exported_as", "status", "label__bought_at", *COST.values(), *COLUMNS.values())
    found = list(packages.order_by("batch", "row", "pk").values_list(*fields))
    table = [[*COLUMNS, *COST]]
    for _pk, _exported_as, _status, bought_at, price, currency, *cells in found:
        cost = [str(price), currency] if bought_at and price is not None else ["", ""]
        table.append([cell or "" for cell in cells] + cost)
    content = _xlsx(table) if file_format == "xlsx" else _csv(table)
    for status in (Status.READY, Status.VOIDED) if mark_exported else ():
        ids = [row[0] for row in found if row[2] == status != row[1]]
        for chunk in chunked(ids):
            with transaction.atomic():
                lock_packages(chunk)
                Package.objects.filter(pk__in=chunk).update(exported_as=status)
    return content


def _csv(table: Sequence[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([as_text(cell) for cell in row] for row in table)
    return text.getvalue().encode("utf-8-sig")


def as_text(cell: str) -> str:
    """CSV has no types. A spreadsheet keeps digits that end in a tab as text, and importers trim it away."""
    if cell.startswith(FORMULA_STARTS):
        return f"'{cell}"
    return f"{cell}\t" if CHANGED_IF_READ_AS_NUMBER.fullmatch(cell) else cell


def _xlsx(table: Sequence[Sequence[str]]) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, len(COLUMNS) - 1, 26, book.add_format({"num_format": "@"}))
        sheet.set_column(len(COLUMNS), len(COLUMNS) + 1, 12, book.add_format({"num_format": "0.00"}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(table):
            for column, cell in enumerate(row):
                if number and cell and column == len(COLUMNS):
                    sheet.write_number(number, column, float(cell))
                else:
                    sheet.write_string(number, column, cell)
    return content.getvalue()
