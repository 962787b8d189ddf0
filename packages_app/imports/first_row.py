"""Whether a first row of unknown words is a header, judged by how it differs from the rows under it."""

from packages_app.imports.rows import Rows
from packages_app.imports.values import has_digit, is_email, is_postcode, is_street

ROWS_COMPARED = 50


def first_row_is_header(first: list[str], rows: Rows) -> bool | None:
    """None if the file does not show it."""
    unlike, compared = 0, rows.first(ROWS_COMPARED)
    for column, cell in enumerate(cell.strip()[:80] for cell in first):
        below = [cells[column].strip()[:80] for _number, cells in compared if column < len(cells)]
        below = list(filter(None, below))
        if cell and not _is_data(cell) and cell not in below:
            unlike += bool(below) and all(map(_is_data, below))
    data = sum(_is_data(cell.strip()[:80]) for cell in first)
    if unlike and not data:
        return True
    has_street = any(has_digit(cell) and is_street(cell.strip()[:80]) for cell in first)
    return False if not unlike and data and data + has_street >= 2 else None


def _is_data(cell: str) -> bool:
    """A header may end in a digit, as in "adr1", but it is not made of them."""
    return cell[:1].isdigit() or sum(map(str.isdigit, cell)) >= 3 or is_postcode(cell) or is_email(cell)
