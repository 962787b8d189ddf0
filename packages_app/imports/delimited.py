"""Rows from CSV, TSV or pasted text."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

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
from packages_app.imports.rows import Rows

MAX_LINES = 2**20  # As many as a spreadsheet has, empty ones included.
SAMPLE_CHARACTERS = 8000
MAX_LINE_CHARACTERS = 2**20  # Room for the 16,384 columns that a spreadsheet may save.
OTHER_FORMATS = ("<", "{", "%PDF")
QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def delimited_rows(content: bytes, country: str) -> Rows:
    """The rows that are not empty."""
    import clevercsv

    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise too_many_rows()
    encoding = _encoding_of(content, country)
    _check_text(_lines(content, encoding))
    dialect = clevercsv.Detector().detect(_sample(_lines(content, encoding)), delimiters=[",", ";", "\t", "|"])
    return Rows.of(_parse_rows(_lines(content, encoding), (dialect and dialect.delimiter) or ","))


def _encoding_of(content: bytes, country: str) -> str:
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content), include_encodings=encodings_for(country))["encoding"]
    if encoding is None:
        raise not_a_table()
    return encoding


def _lines(content: bytes, encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(content), encoding)
    try:
        yield text.readline().removeprefix("\ufeff")
        yield from text
    except UnicodeError:
        raise UnreadableFile(_("Some of the file's letters are damaged. Save it again as CSV UTF-8.")) from None


def _check_text(lines: Iterable[str]) -> None:
    opening = ""
    for line in lines:
        opening = opening or line.lstrip()
        if "\0" in line or len(line) > MAX_LINE_CHARACTERS or opening.startswith(OTHER_FORMATS):
            raise not_a_table()


def _sample(lines: Iterable[str]) -> str:
    sample = ""
    for line in filter(str.strip, lines):
        sample += line[:SAMPLE_CHARACTERS]
        if len(sample) > SAMPLE_CHARACTERS:
            break
    return sample or ","


def _parse_rows(lines: Iterator[str], delimiter: str) -> Iterator[RawRow]:
    ahead = deque[str]()  # Lines that were read, but are in no row yet.
    number, count, width = 1, 0, 0

    def read_on() -> Iterator[str]:
        for line in lines:
            ahead.append(line)
            yield line

    while ahead or next(read_on(), None) is not None:
        cells, line_count = _parse_record(ahead[0], chain(list(ahead), read_on()), number, delimiter, width)
        del cells[MAX_COLUMNS:]
        if any(map(str.strip, cells)):
            count, width = count + 1, len(cells)
            if count > MAX_NONEMPTY_ROWS:
                raise too_many_rows()
            yield number, cells
        number += line_count
        for _line in range(line_count):
            ahead.popleft()


def _parse_record(line: str, lines: Iterable[str], number: int, delimiter: str, width: int) -> tuple[list[str], int]:
    """The cells of the record that starts at `line`, the first of `lines`, and the number of lines that it spans."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
        if reader.line_num == 1 or not any(_contains_a_row(cell, delimiter, width) for cell in cells):
            return cells, reader.line_num
    except csv.Error:
        if reader.line_num == 1 and (cells := _parse_loosely_quoted(line, delimiter, width)):
            return cells, 1
    # Marketplaces write TSV without quoting, so in a row with all its cells a stray quote is an ordinary character.
    if delimiter == "\t" and len(cells := line.removesuffix("\n").split("\t")) >= width:
        return [match[1].replace('""', '"') if (match := QUOTED.fullmatch(cell)) else cell for cell in cells], 1
    message = _('Line %(line)s opens a quotation mark (") that is not closed. Close it or remove it.')
    raise UnreadableFile(message % {"line": number})


def _parse_loosely_quoted(line: str, delimiter: str, width: int) -> list[str]:
    """The cells of a line such as `"Big" Bob,…` or `"Ann" ,…`, or none if a quote is left open in it."""
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # One cell is longer than any table's.
        raise not_a_table() from None
    left_open = cells[-1].endswith("\n") or (line.count('"') % 2 and len(cells) != width)
    return [] if left_open else cells


def _contains_a_row(cell: str, delimiter: str, width: int) -> bool:
    """Two stray quotes in one column turn all the rows between them into one valid cell."""
    return width > 2 and "\n" in cell and len(re.findall(re.escape(delimiter) + "(?! )", cell)) >= width - 1
