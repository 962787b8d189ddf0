"""Tracking numbers for the shop, as CSV or XLSX."""

import io
from collections import defaultdict

from django.db import transaction
from django.db.models import F, QuerySet

from labels.carriers import tracking_link
from labels.chunking import chunked
from labels.models import Status
from packages_app.common.spreadsheets import FileFormat, write_rows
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
    table, new = [[*COLUMNS, "status", *COST, "tracking_url"]], defaultdict(list)
    for row in packages.order_by("row", "pk").values_list(*fields, "label__tracking_url", "label__test", named=True):
        is_paid = row.label__bought_at and not row.label__pay_on_use and row.label__price is not None
        cost = [str(row.label__price), row.label__currency] if is_paid else ["", ""]
        link = tracking_link(row.label__tracking_url, row.label__carrier, row.label__tracking_number, row.label__test)
        cells = [getattr(row, field) or "" for field in COLUMNS.values()]
        table.append([*cells, REPLACED if row.pk in replaced else row.status, *cost, link or ""])
        if row.status in REPORTED and row.status != row.exported_as:
            new[row.status].append(row.pk)
    return table, new


def render_results(table: Table, file_format: FileFormat) -> bytes:
    content = io.BytesIO()
    write_rows(content, table, file_format, amount_columns=[COST_COLUMN])
    return content.getvalue()
