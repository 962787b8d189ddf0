"""Apply a column mapping to a table's rows, and drop repeated headers and footers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from packages_app.imports.cells import clean_cell, clean_message
from packages_app.imports.statuses import row_status
from packages_app.imports.table import Table
from packages_app.imports.targets import BILLING_PREFIX, CITY_PARTS, TARGETS
from packages_app.imports.vocabulary import is_footer, keyword_in
from packages_app.validation.text import without_thousands_separators

LOCATION_PARTS = ("street1", "postal_code", *CITY_PARTS)
ANY_LOCATION_PARTS = frozenset(LOCATION_PARTS) | {BILLING_PREFIX + part for part in LOCATION_PARTS}
PLACE_OR_POSTCODE = re.compile(r"\w{3}|[^\x00-\x7f]")
SEPARATORS = dict.fromkeys(("name", "last_name", "street1", "street2", "street3", "description"), " ")
SEPARATORS |= {"district": ", ", "options": ", ", "tags": ", ", "note": "\n"}
WHOLE_NUMBER_TARGETS = ("reference", "source_id", "line_id", "number", "street2")
WHOLE_AS_DECIMAL = re.compile(r"(\d+)[.,]00?")  # Some programs write every number with a point.
DISTRICT_MARK = "\u2060"  # Shopify puts the district at the end of the second line, after this invisible character.

Cells = dict[str, str]


@dataclass(slots=True)
class MappedRow:
    number: int
    cells: Cells  # By target. Empty cells are omitted.
    status: str  # One of CLOSED_STATUSES or HELD_STATUSES, "open" for any other status, or "" if the row has none.
    misalignment: str  # A message for the operator if the cells may be in the wrong columns.

    @property
    def order_key(self) -> str:
        """What an order's rows share, though a spreadsheet may have formatted only some of them."""
        return without_thousands_separators(self.cells.get("reference", ""))


def map_rows(table: Table, mapping: dict[int, str]) -> Iterator[MappedRow]:
    columns = sorted((c, target) for c, target in mapping.items() if target in TARGETS and 0 <= c < len(table.headers))
    statuses = [column for column, target in columns if target == "status"]
    columns = [(column, target) for column, target in columns if target != "status"]
    has_paid_marks = "paid_on" in mapping.values()
    width = len(table.headers)
    widest = max(width, table.usual_row_length)
    header = table.header_row[1] if table.header_row and table.has_header else None
    for number, raw in table.rows:
        if header and raw[1:] == header[1:]:
            continue
        misalignment = _misalignment(number, raw, width, widest)
        if len(raw) < width:
            raw = raw + [""] * (width - len(raw))
        cells = _cells(raw, columns)
        is_item = "sku" in cells or ("reference" in cells and "description" in cells)
        if not is_item and not _has_address(cells) and is_footer(raw):
            continue
        # An order's further rows may have only an item.
        needs_paid_mark = has_paid_marks and not ANY_LOCATION_PARTS.isdisjoint(cells)
        status = row_status([raw[column] for column in statuses], cells, needs_paid_mark=needs_paid_mark)
        yield MappedRow(number, cells, status, misalignment)


def _has_address(cells: Cells) -> bool:
    """A footer's short words and times may fall into the address columns too."""
    return sum(bool(PLACE_OR_POSTCODE.search(cells[part])) for part in ANY_LOCATION_PARTS.intersection(cells)) >= 2


def _cells(raw: list[str], columns: list[tuple[int, str]]) -> Cells:
    cells: Cells = {}
    for column, target in columns:
        if not (text := raw[column]):
            continue
        if DISTRICT_MARK in text and target.endswith("street2"):
            text, _mark, district = text.rpartition(DISTRICT_MARK)
            text = text.rstrip(", ")
            if district := clean_cell(district):
                cells.setdefault(target.replace("street2", "district"), district)
        if "\n" in text and target.endswith("whole_address"):
            text = ", ".join(filter(None, (line.strip(" ,") for line in text.splitlines())))
        if cell := clean_message(text) if target in ("note", "gift_message") else clean_cell(text):
            if target.endswith(WHOLE_NUMBER_TARGETS) and (whole := WHOLE_AS_DECIMAL.fullmatch(cell)):
                cell = whole[1]
            cells[target] = _merge_cells(cells[target], cell, target) if target in cells else cell
    return cells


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
    separator = SEPARATORS.get(target.removeprefix(BILLING_PREFIX))
    if target in ("shipped_on", "cancelled_on") and keyword_in(first) == "no":
        return second
    if target.endswith("street1"):  # A street's name may already have the type that stands beside it.
        if second.casefold().startswith(f"{first} ".casefold()):
            return second
        if first.casefold().endswith(f" {second}".casefold()):
            return first
    return f"{first}{separator}{second}" if separator and first != second else first
