"""Shipping an order of a file again on purpose, although it has a label."""

from contextlib import suppress

from django.db import IntegrityError

from packages_app.models import Upload, UploadRow
from packages_app.models.order import FILE
from packages_app.models.upload import RowOutcome
from packages_app.orders.intake.incoming import IncomingOrder
from packages_app.orders.intake.receiving import Received, receive


def ship_again(upload: Upload, row: int) -> bool:
    """Put a copy of the row's order in the queue, once. Returns whether the row has one."""
    known = upload.rows.filter(row=row, ships_again=False).select_related("order").first()
    if not (known and known.order and known.order.has_packages) or known.order.erased_at:
        return False

    def record(results: list[Received]) -> None:
        UploadRow.objects.create(
            upload=upload, row=row, ships_again=True, outcome=RowOutcome.NEW, order=results[0].order
        )

    with suppress(IntegrityError):  # A second press. Its copy is rolled back with its row.
        list(receive([IncomingOrder(details=known.order.details, row=row, allow_duplicate=True)], FILE, record=record))
    return True
