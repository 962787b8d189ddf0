"""Apply a column mapping to a table's rows, and drop repeated headers and footers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from packages_app.imports.table import Table
from packages_app.imports.targets import BILLING_PREFIX, TARGETS
from packages_app.imports.vocabulary import is_footer, keyword_in
from packages_app.validation.text import clean_text

MAX_CELL_LENGTH = 500  # Longer than any field allows, so a truncated cell still fails validation.
LOCATION_PARTS = ("street1", "city", "postal_code", "postcode_city")
ANY_LOCATION_PARTS = frozenset(LOCATION_PARTS) | {BILLING_PREFIX + part for part in LOCATION_PARTS}
EMPTY_MARKERS = frozenset({"-", "--", "—", "–", "N/A", "n/a", "NULL", "null", "NaN", "nan", "\\N"})
ESCAPED_TEXT = re.compile(r"=\"(.*)\"|'([\d+=@-].*)")  # The two ways to stop a spreadsheet from changing a cell.
CLOSED_STATUSES = ("cancelled", "refunded", "shipped")

Cells = dict[str, str]


@dataclass(slots=True)
class MappedRow:
    number: int
    cells: Cells  # By target. Empty cells are omitted.
    status: str  # One of CLOSED_STATUSES, "open" for any other status, or "" if the row has none.
    misalignment: str  # A message for the operator if the cells may be in the wrong columns.


def map_rows(table: Table, mapping: dict[int, str]) -> Iterator[MappedRow]:
    columns = sorted((c, target) for c, target in mapping.items() if target in TARGETS and 0 <= c < len(table.headers))
    statuses = [column for column, target in columns if target == "status"]
    columns = [(column, target) for column, target in columns if target != "status"]
    width = len(table.headers)
    commonest = Counter(len(cells) for _row, cells in table.rows).most_common(1)
    widest = max(width, commonest[0][0]) if commonest else width
    header = table.header_row[1] if table.header_row and table.has_header else None
    for number, raw in table.rows:
        if header and raw[1:] == header[1:]:
            continue
        misalignment = _misalignment(number, raw, width, widest)
        if len(raw) < width:
            raw = raw + [""] * (width - len(raw))
        cells: Cells = {}
        for column, target in columns:
            if (cell := raw[column]) and (cell := clean_text(cell[:MAX_CELL_LENGTH])) and cell not in EMPTY_MARKERS:
                if cell[0] in "='" and (escaped := ESCAPED_TEXT.fullmatch(cell)):
                    cell = (escaped[1] or escaped[2] or "").strip()
                if cell:
                    cells[target] = _merge_cells(cells[target], cell, target) if target in cells else cell
        is_item = "sku" in cells or ("reference" in cells and "description" in cells)
        if not is_item and len(ANY_LOCATION_PARTS.intersection(cells)) < 2 and is_footer(raw):
            continue
        yield MappedRow(number, cells, _order_status([raw[column] for column in statuses], cells), misalignment)


def _misalignment(number: int, raw: list[str], width: int, widest: int) -> str:
    if len(raw) > width and (len(raw) > widest or any(map(str.strip, raw[width:]))):
        return _("Line %(line)s has more cells than the header. Check that each part is in its place.") % {
            "line": number
        }
    # A spreadsheet does this when it opens a marketplace's file that has a stray quote.
    if "\t" in "".join(raw) and any("\n" in cell and cell.count("\t") >= max(2, width - 1) for cell in raw):
        return _("A cell of row %(row)s holds other orders. Upload the file as the shop exported it.") % {"row": number}
    return ""


def _merge_cells(first: str, second: str, target: str) -> str:
    """For two columns mapped to one target: join text, and otherwise keep the first value."""
    is_text = target.removeprefix(BILLING_PREFIX) in (
        "name",
        "last_name",
        "street1",
        "street2",
        "street3",
        "description",
    )
    return f"{first} {second}" if is_text and first != second else first


def _order_status(statuses: list[str], cells: Cells) -> str:
    found = {keyword_in(status) for status in statuses if status.strip()}
    if payment := keyword_in(cells.get("payment_status", "")):
        found.add("open" if payment == "shipped" else payment)  # A "completed" payment is not a shipment.
    for target, status in (("shipped_on", "shipped"), ("cancelled_on", "cancelled")):
        if (cell := cells.get(target)) and (re.search("[1-9]", cell) or keyword_in(cell) in ("yes", status)):
            found.add(status)
    return next((status for status in CLOSED_STATUSES if status in found), "open") if found else ""
