"""The spreadsheet formats that can be downloaded."""

import csv
import io
import re
from collections.abc import Callable, Container, Iterable, Sequence
from typing import IO, Literal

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
    """For a file that people open and edit."""
    content = io.BytesIO()
    write_rows(content, table, file_format, csv_cell=as_text)
    return content.getvalue()


def write_rows(
    file: IO[bytes],
    rows: Iterable[Sequence[str]],
    file_format: FileFormat,
    *,
    csv_cell: Callable[[str], str] = not_a_formula,
    amount_columns: Container[int] = (),
) -> None:
    """Write a row at a time, the header first. Every cell but an amount is text, and none can become a formula."""
    if file_format == "csv":
        text = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(csv_cell, row) for row in rows)
        text.detach()
        return

    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, amount_format = book.add_worksheet(), book.add_format({"num_format": "0.00"})
        text_format = book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            if not number:
                sheet.set_column(0, len(row) - 1, 26, text_format)
            for column, cell in enumerate(row):
                if number and cell and column in amount_columns:
                    sheet.write_number(number, column, float(cell), amount_format)
                elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would write it as raw XML.
                    sheet.write_rich_string(number, column, cell[:1], cell[1:2], cell[2:])
                else:
                    sheet.write_string(number, column, cell)
