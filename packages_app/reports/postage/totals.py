"""The totals for a range of days: the stored ones, with the changes that the worker has yet to count. Only reads."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Sum

from packages_app.models import PostageTotal
from packages_app.reports.postage import counting, entries
from packages_app.reports.postage.figures import COLUMNS, Figures

MAX_UNCOUNTED = 600  # A page adds this many changes itself. With more, it says that it is behind.
MAX_TRIES = 3
DAY = "day"

Grouped = dict[tuple[Any, str], Figures]  # By a name or a day, and a currency.


@dataclass(frozen=True, slots=True)
class Totals:
    groups: dict[tuple[str, bool], Grouped]
    is_complete: bool

    def by(self, grouping: str, *, test: bool) -> Grouped:
        return {key: figures for key, figures in self.groups.get((grouping, test), {}).items() if figures.labels}

    def by_currency(self, *, test: bool) -> dict[str, Figures]:
        """In alphabetical order. Labels with no price are under the empty currency."""
        found = defaultdict[str, Figures](Figures)
        for (_day, currency), figures in self.by(DAY, test=test).items():
            found[currency].add(figures)
        return dict(sorted(found.items()))

    def counts(self, *, test: bool) -> Figures:
        """Its amounts mix currencies, so use only its numbers of labels."""
        total = Figures()
        for figures in self.by_currency(test=test).values():
            total.add(figures)
        return total


def totals_for(first: date, last: date, groupings: Sequence[str] = ()) -> Totals:
    """Grouped by day, and by each of `groupings`."""
    for _try in range(MAX_TRIES):
        known = counting.progress()
        ids = counting.uncounted_ids(known, MAX_UNCOUNTED + 1)
        if not ids or len(ids) > MAX_UNCOUNTED:
            return Totals(_stored(first, last, groupings), is_complete=not ids)
        groups = _stored(first, last, groupings)
        changes = counting.changes_of(filter(counting.is_changed, entries.read(ids)))
        if counting.progress().revision != known.revision:  # The worker wrote between the two readings.
            continue
        for key, figures in changes.items():
            if first <= key.day <= last:
                groups[key.by, key.test][key.name, key.currency].add(figures)
                if key.by == PostageTotal.By.SENDER:
                    groups[DAY, key.test][key.day, key.currency].add(figures)
        return Totals(groups, is_complete=True)
    return Totals(_stored(first, last, groupings), is_complete=False)


def _stored(first: date, last: date, groupings: Sequence[str]) -> dict[tuple[str, bool], Grouped]:
    groups = defaultdict[tuple[str, bool], Grouped](lambda: defaultdict(Figures))
    for grouping in (DAY, *groupings):
        # Any one grouping holds every label, and senders are the fewest.
        by, column = (PostageTotal.By.SENDER.value, DAY) if grouping == DAY else (grouping, "name")
        rows = PostageTotal.objects.filter(by=by, day__range=(first, last)).values_list("test", column, "currency")
        for test, name, currency, *sums in rows.annotate(*map(Sum, COLUMNS)):
            groups[grouping, test][name, currency] = Figures(*map(int, sums))
    return groups
