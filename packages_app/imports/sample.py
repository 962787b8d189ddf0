"""The rows by which a table's columns are judged. A few hundred are enough, however long the file is."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import compress, count

from packages_app.imports.cells import clean_cell
from packages_app.imports.rows import Rows
from packages_app.imports.values import Kind, kind_of
from packages_app.imports.vocabulary import is_footer
from packages_app.validation.text import folded

RUNS = 4
RUN_LENGTH = 50  # Rows are taken in runs, so that an order's rows stay together.
MAX_JUDGED_LENGTH = 120


class Sample:
    def __init__(self, rows: Rows, width: int, header: list[str] | None) -> None:
        orders = [cells for cells in _chosen(rows, width) if not (header and cells[1:] == header[1:])]
        orders = [cells for cells in orders if not is_footer(cells)] or orders
        self._columns = [
            [clean_cell(cells[column])[:MAX_JUDGED_LENGTH] if column < len(cells) else "" for cells in orders]
            for column in range(width)
        ]
        self._distinct = [list(dict.fromkeys(filter(None, cells))) for cells in self._columns]
        self._kinds = list(map(_usual_kind, self._distinct))

    def cells(self, column: int) -> list[str]:
        """One for each row, empty ones included."""
        return self._columns[column]

    def values(self, column: int) -> list[str]:
        """Each value once."""
        return self._distinct[column]

    def share(self, column: int, test: Callable[[str], object]) -> float:
        values = self.values(column)
        return sum(bool(test(value)) for value in values) / len(values) if values else 0

    def kind(self, column: int) -> Kind | None:
        """What most of its values are. None for an empty column."""
        return self._kinds[column]

    def pairs(self, one: int, other: int) -> list[tuple[str, str]]:
        """The two columns' cells, for the rows that have both."""
        return [pair for pair in zip(self.cells(one), self.cells(other), strict=True) if all(pair)]

    def groups(self, key: int, column: int) -> list[list[str]]:
        """The column's cells, grouped by the value of the key column."""
        found = defaultdict(list)
        for value, cell in zip(self.cells(key), self.cells(column), strict=True):
            if value:
                found[value].append(cell)
        return list(found.values())

    def repeats(self, column: int, others: list[int]) -> bool:
        """Whether the other columns already hold nearly every word of this one, row by row."""
        rows = [row for row in zip(*map(self.cells, [column, *others]), strict=True) if row[0]]
        known = 0
        for cell, *rest in rows:
            text = folded("".join(rest))
            known += all(folded(word) in text for word in cell.split())
        return known >= 0.95 * len(rows)


def _usual_kind(values: list[str]) -> Kind | None:
    for kind, number in Counter(map(kind_of, values)).most_common(1):
        return kind if number > len(values) / 2 else Kind.TEXT
    return None


def _chosen(rows: Rows, width: int) -> list[list[str]]:
    """Runs from all over the file, and the first row that fills each column."""
    if len(rows) <= RUNS * RUN_LENGTH:
        return [cells for _number, cells in rows]
    starts = (run * (len(rows) - RUN_LENGTH) // (RUNS - 1) for run in range(RUNS))
    indexes = {start + offset for start in starts for offset in range(RUN_LENGTH)}
    unseen, chosen = set(range(width)), []
    for index, (_number, cells) in enumerate(rows):
        filled = unseen and unseen.intersection(compress(count(), cells))
        if filled or index in indexes:
            unseen = unseen - filled
            chosen.append(cells)
    return chosen
