"""Rows from CSV, TSV or pasted text."""

import csv
import io
import re

from django.utils.translation import gettext as _

from packages_app.imports.code_pages import encodings_for
from packages_app.imports.limits import (
    MAX_COLUMNS,
    MAX_NONEMPTY_ROWS,
    RawRow,
    UnreadableFile,
    not_a_table,
    too_many_rows,
)

MAX_LINES = 2**20  # As many as a spreadsheet has, empty ones included.
SAMPLE_CHARACTERS = 8000
MAX_LINE_CHARACTERS = 2**20  # Room for the 16,384 columns that a spreadsheet may save.
OTHER_FORMATS = ("<", "{", "%PDF")
QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def delimited_rows(content: bytes, country: str) -> list[RawRow]:
    """The rows that are not empty."""
    import clevercsv

    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise too_many_rows()
    lines = _lines(content, country)
    if max(map(len, lines), default=0) > MAX_LINE_CHARACTERS:
        raise not_a_table()
    dialect = clevercsv.Detector().detect(_sample(lines), delimiters=[",", ";", "\t", "|"])
    return _parse_rows(lines, (dialect and dialect.delimiter) or ",")


def _lines(content: bytes, country: str) -> list[str]:
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content), include_encodings=encodings_for(country))["encoding"]
    if encoding is None:
        raise not_a_table()
    try:
        lines = io.TextIOWrapper(io.BytesIO(content), encoding).readlines() or [""]
    except UnicodeError:
        raise UnreadableFile(_("Some of the file's letters are damaged. Save it again as CSV UTF-8.")) from None
    lines[0] = lines[0].removeprefix("\ufeff")
    if any("\0" in line for line in lines) or next(filter(None, map(str.lstrip, lines)), "").startswith(OTHER_FORMATS):
        raise not_a_table()
    return lines


def _sample(lines: list[str]) -> str:
    sample = ""
    for line in filter(str.strip, lines):
        sample += line[:SAMPLE_CHARACTERS]
        if len(sample) > SAMPLE_CHARACTERS:
            break
    return sample or ","


def _parse_rows(lines: list[str], delimiter: str) -> list[RawRow]:
    rows: list[RawRow] = []
    interned: dict[str, str] = {}  # Most cells of an export repeat, and one copy of each saves much memory.
    start = 0
    while start < len(lines):
        cells, line_count = _parse_record(lines, start, delimiter, width=len(rows[-1][1]) if rows else 0)
        del cells[MAX_COLUMNS:]
        if any(map(str.strip, cells)):
            rows.append((start + 1, list(map(interned.setdefault, cells, cells))))
            if len(rows) > MAX_NONEMPTY_ROWS:
                raise too_many_rows()
        lines[start] = ""  # Frees the line, so that a large file is not held twice.
        start += line_count
    return rows


def _parse_record(lines: list[str], start: int, delimiter: str, width: int) -> tuple[list[str], int]:
    """The cells of the record that starts at this line, and the number of lines that it spans."""
    remaining = map(lines.__getitem__, range(start, len(lines)))
    reader = csv.reader(remaining, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
        if reader.line_num == 1 or not any(_contains_a_row(cell, delimiter, width) for cell in cells):
            return cells, reader.line_num
    except csv.Error:
        if cells := _parse_loosely_quoted(lines[start : start + reader.line_num], delimiter, width):
            return cells, 1
    # Marketplaces write TSV without quoting, so in a row with all its cells a stray quote is an ordinary character.
    if delimiter == "\t" and len(cells := lines[start].removesuffix("\n").split("\t")) >= width:
        return [match[1].replace('""', '"') if (match := QUOTED.fullmatch(cell)) else cell for cell in cells], 1
    message = _('Line %(line)s opens a quotation mark (") that is not closed. Close it or remove it.')
    raise UnreadableFile(message % {"line": start + 1})


def _parse_loosely_quoted(lines: list[str], delimiter: str, width: int) -> list[str]:
    """The cells of a line such as `"Big" Bob,…` or `"Ann" ,…`, or none if a quote is left open in it."""
    if len(lines) > 1:
        return []
    try:
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # One cell is longer than any table's.
        raise not_a_table() from None
    left_open = cells[-1].endswith("\n") or (lines[0].count('"') % 2 and len(cells) != width)
    return [] if left_open else cells


def _contains_a_row(cell: str, delimiter: str, width: int) -> bool:
    """Two stray quotes in one column turn all the rows between them into one valid cell."""
    return width > 2 and "\n" in cell and len(re.findall(re.escape(delimiter) + "(?! )", cell)) >= width - 1
