"""Turn a batch's unstored rows into packages and labels, a chunk to a transaction, so that others can write between."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone, translation

from labels.chunking import chunked, pause_for_other_writers
from labels.items import Item
from labels.jobs.lease import LEASE
from labels.models import Label, Provider, Status
from labels.purchase import intake
from packages_app.models import Batch, Package, Sender, SkippedRow, UnstoredRows
from packages_app.orders.checking import Checked, Fate, mark_repeats, validate
from packages_app.orders.rows import Row
from packages_app.packages.shipments import SIZES
from packages_app.signals import packages_stored
from packages_app.validation import clean_text

logger = logging.getLogger(__name__)

ROWS_PER_CHUNK = 250
BREATHER_S = 0.002
RACES = 3  # A reference that is registered elsewhere at the same instant fails a chunk, which is checked again.
SHORT = 100  # What the columns for a reference and a service hold.


def put_aside(batch: Batch, rows: Sequence[Row]) -> None:
    chunks = list(chunked(rows, ROWS_PER_CHUNK))
    language = {"language": translation.get_language()}  # Whoever stores the rows words their problems in it.
    UnstoredRows.objects.bulk_create(
        UnstoredRows(
            batch=batch, count=len(chunk), rows_json=json.dumps(language | {"rows": [row.to_json() for row in chunk]})
        )
        for chunk in chunks
    )


def store_next(batch: Batch) -> bool:
    """False once no rows are left. Any number of processes may call this: one of them gets each chunk."""
    chunk = batch.unstored.order_by("pk").first()
    if chunk is None:
        return False
    aside = json.loads(chunk.rows_json)
    rows = [Row.from_json(fields) for fields in aside["rows"]]
    for races_left in reversed(range(RACES)):
        try:
            with translation.override(aside["language"]):
                return _store(batch, chunk, validate(rows, Provider.objects.get(pk=batch.provider_id), batch.sender))
        except IntegrityError:
            if not races_left:
                raise
    return True


def finish_abandoned() -> None:
    """For batches that a request handed over, or whose process died."""
    for batch in Batch.objects.filter(storing_until__lte=timezone.now()):
        try:
            while store_next(batch):
                pause_for_other_writers()
        except Exception:
            logger.exception("batch=%s could not be stored, and will be tried again", batch.pk)
            Batch.objects.filter(pk=batch.pk).exclude(storing_until=None).update(storing_until=timezone.now() + LEASE)


@transaction.atomic
def _store(batch: Batch, chunk: UnstoredRows, checked: list[Checked]) -> bool:
    this_batch = Batch.objects.filter(pk=batch.pk)
    is_cancelled = this_batch.select_for_update(no_key=True).values_list("cancelled_at", flat=True).get() is not None
    if UnstoredRows.objects.filter(pk=chunk.pk).delete()[0]:
        if not all(each.shipment.reference for each in checked):
            # No unique index guards these rows, so batches take turns, by locking a row that all of them can find.
            Sender.objects.select_for_update(no_key=True).order_by("pk").first()
        mark_repeats(checked, batch)
        _create(batch, checked, is_cancelled=is_cancelled)
    more = batch.unstored.exists()
    this_batch.update(storing_until=timezone.now() + LEASE if more else None)
    return more


def _create(batch: Batch, checked: list[Checked], *, is_cancelled: bool) -> None:
    SkippedRow.objects.bulk_create(
        SkippedRow(
            batch=batch,
            row=each.row.number,
            reference=each.shipment.reference,
            reason=each.reason,
            earlier_id=each.earlier_id,
        )
        for each in checked
        if each.fate == Fate.SKIP
    )
    kept = [each for each in checked if each.fate != Fate.SKIP]
    if not is_cancelled:
        _retire({pk for each in kept for pk in each.supersedes})
    labels = {} if is_cancelled else _submit(batch, [each for each in kept if each.fate == Fate.BUY])
    unlabelled = Status.CANCELLED if is_cancelled else Status.NEEDS_ATTENTION
    packages = [_package(batch, each, labels.get(each.row.number), unlabelled) for each in kept]
    Package.objects.bulk_create(packages)
    packages_stored.send(Package, packages=packages, labels=labels.values())


def _retire(ids: set[int]) -> None:
    if ids and Package.objects.filter(pk__in=ids, label=None).update(status=Status.CANCELLED) < len(ids):
        raise IntegrityError("A bad row was given a label while its correction was being stored.")


def _submit(batch: Batch, buyable: list[Checked]) -> dict[int, Label]:
    by_provider = defaultdict(list)
    for each in buyable:
        by_provider[each.provider].append(each)
    labels: dict[int, Label] = {}
    for provider, own in by_provider.items():
        made = intake.submit([each.shipment for each in own], provider, group=batch.pk, actor=batch.created_by)
        labels.update(zip((each.row.number for each in own), made, strict=True))
    return labels


def _package(batch: Batch, checked: Checked, label: Label | None, unlabelled: Status) -> Package:
    row, shipment = checked.row, checked.shipment
    package = Package(
        batch_id=batch.pk,
        row=row.number,
        sender_id=batch.sender_id,
        created_at=batch.created_at,
        created_by=batch.created_by,
        allow_duplicate=row.allow_duplicate,
        label_id=label.pk if label else None,
        status=label.status if label else unlabelled,
        items=[Item.from_json(_cleaned(item.to_json())) for item in row.items],
        shipping_method=clean_text(row.shipping_method)[:200],
    )
    if checked.problems:
        # What no column could hold is kept as it was typed.
        unfit = [name for name in ("weight_g", *SIZES) if name in checked.problems]
        typed = {
            name: f"{value} {name.rpartition('_')[2]}" for name in unfit if (value := getattr(row.shipment_input, name))
        }
        texts = {name: text for name in ("reference", "service") if len(text := getattr(shipment, name)) > SHORT}
        package.problems, package.raw_values = _cleaned(checked.problems), _cleaned(typed | texts | row.typed)
        blanks: dict[str, Any] = dict.fromkeys(unfit) | {name: text[:SHORT] for name, text in texts.items()}
        shipment = replace(shipment, **blanks)
    package.copy_from_shipment(shipment)
    return package


def _cleaned(values: dict[str, Any]) -> dict[str, Any]:
    return {clean_text(name): clean_text(value) if isinstance(value, str) else value for name, value in values.items()}
