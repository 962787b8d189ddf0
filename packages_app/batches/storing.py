"""Turn a batch's checked rows into packages, labels and skipped rows."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from labels.items import Item
from labels.models import Label, Status
from labels.purchase import intake
from packages_app.models import Batch, Package, SkippedRow
from packages_app.orders.checking import CheckedRow, RowAction
from packages_app.packages.locking import lock_packages
from packages_app.packages.shipments import SIZES
from packages_app.signals import packages_stored
from packages_app.validation import clean_text

MAX_TEXT_LENGTH = 100  # The length of the reference and service columns.


def store_rows(batch: Batch, checked: list[CheckedRow], *, is_cancelled: bool) -> None:
    SkippedRow.objects.bulk_create(
        SkippedRow(
            batch=batch,
            row=each.row.number,
            reference=each.shipment.reference,
            reason=each.reason,
            earlier_id=each.earlier_id,
        )
        for each in checked
        if each.action == RowAction.SKIP
    )
    kept = [each for each in checked if each.action != RowAction.SKIP]
    if not is_cancelled and (superseded := {pk for each in kept for pk in each.supersedes}):
        _cancel_superseded(superseded)
    labels = {} if is_cancelled else _submit_labels(batch, [each for each in kept if each.action == RowAction.BUY])
    status_without_label = Status.CANCELLED if is_cancelled else Status.NEEDS_ATTENTION
    packages = [_build_package(batch, each, labels.get(each.row.number), status_without_label) for each in kept]
    Package.objects.bulk_create(packages)
    packages_stored.send(Package, packages=packages, labels=labels.values())


def _cancel_superseded(ids: set[int]) -> None:
    lock_packages(list(ids))
    Package.objects.filter(pk__in=ids, label=None).update(status=Status.CANCELLED)


def _submit_labels(batch: Batch, buyable: list[CheckedRow]) -> dict[int, Label]:
    by_provider = defaultdict(list)
    for each in buyable:
        by_provider[each.provider].append(each)
    labels: dict[int, Label] = {}
    for provider, rows in by_provider.items():
        submitted = intake.submit([each.shipment for each in rows], provider, group=batch.pk, actor=batch.created_by)
        labels.update(zip((each.row.number for each in rows), submitted, strict=True))
    return labels


def _build_package(batch: Batch, checked: CheckedRow, label: Label | None, status_without_label: Status) -> Package:
    row, shipment = checked.row, checked.shipment
    package = Package(
        batch_id=batch.pk,
        row=row.number,
        sender_id=batch.sender_id,
        created_at=batch.created_at,
        created_by=batch.created_by,
        allow_duplicate=row.allow_duplicate,
        label_id=label.pk if label else None,
        status=label.status if label else status_without_label,
        items=[Item.from_json(_clean_values(item.to_json())) for item in row.items],
        shipping_method=clean_text(row.shipping_method)[:200],
    )
    if checked.problems:
        # A value that does not fit its column is kept as typed, for the form that fixes it.
        invalid = [name for name in ("weight_g", *SIZES) if name in checked.problems]
        typed = {
            name: f"{value} {name.rpartition('_')[2]}"
            for name in invalid
            if (value := getattr(row.shipment_input, name))
        }
        too_long = {
            name: text for name in ("reference", "service") if len(text := getattr(shipment, name)) > MAX_TEXT_LENGTH
        }
        package.problems, package.raw_values = (
            _clean_values(checked.problems),
            _clean_values(typed | too_long | row.typed),
        )
        storable: dict[str, Any] = dict.fromkeys(invalid) | {
            name: text[:MAX_TEXT_LENGTH] for name, text in too_long.items()
        }
        shipment = replace(shipment, **storable)
    package.copy_from_shipment(shipment)
    return package


def _clean_values(values: dict[str, Any]) -> dict[str, Any]:
    return {clean_text(name): clean_text(value) if isinstance(value, str) else value for name, value in values.items()}
