"""After a restore, advance ids and serials past any that were issued since the backup, so none is reused."""

import json
import logging
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from django.db import connection
from django.utils import timezone

from labelkeep.backup.comparison import Comparison
from labels.models import Label, Provider, Serial
from labels.providers.house import PLAIN_PREFIX, first_serial, series_capacity
from packages_app.models import Batch, Handover, Order, Package, PrintRun

logger = logging.getLogger(__name__)

TABLES = [model._meta.db_table for model in (Package, Label, Batch, Handover, PrintRun, Order)]
STATE_FILE = "labelkeep-numbers.json"  # Records the values that a restore skipped to, for the next restore.
MIN_GAP = 100_000
GAP_PER_SECOND = 10  # The gap grows with the clock, so a second restore of one backup lands beyond the first.
MAX_SKIP_DIVISOR = 10  # Skipping ahead on an estimate may use at most a tenth of a series' remaining serials.


def skip_ahead(since: datetime, old: Comparison | None, folders: Sequence[Path]) -> list[str]:
    """Advance every sequence. Returns the GS1 series with too few numbers left to skip any."""
    now, earlier_restores = timezone.now(), [state for folder in folders if (state := _read(folder))]
    in_replaced = old.numbers if old else {}
    elsewhere = (name for each in (in_replaced, *(last for _, last in earlier_restores)) for name in each)
    in_backup = dict.fromkeys([PLAIN_PREFIX, *filter(str.isdigit, elsewhere)], 0)
    in_backup |= dict(Serial.objects.values_list("series", "last"))
    for provider in Provider.objects.filter(kind="house").exclude(gs1_prefix=""):
        prefix = provider.gs1_prefix
        if first := first_serial(provider):
            in_backup[prefix] = max(in_backup.get(prefix, 0), first - 1)
        # It may have begun since, at a random serial. Only a large series can safely begin at another one.
        elif not (old and old.is_complete) and _is_too_small(prefix, 0, _gap(since, now)):
            in_backup.setdefault(prefix, 0)
    in_backup |= {table: _last_id(table) for table in TABLES}

    skipped_to, small = {}, []
    for name, last in in_backup.items():
        exact = in_replaced.get(name, 0) if old and old.is_complete else -1
        starts = [(since, last), *((at, numbers[name]) for at, numbers in earlier_restores if name in numbers)]
        unseen = [(at, start) for at, start in starts if start > exact]  # Not covered by the replaced database.
        known_last = max(in_replaced.get(name, 0), *(start for _, start in starts))
        safe_last = max([known_last, *(start + _gap(at, now) for at, start in unseen)])
        if name.isdigit() and _is_too_small(name, known_last, safe_last - known_last):
            small.append(name)
            safe_last = known_last
        skipped_to[name] = safe_last
        if name in TABLES:
            _set_last_id(name, safe_last)
        else:
            Serial.objects.update_or_create(series=name, defaults={"last": safe_last})
    for folder in folders:
        _write(folder, now, skipped_to)
    return sorted(small)


def _gap(since: datetime, now: datetime) -> int:
    return MIN_GAP + GAP_PER_SECOND * max(0, int((now - since).total_seconds()))


def _is_too_small(prefix: str, last: int, gap: int) -> bool:
    return gap * MAX_SKIP_DIVISOR > series_capacity(prefix) - last


def _read(folder: Path) -> tuple[datetime, dict[str, int]] | None:
    try:
        state = json.loads((folder / STATE_FILE).read_text())
        return datetime.fromisoformat(state["at"]), state["last"]
    except (OSError, ValueError, KeyError):
        return None


def _write(folder: Path, now: datetime, skipped_to: dict[str, int]) -> None:
    try:
        (folder / STATE_FILE).write_text(json.dumps({"at": now.isoformat(), "last": skipped_to}))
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
