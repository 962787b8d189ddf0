"""The spreadsheet formats that can be downloaded."""

import csv
import io
import re
from collections.abc import Sequence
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


def write_table(table: Sequence[Sequence[str]], file_format: FileFormat) -> bytes:
    """The first row is the header. Every cell is text, and none can become a formula."""
    if file_format == "csv":
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(as_text, row) for row in table)
        return text.getvalue().encode("utf-8-sig")

    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.set_column(0, len(table[0]) - 1, 22, book.add_format({"num_format": "@"}))
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(table):
            for column, cell in enumerate(row):
                sheet.write_string(number, column, cell)
    return content.getvalue()
