"""Rows from XLSX, XLS and ODS files."""

import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from packages_app.imports import workbook_process
from packages_app.imports.limits import (
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_NONEMPTY_ROWS,
    RawRow,
    UnreadableFile,
    not_a_table,
    too_many_bytes,
    too_many_rows,
)
from packages_app.imports.rows import Rows

ZIP_SIGNATURE = b"PK\x03\x04"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
OUT_OF_MEMORY = re.compile(rb"memory|limit exceeded", re.IGNORECASE)
MAX_SECONDS = 30


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP_SIGNATURE, OLE_SIGNATURE))


def workbook_sheets(content: bytes) -> dict[str, Rows]:
    """The rows that are not empty, for each visible sheet."""
    if content.startswith(ZIP_SIGNATURE) and _unpacked_size(content) > MAX_BYTES:
        raise too_many_bytes()
    command = [sys.executable, "-P", workbook_process.__file__, str(MAX_NONEMPTY_ROWS)]
    try:
        output = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS, check=True).stdout
    except subprocess.TimeoutExpired:
        raise not_a_table() from None
    except subprocess.CalledProcessError as error:
        raise _error_for("range" if OUT_OF_MEMORY.search(error.stderr) else "") from None
    records = map(json.loads, io.BytesIO(output))
    sheets = {}
    for record in records:
        name = _checked(record)["sheet"]
        sheets[name] = Rows.of(_rows_until_end_of_sheet(records))
    return sheets


def _rows_until_end_of_sheet(records: Iterator[dict[str, Any]]) -> Iterator[RawRow]:
    while "row" in (record := _checked(next(records))):
        yield record["row"], record["cells"][:MAX_COLUMNS]


def _checked(record: dict[str, Any]) -> dict[str, Any]:
    if "refused" in record:
        raise _error_for(record["refused"])
    return record


def _unpacked_size(content: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise not_a_table() from None


def _error_for(cause: str) -> UnreadableFile:
    if cause == "password":
        return UnreadableFile(_("The workbook has a password. Save a copy without one, and upload that."))
    if cause == "range":
        return UnreadableFile(_("A sheet has cells far outside its table. Copy the orders alone into a new workbook."))
    return {"rows": too_many_rows, "size": too_many_bytes}.get(cause, not_a_table)()
