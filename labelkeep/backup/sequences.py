"""Numbers that are on paper or in an ERP are never issued again, though a backup has forgotten them."""

import json
import logging
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from django.db import connection
from django.utils import timezone

from labelkeep.backup.comparison import Replaced
from labels.models import Label, Provider, Serial
from labels.providers.house import MAX_SKIP_DIVISOR, PLAIN_PREFIX, UNKNOWN_SERIES, series_capacity, series_start
from packages_app.models import Batch, Handover, Package, PrintRun

logger = logging.getLogger(__name__)

TABLES = [model._meta.db_table for model in (Package, Label, Batch, Handover, PrintRun)]
NOTE = "labelkeep-numbers.json"  # Where each restore started, for the next one.
BURST = 100_000
PER_SECOND = 10  # The gap grows with the clock, so a second restore of one backup lands beyond the first.


def skip_ahead(since: datetime, old: Replaced | None, folders: Sequence[Path]) -> list[str]:
    """Returns the series that are too small for a safe guess."""
    now, notes = timezone.now(), [note for folder in folders if (note := _read(folder))]
    known = old.numbers if old else {}
    series = {PLAIN_PREFIX, *Provider.objects.exclude(gs1_prefix="").values_list("gs1_prefix", flat=True)}
    series |= {name for each in (known, *(last for _, last in notes)) for name in each if name.isdigit()}
    own = {UNKNOWN_SERIES: 0} | {name: series_start(name) for name in series}
    own |= dict(Serial.objects.values_list("series", "last"))
    own |= {table: _last_id(table) for table in TABLES}

    reached, small = {}, []
    for name, last in own.items():
        exact = known.get(name, 0) if old and old.is_whole else -1
        starts = [(since, last), *((at, numbers[name]) for at, numbers in notes if name in numbers)]
        unseen = [(at, start) for at, start in starts if start > exact]  # The replaced database did not follow on.
        certain = max(known.get(name, 0), *(start for _, start in starts))
        gaps = (start + BURST + PER_SECOND * max(0, int((now - at).total_seconds())) for at, start in unseen)
        guess = max([certain, *gaps])
        if name.isdigit() and (guess - certain) * MAX_SKIP_DIVISOR > series_capacity(name) - certain:
            small.append(name)
            guess = certain
        reached[name] = guess
        if name in TABLES:
            _set_last_id(name, guess)
        else:
            Serial.objects.update_or_create(series=name, defaults={"last": guess})
    for folder in folders:
        _write(folder, now, reached)
    return sorted(small)


def _read(folder: Path) -> tuple[datetime, dict[str, int]] | None:
    try:
        note = json.loads((folder / NOTE).read_text())
        return datetime.fromisoformat(note["at"]), note["last"]
    except (OSError, ValueError, KeyError):
        return None


def _write(folder: Path, now: datetime, reached: dict[str, int]) -> None:
    try:
        (folder / NOTE).write_text(json.dumps({"at": now.isoformat(), "last": reached}))
    except OSError as error:  # Backups are often on read-only media.
        logger.warning("Cannot note in %s which numbers are used: %s.", folder, error.strerror)


def _last_id(table: str) -> int:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id')::regclass)", [table])
        return cursor.fetchone()[0] or 0


def _set_last_id(table: str, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, max(last, 1)])
