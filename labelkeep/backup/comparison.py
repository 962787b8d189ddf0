"""Compare the database being replaced with the backup. It uses SQL, since that one may be older or damaged."""

import csv
import json
import sqlite3
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from labelkeep.backup.archive import read_only
from labelkeep.data_folder import private_file
from packages_app.batches.results import as_text

MISSING_CSV = "missing.csv"
ADDRESS = ["name", "company", "street1", "number", "street2", "city", "state", "postal_code", "country"]
HEADER = ["change", "package", "reference", "status", "provider", "tracking_number", "label_url", "weight_g", *ADDRESS]
FIRST_MIGRATION_SQL = "SELECT applied FROM {}.django_migrations ORDER BY id LIMIT 1"
IS_OLDER_THAN_BACKUP_SQL = """
    SELECT (SELECT ifnull(max(id), 0) FROM main.labels_event) < (SELECT ifnull(max(id), 0) FROM backup.labels_event)
"""
CHANGED_PACKAGES_SQL = """
    SELECT CASE WHEN kept.id IS NULL AND NOT EXISTS (
                    SELECT 1 FROM backup.packages_app_unstoredrows WHERE batch_id = p.batch_id) THEN 'registered'
                WHEN p.status = 'voided' THEN 'voided'
                WHEN l.tracking_number != '' THEN 'bought' ELSE 'changed' END,
           p.id, p.reference, p.status, provider.name, l.tracking_number, l.file_url, p.weight_g, p.recipient_fields
    FROM main.packages_app_package p
    LEFT JOIN main.labels_label l ON l.id = p.label_id
    LEFT JOIN main.labels_provider provider ON provider.id = l.provider_id
    LEFT JOIN backup.packages_app_package kept ON kept.id = p.id
    LEFT JOIN backup.labels_label kept_label ON kept_label.id = kept.label_id
    WHERE kept.id IS NULL OR kept.status != p.status OR kept.label_id IS NOT p.label_id
       OR kept_label.tracking_number IS NOT l.tracking_number
    ORDER BY p.id
"""
RESTORES_SQL = "SELECT restored_at FROM {}.backup_restore ORDER BY id"
UNSTORED_ROWS_SQL = """
    SELECT rows_json FROM main.packages_app_unstoredrows
    WHERE batch_id NOT IN (SELECT id FROM backup.packages_app_batch) ORDER BY id
"""


@dataclass(frozen=True)
class Comparison:
    counts: dict[str, int]
    numbers: dict[str, int]  # The last one issued, by table or series.
    is_complete: bool  # False if either had a restore that the other did not, so their histories differ.


def compare(old: Path, backup: Path, missing_csv: Path) -> Comparison | None:
    """Writes the list of what the backup lacks. None if `old` cannot be read, is another site's, or is a stale copy."""
    counts = Counter[str]()
    try:
        with read_only(old) as db:
            db.execute("ATTACH ? AS backup", [f"{backup.as_uri()}?mode=ro"])
            if (
                db.execute(FIRST_MIGRATION_SQL.format("main")).fetchone()
                != db.execute(FIRST_MIGRATION_SQL.format("backup")).fetchone()
            ):
                return None
            if db.execute(IS_OLDER_THAN_BACKUP_SQL).fetchone()[0]:
                return None
            is_complete = list(db.execute(RESTORES_SQL.format("main"))) == list(
                db.execute(RESTORES_SQL.format("backup"))
            )
            numbers = dict(db.execute("SELECT name, seq FROM main.sqlite_sequence"))
            numbers.update(db.execute("SELECT series, last FROM main.labels_serial"))
            with private_file(missing_csv).open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(HEADER)
                for *cells, recipient in db.execute(CHANGED_PACKAGES_SQL):
                    counts[cells[0]] += 1
                    writer.writerow(_row(cells, json.loads(recipient)))
                for (chunk,) in db.execute(UNSTORED_ROWS_SQL):
                    for details in (row["details"] for row in json.loads(chunk)["rows"]):
                        counts["registered"] += 1
                        cells = ["registered", "", details.get("reference"), "pending", "", "", ""]
                        writer.writerow(_row([*cells, details.get("weight_g")], details.get("recipient") or {}))
    except (sqlite3.Error, ValueError):
        missing_csv.unlink(missing_ok=True)
        return None
    return Comparison(dict(counts), numbers, is_complete)


def _row(cells: list[object], recipient: dict[str, str]) -> list[str]:
    return [as_text(str(cell or "")) for cell in (*cells, *map(recipient.get, ADDRESS))]


def references_in(missing_csv: Path) -> set[str]:
    """The references in the CSV file, still escaped for spreadsheets."""
    with missing_csv.open(encoding="utf-8-sig", newline="") as file:
        return {row["reference"] for row in csv.DictReader(file)} - {""}
