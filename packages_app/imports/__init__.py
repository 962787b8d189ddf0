"""Orders from the files that shops export. Pure functions: bytes to a table, a mapping of its columns, then orders."""

from packages_app.imports.limits import MAX_BYTES, MAX_ROWS, UnreadableFile
from packages_app.imports.mapping import guess_mapping, unknown_statuses
from packages_app.imports.reader import read_orders
from packages_app.imports.result import (
    ColumnQuestion,
    ImportedBox,
    ImportedOrder,
    ImportResult,
    SkippedOrder,
    SourceState,
    UnusedColumn,
)
from packages_app.imports.table import Table, read_table
from packages_app.imports.targets import TARGETS, missing_targets
from packages_app.imports.template import template_csv, template_xlsx

__all__ = [
    "MAX_BYTES",
    "MAX_ROWS",
    "TARGETS",
    "ColumnQuestion",
    "ImportResult",
    "ImportedBox",
    "ImportedOrder",
    "SkippedOrder",
    "SourceState",
    "Table",
    "UnreadableFile",
    "UnusedColumn",
    "guess_mapping",
    "missing_targets",
    "read_orders",
    "read_table",
    "template_csv",
    "template_xlsx",
    "unknown_statuses",
]
