"""Tracking numbers for the shop, as CSV or XLSX."""

import csv
import io
from collections import defaultdict

from django.db import transaction
from django.db.models import F, QuerySet

from labels.chunking import chunked
from labels.models import Status
from packages_app.common.spreadsheets import FileFormat, not_a_formula
from packages_app.models import Batch, Package
from packages_app.packages.locking import lock_packages

# Shops' importers match these, so they are not translated.
COLUMNS = {
    "reference": "reference",
    "tracking_number": "label__tracking_number",
    "carrier": "label__carrier",
    "service": "label__service",
}
COST = {"cost": "label__price", "currency": "label__currency"}
COST_COLUMN = len(COLUMNS) + 1  # After the status.
REPORTED = (Status.READY, Status.VOIDED)
REPLACED = "replaced"  # In place of `cancelled`, which a shop would take to mean the order.

Table = list[list[str]]  # The header, then the rows.


def export(batch: Batch, actor: str, *, only_new: bool) -> Table:
    """The table is kept before its rows stop being new, so a download that is lost can be fetched again.

    New means that a label became ready, or was voided, since its package was last exported.
    """
    packages = batch.packages.all()
    if only_new:
        packages = packages.filter(status__in=REPORTED).exclude(exported_as=F("status"))
    table, new = _read(packages)
    if len(table) > 1 and (new or table != batch.exports.order_by("pk").values_list("table", flat=True).last()):
        batch.exports.create(table=table, count=len(table) - 1, only_new=only_new, created_by=actor)
    for status, ids in new.items():
        for chunk in chunked(ids):
            with transaction.atomic():
                lock_packages(chunk)
                Package.objects.filter(pk__in=chunk).update(exported_as=status)
    return table


def table_of(batch: Batch) -> Table:
    return _read(batch.packages.all())[0]


def _read(packages: QuerySet[Package]) -> tuple[Table, dict[str, list[int]]]:
    """The table, and by status the ids of its packages that are new."""
    cancelled = packages.filter(status=Status.CANCELLED).values("pk")
    replaced = set(Package.objects.filter(replaces__in=cancelled).values_list("replaces", flat=True))
    fields = ("pk", "exported_as", "status", "label__bought_at", "label__pay_on_use", *COST.values(), *COLUMNS.values())
    table, new = [[*COLUMNS, "status", *COST]], defaultdict(list)
    for pk, exported_as, status, bought_at, pay_on_use, price, currency, *cells in packages.order_by(
        "row", "pk"
    ).values_list(*fields):
        cost = [str(price), currency] if bought_at and not pay_on_use and price is not None else ["", ""]
        table.append([*(cell or "" for cell in cells), REPLACED if pk in replaced else status, *cost])
        if status in REPORTED and status != exported_as:
            new[status].append(pk)
    return table, new


def render_results(table: Table, file_format: FileFormat) -> bytes:
    return _xlsx(table) if file_format == "xlsx" else _csv(table)


def _csv(table: Table) -> bytes:
    """For importers, so each value is exact."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(not_a_formula, row) for row in table)
    return text.getvalue().encode("utf-8-sig")


def _xlsx(table: Table) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, COST_COLUMN - 1, 26, book.add_format({"num_format": "@"}))
        sheet.set_column(COST_COLUMN, COST_COLUMN + 1, 12, book.add_format({"num_format": "0.00"}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(table):
            for column, cell in enumerate(row):
                if number and cell and column == COST_COLUMN:
                    sheet.write_number(number, column, float(cell))
                else:
                    sheet.write_string(number, column, cell)
    return content.getvalue()
