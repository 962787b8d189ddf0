"""Compare the database being replaced with the backup. It uses SQL, since that one may be older or damaged."""

import json
import sqlite3
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from labelkeep.backup.archive import read_only
from labels.models import Label, Provider, Status, Void
from labels.providers.base import Purchase
from labels.purchase.endings import Ending, Progress
from packages_app.models import MissingPackage
from packages_app.models.order_details import OrderDetails
from packages_app.models.package import LIVE
from packages_app.validation import clean_text

FIRST_MIGRATION_SQL = "SELECT applied FROM {}.django_migrations ORDER BY id LIMIT 1"
IS_OLDER_THAN_BACKUP_SQL = """
    SELECT (SELECT ifnull(max(id), 0) FROM main.labels_event) < (SELECT ifnull(max(id), 0) FROM backup.labels_event)
"""
CHANGED_PACKAGES_SQL = """
    SELECT CASE WHEN kept.id IS NULL AND NOT EXISTS (
                    SELECT 1 FROM backup.packages_app_queuedorder WHERE batch_id = p.batch_id) THEN 'registered'
                WHEN p.status = 'voided' THEN 'voided'
                WHEN l.tracking_number != '' OR l.purchase_id != '' THEN 'bought' ELSE 'changed' END AS change,
           p.id, kept.id AS kept_id, p.batch_id, p.row, p.piece, p.reference, p.is_return, p.status, p.weight_g,
           p.recipient_fields, p.printed_at, p.erased_at, p.label_id, p.label_id IS NOT kept.label_id AS is_edited,
           p.request_key,
           l.frozen_shipment, l.key, l.account, l.draft, l.spent_on, l.cancel_requested, l.tracking_number, l.carrier,
           l.service, l.purchase_id, l.file_url, l.form_urls, l.price, l.currency, l.test, l.sscc, l.drawn,
           provider.name AS provider_name, kept_provider.id AS kept_provider_id,
           void.state AS void_state, void.remembered AS void_remembered
    FROM main.packages_app_package p
    LEFT JOIN main.labels_label l ON l.id = p.label_id
    LEFT JOIN main.labels_provider provider ON provider.id = l.provider_id
    LEFT JOIN main.labels_void void ON void.id = (
        SELECT max(id) FROM main.labels_void WHERE label_id = l.id AND NOT spare)
    LEFT JOIN backup.packages_app_package kept ON kept.id = p.id
    LEFT JOIN backup.labels_label kept_label ON kept_label.id = kept.label_id
    LEFT JOIN backup.labels_provider kept_provider ON kept_provider.id = provider.id
        AND (kept_provider.name = provider.name OR kept_provider.account = provider.account)
    WHERE kept.id IS NULL OR kept.status != p.status OR kept.label_id IS NOT p.label_id
       OR kept_label.tracking_number IS NOT l.tracking_number OR kept_label.provider_id IS NOT l.provider_id
       OR kept_label.cancel_requested IS NOT l.cancel_requested OR kept_label.purchase_id IS NOT l.purchase_id
    ORDER BY p.id
"""
PRINTED_SINCE_SQL = """
    SELECT p.id, p.printed_at FROM backup.packages_app_package kept
    JOIN main.packages_app_package p ON p.id = kept.id
    JOIN main.labels_label l ON l.id = p.label_id
    JOIN backup.labels_label kept_label ON kept_label.id = kept.label_id
    WHERE kept.status = 'ready' AND kept.printed_at IS NULL AND p.printed_at IS NOT NULL
      AND l.tracking_number = kept_label.tracking_number
"""
RESTORES_SQL = "SELECT restored_at FROM {}.backup_restore ORDER BY id"
UNSTORED_ROWS_SQL = """
    SELECT rows_json FROM main.packages_app_unstoredrows
    WHERE batch_id NOT IN (SELECT id FROM backup.packages_app_batch) ORDER BY id
"""
QUEUED_ORDERS_SQL = """
    SELECT o.source_details, o.edits, o.weight_g FROM main.packages_app_queuedorder queued
    JOIN main.packages_app_order o ON o.id = queued.order_id
    WHERE queued.batch_id NOT IN (SELECT id FROM backup.packages_app_batch) ORDER BY queued.batch_id, queued.row
"""
ORDERS_UNDER_ANOTHER_REFERENCE_SQL = """
    SELECT o.source_details, max(l.tracking_number) FROM main.packages_app_order o
    JOIN main.packages_app_package p ON p.order_id = ifnull(o.combined_into_id, o.id)
    JOIN main.labels_label l ON l.id = p.label_id
    WHERE o.id NOT IN (SELECT id FROM backup.packages_app_order) AND p.status NOT IN ('voided', 'cancelled')
      AND (o.combined_into_id IS NOT NULL OR p.reference != ifnull(json_extract(o.source_details, '$.reference'), ''))
    GROUP BY o.id
"""
CHANGED_ORDERS_SQL = """
    SELECT o.id, kept.combined_into_id AS lead_id, o.status, o.reason, o.reason_note AS note, o.source_state,
           ifnull((SELECT max(l.tracking_number) FROM main.packages_app_package p
                   JOIN main.labels_label l ON l.id = p.label_id
                   WHERE p.order_id = ifnull(o.combined_into_id, o.id) AND p.status != 'voided'), '') AS number
    FROM backup.packages_app_order kept
    JOIN main.packages_app_order o ON o.id = kept.id AND o.created_at = kept.created_at
    WHERE kept.status IN ('open', 'on_hold') AND o.status != 'open'
      AND (o.status != kept.status OR o.reason != kept.reason)
"""
HAS_TABLE_SQL = "SELECT 1 FROM main.sqlite_master WHERE name = ?"
EARLIER_LIST_SQL = """
    SELECT package_number, reference, is_return, status, provider_name, tracking_number, label_url, weight_g,
           recipient_fields
    FROM main.packages_app_missingpackage old WHERE takes_reference AND NOT EXISTS (
        SELECT 1 FROM backup.packages_app_missingpackage
        WHERE reference = old.reference AND tracking_number = old.tracking_number AND takes_reference
          AND package_number IS old.package_number)
"""


@dataclass(frozen=True, kw_only=True)
class ChangedPackage:
    """A package of the replaced database that the backup lacks, or has in an earlier state."""

    listed: MissingPackage
    kept_id: int | None = None
    batch_row: tuple[int, int, int] | None = None  # With its box. Finds it if the backup had only its queued order.
    label_id: int | None = None  # In the replaced database.
    ending: Ending | None = None  # Without the label's files, which `Comparison.with_files` adds.
    printed_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class ChangedOrder:
    """An order that is in the backup's queue, as the replaced database has it."""

    id: int
    lead_id: int | None  # The order whose box it goes in, in the backup.
    status: str
    reason: str
    note: str
    source_state: str
    number: str  # Of its label, if it has one.


@dataclass(frozen=True)
class Comparison:
    database: Path
    packages: list[ChangedPackage]
    numbers: dict[str, int]  # The last one issued, by table or series.
    is_complete: bool  # False if either had a restore that the other did not, so their histories differ.
    printed: dict[int, datetime]  # By package: when a label that is ready in the backup was printed.
    orders: list[ChangedOrder] | None = None  # None if the replaced database is from before there were orders.

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(package.listed.change for package in self.packages))

    def with_files(self, ending: Ending, label_id: int | None) -> Ending:
        """A file that cannot be read is left out, and is then fetched again or asked for."""
        if not ending.purchase or ending.status != Status.READY:
            return ending
        try:
            with read_only(self.database) as db:
                file = db.execute("SELECT content FROM labels_labelfile WHERE label_id = ?", [label_id]).fetchone()
                rows = db.execute("SELECT content FROM labels_customsform WHERE label_id = ? ORDER BY id", [label_id])
                forms = tuple(content for (content,) in rows)
        except sqlite3.Error:
            return ending
        return replace(ending, purchase=replace(ending.purchase, file=file[0], forms=forms)) if file else ending


def compare(old: Path, backup: Path) -> Comparison | None:
    """None if `old` cannot be read, is another site's, or is a stale copy."""
    providers = Provider.objects.in_bulk()
    try:
        with read_only(old) as db:
            db.execute("ATTACH ? AS backup", [f"{backup.as_uri()}?mode=ro"])
            if not _is_same(db, FIRST_MIGRATION_SQL) or db.execute(IS_OLDER_THAN_BACKUP_SQL).fetchone()[0]:
                return None
            is_complete = _is_same(db, RESTORES_SQL)
            numbers = dict(db.execute("SELECT name, seq FROM main.sqlite_sequence"))
            numbers.update(db.execute("SELECT series, last FROM main.labels_serial"))
            db.row_factory = sqlite3.Row
            packages = [_changed_package(row, providers) for row in db.execute(CHANGED_PACKAGES_SQL)]
            unstored = (
                *_staged_rows(db),
                *_queued_orders(db),
                *_orders_under_another_reference(db),
                *_earlier_list(db),
            )
            packages += [ChangedPackage(listed=listed) for listed in unstored]
            printed = {pk: _moment(at) for pk, at in db.execute(PRINTED_SINCE_SQL)}
            has_orders = _has_table(db, "packages_app_order")
            orders = [ChangedOrder(**row) for row in db.execute(CHANGED_ORDERS_SQL)] if has_orders else None
    except (sqlite3.Error, ValueError):
        return None
    return Comparison(old, packages, numbers, is_complete, printed, orders)


def _moment(stored: str) -> datetime:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC)


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute(HAS_TABLE_SQL, [name]).fetchone())


def _is_same(db: sqlite3.Connection, sql: str) -> bool:
    return list(db.execute(sql.format("main"))) == list(db.execute(sql.format("backup")))


def _changed_package(row: sqlite3.Row, providers: dict[int, Provider]) -> ChangedPackage:
    listed = MissingPackage(
        change=row["change"],
        package_number=row["id"],
        reference=row["reference"],
        request_key=row["request_key"] and uuid.UUID(row["request_key"]),
        is_return=bool(row["is_return"]),
        takes_reference=row["status"] in LIVE and row["label_id"] is not None,
        status=row["status"],
        provider_name=row["provider_name"] or "",
        tracking_number=row["tracking_number"] or "",
        label_url=row["file_url"] or "",
        weight_g=str(row["weight_g"] or ""),
    )
    listed.set_recipient(json.loads(row["recipient_fields"]))
    if row["change"] == MissingPackage.Change.REGISTERED:
        return ChangedPackage(listed=listed)
    return ChangedPackage(
        listed=listed,
        kept_id=row["kept_id"],
        batch_row=None if row["kept_id"] else (row["batch_id"], row["row"], row["piece"]),
        label_id=row["label_id"],
        ending=_ending(row, providers.get(row["kept_provider_id"])) if row["label_id"] else None,
        printed_at=row["printed_at"] and _moment(row["printed_at"]),
    )


def _ending(row: sqlite3.Row, provider: Provider | None) -> Ending:
    is_edited = row["is_edited"] and not row["erased_at"]
    return Ending(
        status=row["status"],
        provider=provider,
        provider_name=row["provider_name"],
        purchase=_purchase(row) if row["tracking_number"] or row["purchase_id"] else None,
        cancel_requested=bool(row["cancel_requested"]),
        shipment=Label(frozen_shipment=json.loads(row["frozen_shipment"])).readable_shipment if is_edited else None,
        progress=Progress(
            key=uuid.UUID(row["key"]),
            account=row["account"] and uuid.UUID(row["account"]),
            draft=json.loads(row["draft"]),
            spent_on=row["spent_on"] and date.fromisoformat(row["spent_on"]),
        ),
        void_state=row["void_state"] or Void.State.DONE,  # A house label has no void.
        void_remembered=json.loads(row["void_remembered"] or "{}"),
    )


def _purchase(row: sqlite3.Row) -> Purchase:
    return Purchase(
        tracking_number=row["tracking_number"],
        carrier=row["carrier"],
        service=row["service"],
        purchase_id=row["purchase_id"],
        file=None if row["drawn"] else b"",  # An empty file keeps a label from being drawn in place of the carrier's.
        file_url=row["file_url"],
        form_urls=tuple(json.loads(row["form_urls"])),
        price=None if row["price"] is None else Decimal(str(row["price"])),
        currency=row["currency"],
        test=bool(row["test"]),
        sscc=bool(row["sscc"]),
    )


def _staged_rows(db: sqlite3.Connection) -> Iterator[MissingPackage]:
    """What a batch had yet to store, in a database from before there were orders."""
    if _has_table(db, "packages_app_unstoredrows"):
        for (chunk,) in db.execute(UNSTORED_ROWS_SQL):
            yield from (_unstored(row["details"]) for row in json.loads(chunk)["rows"])


def _queued_orders(db: sqlite3.Connection) -> Iterator[MissingPackage]:
    if _has_table(db, "packages_app_queuedorder"):
        for source_details, edits, weight_g in db.execute(QUEUED_ORDERS_SQL):
            details = OrderDetails.from_json(json.loads(source_details)).with_edits(json.loads(edits))
            yield _unstored(details.to_json() | {"weight_g": weight_g})


def _orders_under_another_reference(db: sqlite3.Connection) -> Iterator[MissingPackage]:
    """Lost orders that shared another's box or were given another reference, as their source would send them again."""
    if _has_table(db, "packages_app_order"):
        for source_details, number in db.execute(ORDERS_UNDER_ANOTHER_REFERENCE_SQL):
            listed = _unstored(json.loads(source_details))
            listed.tracking_number, listed.status = number, Status.READY if number else Status.PENDING
            yield listed


def _unstored(details: dict[str, Any]) -> MissingPackage:
    listed = MissingPackage(
        change=MissingPackage.Change.REGISTERED,
        reference=_text(details.get("reference")),
        takes_reference=True,
        status=Status.PENDING,
        weight_g=_text(details.get("weight_g")),
    )
    listed.set_recipient({name: _text(value) for name, value in (details.get("recipient") or {}).items()})
    return listed


def _text(value: object) -> str:
    """A staged row is stored as it was sent."""
    return clean_text(str(value or ""))


def _earlier_list(db: sqlite3.Connection) -> Iterator[MissingPackage]:
    """What an earlier restore lost is still paid for."""
    if _has_table(db, "packages_app_missingpackage"):
        for row in db.execute(EARLIER_LIST_SQL):
            listed = MissingPackage(change=MissingPackage.Change.REGISTERED, takes_reference=True, **dict(row))
            listed.set_recipient(json.loads(row["recipient_fields"]))
            yield listed
