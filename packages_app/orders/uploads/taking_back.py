"""Taking back what an upload did. An order stays if it was bought since, or if a shop or another upload lists it."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from labels.chunking import chunked_for_writing
from packages_app.models import Layout, Order, OrderReason, OrderStatus, Package, Upload, UploadRow
from packages_app.models.order import FILE, has_packages
from packages_app.models.upload import CarriedOver, RowOutcome
from packages_app.orders import actions
from packages_app.orders.following import follow_ups
from packages_app.orders.intake import undoing
from packages_app.orders.resolving.resolver import Resolver
from packages_app.orders.updating import Update, locked
from packages_app.orders.uploads import claiming
from packages_app.packages.locking import lock_references

ROWS_PER_TRANSACTION = 250


def discard(upload: Upload) -> int:
    """Returns the number of orders that were removed."""
    with claiming.claimed(upload):
        removed = _take_back(upload, is_final=True)
        Layout.objects.filter(pk=upload.new_layout).delete()  # It may be why the file was discarded.
        Upload.objects.filter(pk=upload.pk).delete()
    return removed


def before_reading_again(upload: Upload) -> dict[int, int]:
    """Call with the upload claimed. Returns the ids of the orders that stay, by row."""
    _take_back(upload, is_final=False)
    return dict(upload.rows.filter(ships_again=False).values_list("row", "order"))


def _take_back(upload: Upload, *, is_final: bool) -> int:
    removed, resolver = 0, Resolver()
    for ids in chunked_for_writing(list(upload.rows.order_by("pk").values_list("pk", flat=True)), ROWS_PER_TRANSACTION):
        with transaction.atomic():
            lock_references(exclusive=True)
            claiming.renew(upload)
            rows = list(UploadRow.objects.filter(pk__in=ids))
            orders = {each.pk: each for each in locked(Order.objects.filter(pk__in=[row.order_id for row in rows]))}
            for row in rows:
                row.order = orders.get(row.order_id or 0)
            staying = _staying(rows, is_final=is_final)
            rows = [row for row in rows if row not in staying]
            undone = _undo_changes(rows, resolver)
            made = [(row, row.order) for row in rows if row.outcome == RowOutcome.NEW and row.order]
            if not is_final:
                _carry_over(upload, made)
            _remove([order for _row, order in made])
            UploadRow.objects.filter(pk__in=[row.pk for row in rows]).delete()
            removed += len(made)
        for order in undone:
            if order.follow_up_at:
                follow_ups.follow_up(order.combined_into_id or order.pk, resolver)
    return removed


def _staying(rows: Sequence[UploadRow], *, is_final: bool) -> set[UploadRow]:
    """The rows whose order is left as it is. A later upload that lists it takes over from one that is discarded."""
    order_ids = [row.order_id for row in rows if row.order_id]
    with_packages = set(Package.objects.filter(order__in=order_ids).values_list("order", flat=True))
    elsewhere = UploadRow.objects.filter(order__in=order_ids).exclude(upload=rows[0].upload_id) if rows else []
    others: dict[int | None, list[UploadRow]] = {}
    for other in sorted(elsewhere, key=lambda each: each.pk):
        others.setdefault(other.order_id, []).append(other)
    staying = set()
    for row in rows:
        if (order := row.order) is None:
            continue
        heir = next((other for other in others.get(order.pk, ()) if other.pk > row.pk), None)
        if row.outcome == RowOutcome.NEW:
            stays = order.has_packages or order.pk in with_packages or order.source != FILE or heir is not None
        elif row.change:
            before = row.change.before
            was_bought_since = order.has_packages and not has_packages(before.status, before.reason)
            heir = heir if heir and heir.outcome == RowOutcome.KNOWN else None
            stays = was_bought_since or (is_final and heir is not None)
        else:
            continue
        if stays:
            staying.add(row)
        if heir and is_final:
            UploadRow.objects.filter(pk=heir.pk).update(outcome=row.outcome, change=row.change)
    return staying


def _undo_changes(rows: Sequence[UploadRow], resolver: Resolver) -> list[Order]:
    update, undone = Update(resolver), []
    for row in rows:
        if row.order and row.change and undoing.can_undo(row.order, row.change):
            update.watch(row.order)
            undoing.undo(row.order, row.change)
            undone.append(row.order)
    update.refresh(undone)
    update.save()
    return undone


def _carry_over(upload: Upload, made: Sequence[tuple[UploadRow, Order]]) -> None:
    by_hand = [(row.row, order) for row, order in made if order.reason == OrderReason.PERSON]
    earlier = upload.carried_over or CarriedOver()
    carried = replace(
        earlier,
        edits=earlier.edits | {row.row: order.edits for row, order in made if order.edits},
        held=earlier.held | {row: order.reason_note for row, order in by_hand if order.status == OrderStatus.ON_HOLD},
        cancelled=earlier.cancelled + [row for row, order in by_hand if order.status == OrderStatus.CANCELLED],
        ship_again=earlier.ship_again + [row.row for row, _order in made if row.ships_again],
    )
    if carried != earlier:
        upload.carried_over = carried
        upload.save(update_fields=["carried_over"])


def _remove(orders: Sequence[Order]) -> None:
    ids = [order.pk for order in orders]
    members = Order.objects.filter(combined_into__in=ids)
    leads = {order.combined_into_id for order in orders} | set(members.values_list("combined_into", flat=True))
    for lead in filter(None, leads):
        actions.separate(lead)
    members.update(combined_into=None)  # Those of a cancelled order, which cannot be separated.
    Order.objects.filter(pk__in=ids).delete()
