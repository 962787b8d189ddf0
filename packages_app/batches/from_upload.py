"""A batch that is bought from an upload's preview keeps the file's row numbers, and lists the rows that it left out."""

import uuid
from contextlib import suppress

from django.db.models import Q

from labels.chunking import chunked
from packages_app.batches.skipping import reasons_for
from packages_app.models import Order, OrderStatus, SkippedRow, Upload


def find_upload(pk: str) -> Upload | None:
    with suppress(ValueError):
        return Upload.objects.only("pk").filter(pk=uuid.UUID(pk)).first()
    return None


def row_numbers(upload: Upload) -> dict[int, int]:
    """By the order's id."""
    return dict(upload.rows.exclude(order=None).values_list("order", "row"))


def rows_left_out(upload: Upload, selected: set[int]) -> list[SkippedRow]:
    """The rows that are no orders, or whose orders are not open. The batch itself accounts for the selected ones."""
    no_orders = upload.rows.filter(order=None).values_list("row", "reference", "reason")
    skipped = [SkippedRow(row=row, reference=reference, reason=reason) for row, reference, reason in no_orders]
    not_open = upload.rows.filter(~Q(order__status=OrderStatus.OPEN), order__isnull=False).values_list("order", "row")
    shipped_again = set(upload.rows.filter(ships_again=True).values_list("row", flat=True))
    rows = {pk: row for pk, row in not_open if pk not in selected and row not in shipped_again}
    for ids in chunked(rows):
        orders = Order.objects.select_related("combined_into").in_bulk(ids)
        for pk, (reason, package_id) in reasons_for(list(orders.values())).items():
            skipped.append(
                SkippedRow(
                    row=rows[pk], order_id=pk, reference=orders[pk].reference, reason=reason, earlier_id=package_id
                )
            )
    return skipped
