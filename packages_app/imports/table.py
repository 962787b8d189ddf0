"""Read a file as a table: choose the sheet, find the header, and keep the rows under it."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

from django.utils.translation import gettext as _

from packages_app.imports.delimited import delimited_rows
from packages_app.imports.first_row import first_row_is_header
from packages_app.imports.limits import (
    MAX_BYTES,
    MAX_ROWS,
    MAX_TITLE_ROWS,
    RawRow,
    UnreadableFile,
    too_many_bytes,
    too_many_rows,
)
from packages_app.imports.rows import Rows
from packages_app.imports.sample import Sample
from packages_app.imports.vocabulary import is_footer, meaning_of, unit_in
from packages_app.imports.workbooks import is_workbook, workbook_sheets
from packages_app.validation.measures import is_length_unit, is_weight_unit
from packages_app.validation.text import clean_text, folded

ADDRESS_CONCEPTS = {"street1", "city", "postal_code", "postcode_city"}
MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: Rows = field(repr=False)
    # False when no row was recognized as a header. `headers` is then the likeliest row, which may be an order.
    has_header: bool
    header_row: RawRow | None = field(default=None, repr=False)
    sheet: str = ""
    other_sheets: tuple[str, ...] = ()  # Those that also seem to hold orders, and were not read.
    # True when the file does not show whether its first row is a header. Ask, and preset no answer.
    header_in_doubt: bool = False

    @property
    def fingerprint(self) -> str:
        names = [folded(header) for header in self.headers] if self.header_row else [""] * len(self.headers)
        return hashlib.sha256("\n".join(names).encode()).hexdigest()[:32]

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.rows, len(self.headers), self.header_row[1] if self.header_row and self.has_header else None)

    @cached_property
    def usual_row_length(self) -> int:
        lengths = Counter(len(cells) for _number, cells in self.rows)
        return max(lengths, key=lengths.__getitem__, default=0)

    def examples(self, column: int) -> list[str]:
        return self.sample.values(column)[:MAX_EXAMPLES]

    def without_header(self) -> "Table":
        """The same table, with the row that was taken for its header as the first order."""
        if self.header_row is None:
            return self
        rows = Rows.of([self.header_row]) + self.rows
        headers = [_column_name(column) for column in range(max(len(cells) for _number, cells in rows))]
        return Table(headers, rows, has_header=False, sheet=self.sheet, other_sheets=self.other_sheets)


def read_table(content: bytes, *, country: str = "") -> Table:
    """`country` is the sender's. Its code pages are the candidates for a text file that is not Unicode."""
    if len(content) > MAX_BYTES:
        raise too_many_bytes()
    if is_workbook(content):
        sheets = workbook_sheets(content)
    else:
        sheets = {"": delimited_rows(content, country) if content else Rows.of([])}
    found = {name: _find_header(rows) for name, rows in sheets.items() if rows}
    if not found:
        raise UnreadableFile(_("The file is empty. Export the orders again, or paste their rows."))

    def score(name: str) -> tuple[bool, bool, int]:
        index, concepts = found[name]
        return len(sheets[name]) > index + 1 and bool(concepts), bool(concepts & ADDRESS_CONCEPTS), len(concepts)

    sheet = max(found, key=score)
    index, concepts = found[sheet]
    header, rows = sheets[sheet].first(index + 1)[index], sheets[sheet].after(index + 1)
    if concepts and rows and _is_row_of_units(units := rows.first(1)[0][1]):
        rows = rows.after(1)
        header = (
            header[0],
            [name if unit_in(name) else f"{name} {unit}" for name, unit in zip_longest(header[1], units, fillvalue="")],
        )
    if concepts and not rows:
        raise UnreadableFile(_("The file has a header but no orders under it. Export the orders again."))
    if len(rows) > MAX_ROWS and len(rows) - sum(is_footer(cells) for _number, cells in rows.after(MAX_ROWS)) > MAX_ROWS:
        raise too_many_rows()
    headers = [clean_text(cell[:200]) or _column_name(column) for column, cell in enumerate(header[1])]
    others = tuple(name for name in found if name != sheet and score(name)[:2] == (True, True))
    is_header = bool(concepts) or first_row_is_header(header[1], rows)
    return Table(headers, rows, bool(is_header), header, sheet, others, header_in_doubt=is_header is None)


def _find_header(rows: Rows) -> tuple[int, set[str]]:
    """The header's index and the concepts that it names. With no header, the first data row's index and none."""
    top = [[cell for cell in cells if cell.strip()] for _number, cells in rows.first(MAX_TITLE_ROWS)]
    concepts = [_concepts_in(cells) for cells in top]
    best = max(range(len(top)), key=lambda index: len(concepts[index]))
    if concepts[best]:
        return best, concepts[best]
    # A title has one or two cells. A row with more may be an order, and must not be skipped.
    min_cells = min(3, max(map(len, top)))
    return next(index for index, cells in enumerate(top) if len(cells) >= min_cells), set()


def _concepts_in(cells: list[str]) -> set[str]:
    concepts = {meaning.concept for cell in cells if (meaning := meaning_of(cell))}
    numbers = sum(cell.strip()[0].isdigit() or "@" in cell for cell in cells)
    return concepts if len(concepts) >= 2 + numbers else set()


def _is_row_of_units(cells: list[str]) -> bool:
    units = [cell[:20] for cell in cells if folded(cell[:20])]
    return bool(units) and all(is_weight_unit(unit) or is_length_unit(unit) for unit in units)


def _column_name(column: int) -> str:
    return _("Column %(number)s") % {"number": column + 1}
