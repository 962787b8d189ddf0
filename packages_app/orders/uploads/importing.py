"""Making orders of an upload's rows, and recording what became of each."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from labels.bulk_insert import insert_all
from labels.chunking import chunked_for_writing
from packages_app.models import Upload, UploadRow
from packages_app.models.order import FILE
from packages_app.models.upload import OrderChange, RowOutcome
from packages_app.orders.intake.incoming import orders_in
from packages_app.orders.intake.receiving import Outcome, Received, receive
from packages_app.orders.intake.undoing import snapshot
from packages_app.orders.uploads import carrying_over, claiming, taking_back
from packages_app.orders.uploads.reading import Reading
from packages_app.validation import clean_text


def import_upload(upload: Upload, reading: Reading) -> list[str]:
    """An earlier reading, whole or cut off, is taken back first. Returns warnings for the operator."""
    orders, skipped = orders_in(reading.result, currency=reading.currency)
    reasons = {each.row: str(each.reason) for each in reading.result.skipped}
    with claiming.claimed(upload):
        if upload.is_imported and upload.reading == reading.choices:
            return []
        this = Upload.objects.filter(pk=upload.pk)
        this.update(
            reading=reading.choices, sheets=[reading.table.sheet, *reading.table.other_sheets], is_imported=False
        )
        kept = taking_back.before_reading_again(upload)  # Their rows stay too.

        def record(results: list[Received]) -> None:
            _save(upload, [_row_for(each, reasons) for each in results if each.incoming.row not in kept])

        for _each in receive(orders, FILE, rereads=kept, record=record):
            pass
        for chunk in chunked_for_writing(each for each in skipped if each.row not in kept):
            _save(upload, [_left_out(each.row, each.reference, str(each.reason)) for each in chunk])
        warnings = carrying_over.apply(upload)
        this.update(is_imported=True, carried_over=None)
    upload.refresh_from_db(fields=["sheets", "is_imported", "carried_over"])
    return warnings


def _save(upload: Upload, rows: Sequence[UploadRow]) -> None:
    claiming.renew(upload)
    for row in rows:
        row.upload_id = upload.pk
    insert_all(rows)


def _row_for(received: Received, reasons: Mapping[int, str]) -> UploadRow:
    """`reasons` has the reader's words for each row that is not to ship."""
    row, order, reference = received.incoming.row, received.order, received.incoming.details.reference
    if received.repeats_row:
        return _left_out(row, reference, _("Repeats row %(row)s.") % {"row": received.repeats_row})
    if order is None:
        return _left_out(row, reference, reasons.get(row, ""))
    if received.before:
        change = OrderChange(before=received.before, after=snapshot(order))
        return UploadRow(row=row, order_id=order.pk, outcome=RowOutcome.CHANGED, change=change)
    is_new = received.outcome == Outcome.NEW and not order.has_packages  # Its label may have been made by hand.
    return UploadRow(row=row, order_id=order.pk, outcome=RowOutcome.NEW if is_new else RowOutcome.KNOWN)


def _left_out(row: int, reference: str, reason: str) -> UploadRow:
    return UploadRow(
        row=row, outcome=RowOutcome.LEFT_OUT, reference=clean_text(reference[:200]), reason=clean_text(reason)
    )
