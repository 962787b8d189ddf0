"""What the database that a restore replaces knew. Plain SQL, since it may be of another version or damaged."""

import csv
import json
import sqlite3
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from labelkeep.backup.archive import read_only
from labelkeep.data_folder import private_file
from packages_app.batches.results import as_text

LIST = "missing.csv"
ADDRESS = ["name", "company", "street1", "number", "street2", "city", "state", "postal_code", "country"]
HEADER = ["change", "package", "reference", "status", "provider", "tracking_number", "label_url", "weight_g", *ADDRESS]
BIRTH = "SELECT applied FROM {}.django_migrations ORDER BY id LIMIT 1"
BEHIND = """
    SELECT (SELECT ifnull(max(id), 0) FROM main.labels_event) < (SELECT ifnull(max(id), 0) FROM backup.labels_event)
"""
CHANGED = """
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
RESTORES = "SELECT restored_at FROM {}.backup_restore ORDER BY id"
UNSTORED = """
    SELECT rows_json FROM main.packages_app_unstoredrows
    WHERE batch_id NOT IN (SELECT id FROM backup.packages_app_batch) ORDER BY id
"""


@dataclass(frozen=True)
class Replaced:
    counts: dict[str, int]
    numbers: dict[str, int]  # The last one issued, by table or series.
    is_whole: bool  # False if either had a restore that the other did not, so that their histories part.


def compare(old: Path, backup: Path, listing: Path) -> Replaced | None:
    """Writes the list of what the backup lacks. None if `old` cannot be read, is another site's, or is a stale copy."""
    counts = Counter[str]()
    try:
        with read_only(old) as db:
            db.execute("ATTACH ? AS backup", [f"{backup.as_uri()}?mode=ro"])
            if db.execute(BIRTH.format("main")).fetchone() != db.execute(BIRTH.format("backup")).fetchone():
                return None
            if db.execute(BEHIND).fetchone()[0]:
                return None
            is_whole = list(db.execute(RESTORES.format("main"))) == list(db.execute(RESTORES.format("backup")))
            numbers = dict(db.execute("SELECT name, seq FROM main.sqlite_sequence"))
            numbers.update(db.execute("SELECT series, last FROM main.labels_serial"))
            with private_file(listing).open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(HEADER)
                for *cells, recipient in db.execute(CHANGED):
                    counts[cells[0]] += 1
                    writer.writerow(_row(cells, json.loads(recipient)))
                for (chunk,) in db.execute(UNSTORED):
                    for details in (row["details"] for row in json.loads(chunk)["rows"]):
                        counts["registered"] += 1
                        cells = ["registered", "", details.get("reference"), "pending", "", "", ""]
                        writer.writerow(_row([*cells, details.get("weight_g")], details.get("recipient") or {}))
    except (sqlite3.Error, ValueError):
        listing.unlink(missing_ok=True)
        return None
    return Replaced(dict(counts), numbers, is_whole)


def _row(cells: list[object], recipient: dict[str, str]) -> list[str]:
    return [as_text(str(cell or "")) for cell in (*cells, *map(recipient.get, ADDRESS))]


def references_in(listing: Path) -> set[str]:
    """As `as_text` wrote them."""
    with listing.open(encoding="utf-8-sig", newline="") as file:
        return {row["reference"] for row in csv.DictReader(file)} - {""}
