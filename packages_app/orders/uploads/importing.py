"""Making orders of an upload's rows, and recording what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from django.utils.translation import gettext as _

from labels.chunking import chunked_for_writing
from packages_app.imports import SkippedOrder
from packages_app.models import Upload, UploadRow
from packages_app.models.order import FILE
from packages_app.models.upload import OrderChange, ReadingChoices, RowOutcome
from packages_app.orders.intake.incoming import IncomingOrder, orders_in
from packages_app.orders.intake.receiving import Outcome, Received, receive
from packages_app.orders.intake.undoing import snapshot
from packages_app.orders.uploads import carrying_over, claiming, taking_back
from packages_app.orders.uploads.reading import Reading
from packages_app.validation import clean_text


@dataclass(frozen=True, slots=True)
class FileOrders:
    """What an import needs of a reading, so that the table's memory can be freed first."""

    choices: ReadingChoices
    sheets: list[str]
    orders: list[IncomingOrder]
    skipped: list[SkippedOrder]
    reasons: dict[int, str]  # The reader's words for each row that is not to ship.

    @classmethod
    def take_from(cls, reading: Reading) -> Self:
        """The reading is left empty."""
        table, read = reading.table, reading.result
        table.rows.clear()
        orders, skipped = orders_in(read, currency=reading.currency)
        read.orders, read.not_to_ship = [], []
        reasons = {each.row: str(each.reason) for each in read.skipped}
        return cls(reading.choices, [table.sheet, *table.other_sheets], orders, skipped, reasons)


def import_upload(upload: Upload, reading: Reading) -> list[str]:
    """An earlier reading, whole or cut off, is taken back first. Returns warnings for the operator."""
    file = FileOrders.take_from(reading)
    with claiming.claimed(upload):
        if upload.is_imported and upload.reading == file.choices:
            return []
        this = Upload.objects.filter(pk=upload.pk)
        this.update(reading=file.choices, sheets=file.sheets, is_imported=False)
        kept = taking_back.before_reading_again(upload)
        orders = [replace(each, rereads=kept[each.row]) if each.row in kept else each for each in file.orders]

        def record(results: list[Received]) -> None:
            _save(upload, [_row_for(each, file) for each in results])

        for _each in receive(orders, FILE, record=record):
            pass
        for chunk in chunked_for_writing(file.skipped):
            _save(upload, [_left_out(each.row, each.reference, str(each.reason)) for each in chunk])
        warnings = carrying_over.apply(upload)
        this.update(is_imported=True, carried_over=None)
    upload.refresh_from_db(fields=["sheets", "is_imported", "carried_over"])
    return warnings


def _save(upload: Upload, rows: Sequence[UploadRow]) -> None:
    claiming.renew(upload)
    for row in rows:
        row.upload_id = upload.pk
    UploadRow.objects.bulk_create(rows, ignore_conflicts=True)  # A row whose order was kept is there already.


def _row_for(received: Received, file: FileOrders) -> UploadRow:
    row, order, reference = received.incoming.row, received.order, received.incoming.details.reference
    if received.repeats_row:
        return _left_out(row, reference, _("Repeats row %(row)s.") % {"row": received.repeats_row})
    if order is None:
        return _left_out(row, reference, file.reasons.get(row, ""))
    if received.before:
        change = OrderChange(before=received.before, after=snapshot(order))
        return UploadRow(row=row, order_id=order.pk, outcome=RowOutcome.CHANGED, change=change)
    is_new = received.outcome == Outcome.NEW and not order.has_packages  # Its label may have been made by hand.
    return UploadRow(row=row, order_id=order.pk, outcome=RowOutcome.NEW if is_new else RowOutcome.KNOWN)


def _left_out(row: int, reference: str, reason: str) -> UploadRow:
    return UploadRow(
        row=row, outcome=RowOutcome.LEFT_OUT, reference=clean_text(reference[:200]), reason=clean_text(reason)
    )
