"""The spreadsheet formats that can be downloaded."""

import re
from typing import Literal

FileFormat = Literal["csv", "xlsx"]
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
FORMULA_STARTS = ("=", "+", "-", "@")
CHANGED_IF_READ_AS_NUMBER = re.compile(r"0[0-9]+|[0-9]{12,}|[0-9]+E[0-9]+", re.IGNORECASE)


def not_a_formula(cell: str) -> str:
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell


def as_text(cell: str) -> str:
    """For a CSV file that people open. A spreadsheet keeps digits that end in a tab as text."""
    return f"{cell}\t" if CHANGED_IF_READ_AS_NUMBER.fullmatch(cell) else not_a_formula(cell)
