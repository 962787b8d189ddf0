"""Which orders a list holds: its tab, narrowed by its filters."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from django.db.models import Case, Max, Q, QuerySet, When
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from packages_app.models import Order, OrderStatus
from packages_app.models.order import IN_QUEUE
from packages_app.orders.queue.columns import read_columns
from packages_app.orders.queue.filters import SORT_COLUMNS, OrderFilters
from packages_app.orders.queue.selection import Readiness, Selection, places_by_id

PROBLEMS, ALL = "problems", "all"
FINISHED = [status for status in OrderStatus if status not in IN_QUEUE]
# Finished orders pile up without end. Filters and sorts read this many of each status, so that they stay quick.
RECENT_FINISHED = 5000
TITLES = {
    OrderStatus.OPEN.value: pgettext_lazy("orders tab", "To ship"),
    PROBLEMS: _("Problems"),
    OrderStatus.ON_HOLD.value: pgettext_lazy("orders tab", "On hold"),
    OrderStatus.LABELLED.value: pgettext_lazy("orders tab", "Labeled"),
    OrderStatus.SHIPPED.value: pgettext_lazy("orders tab", "Shipped"),
    OrderStatus.CANCELLED.value: pgettext_lazy("orders tab", "Cancelled"),
    ALL: _("All"),
}
NO_PROBLEMS = Q(status=OrderStatus.OPEN) & Q(problem_fields="")
HAS_PROBLEMS = Q(status=OrderStatus.OPEN) & Q(problem_fields__gt="")
READY, NOT_READY = (OrderStatus.OPEN, Readiness.READY), (OrderStatus.OPEN, Readiness.HAS_PROBLEMS)
# An order's status and readiness are read as one number: their place in this list.
STATES = [READY, NOT_READY, *((status, Readiness.NOT_OPEN) for status in OrderStatus)]
STATE = Case(
    When(status=OrderStatus.OPEN, erased_at=None, problem_fields="", then=STATES.index(READY)),
    When(status=OrderStatus.OPEN, erased_at=None, then=STATES.index(NOT_READY)),
    *(When(status=status, then=STATES.index((status, Readiness.NOT_OPEN))) for status in OrderStatus),
)


@dataclass(frozen=True, slots=True)
class Tab:
    name: str
    title: str
    count: int


@dataclass(frozen=True, slots=True)
class Contents:
    matching: Selection
    ids: list[int]  # In the list's order.
    tabs: list[Tab]


class Listing:
    """`scope` limits it to some orders, such as an upload's. It then starts with all of them, in their own order."""

    def __init__(self, filters: OrderFilters, tab: str, scope: QuerySet[Order] | None = None) -> None:
        self.filters, self.is_scoped = filters, scope is not None
        self.tab = tab if tab in TITLES else ALL if self.is_scoped else OrderStatus.OPEN.value
        orders = Order.objects.all() if scope is None else scope
        self._own_order = orders.query.order_by
        self._filtered = orders.filter(filters.condition(), combined_into=None).order_by()

    @property
    def statuses(self) -> list[str]:
        return {ALL: OrderStatus.values, PROBLEMS: [OrderStatus.OPEN.value]}.get(self.tab, [self.tab])

    @property
    def leaves_out_older(self) -> bool:
        return bool(self._oldest_ids)

    def count_after(self, newest: int) -> int:
        newer = Q(pk__gt=newest) & (HAS_PROBLEMS if self.tab == PROBLEMS else Q())
        return sum(part.filter(newer).count() for part in self._parts(self.statuses))

    def read(self) -> Contents:
        """One pass over the orders gives the counts of the tabs, what Buy would buy, and the order of every page."""
        sort_by = [self.filters.sort_column] if self.filters.sort_column else self._own_order
        parts = [
            read_columns(part, "pk", "version", STATE, *sort_by) for part in self._parts({*IN_QUEUE, *self.statuses})
        ]
        ids, versions, states, *keys = (list(chain(*pieces)) for pieces in zip(*parts, strict=True))
        tab_states = {number for number, state in enumerate(STATES) if self.tab in _tabs_of(*state)}
        readiness_by_state = [readiness.value for _status, readiness in STATES]
        # A place is an index into these columns. An order that changes status between two parts' queries has two.
        places = places_by_id(ids, [place for place, state in enumerate(states) if state in tab_states])
        matching = Selection(ids, versions, [readiness_by_state[state] for state in states]).at(places)

        if not self.is_scoped and self.tab in (ALL, *FINISHED):  # History starts with the latest.
            places.reverse()
        if self.filters.sort_column == SORT_COLUMNS["number"]:  # 99 before 100.
            keys.insert(0, list(map(len, keys[0])))
        for values in reversed(keys):
            places = _sorted(places, values, descending=self.filters.is_descending)
        return Contents(matching, [ids[place] for place in places], self._tabs(states))

    @cached_property
    def _oldest_ids(self) -> dict[str, int]:
        """The oldest order that is listed, for each finished status that has more."""
        ids = Order.objects.order_by("-pk").values_list("pk", flat=True)
        finished = [] if self.is_scoped else [status for status in self.statuses if status in FINISHED]
        edges = {
            status: list(ids.filter(status=status)[RECENT_FINISHED - 1 : RECENT_FINISHED + 1]) for status in finished
        }
        return {status: edge[0] for status, edge in edges.items() if edge[1:]}

    def _parts(self, statuses: Collection[str]) -> list[QuerySet[Order]]:
        """A part is one stretch of an index, and is quicker to read by itself. A scope is one part, of any status."""
        orders, oldest = self._filtered, self._oldest_ids
        if self.is_scoped:
            return [orders]
        recent = [orders.filter(stretch) for status in statuses for stretch in self._stretches(status)]
        if not oldest:
            return recent
        found = Order.objects.filter(pk__in=self.filters.found_by_index(before=max(oldest.values())))
        older = [pk for pk, status in found.values_list("pk", "status") if pk < oldest.get(status, 0)]
        return [*recent, orders.filter(status__in=oldest, pk__in=older)] if older else recent

    def _stretches(self, status: str) -> list[Q]:
        """Together they are the listed orders of this status."""
        if status == OrderStatus.OPEN:
            return [NO_PROBLEMS, HAS_PROBLEMS]
        if status not in self._oldest_ids:
            return [Q(status=status)]
        # Without the upper end, PostgreSQL would go on through every open order.
        newest = Order.objects.filter(status=status).aggregate(newest=Max("pk", default=0))["newest"]
        return [Q(status=status, pk__range=(self._oldest_ids[status], newest))]

    def _tabs(self, states: list[int]) -> list[Tab]:
        """Only a scoped list counts its finished orders."""
        counts = Counter[str]()
        for state, count in Counter(states).items():
            counts.update(dict.fromkeys(_tabs_of(*STATES[state]), count))
        counted = TITLES if self.is_scoped else (*IN_QUEUE, PROBLEMS)
        return [Tab(name, str(title), counts[name] if name in counted else 0) for name, title in TITLES.items()]


def _tabs_of(status: OrderStatus, readiness: Readiness) -> list[str]:
    return [status.value, ALL, *([PROBLEMS] if readiness == Readiness.HAS_PROBLEMS else [])]


def _sorted(places: list[int], values: list[Any], *, descending: bool) -> list[int]:
    """Equal values keep their order, and orders with no value come last either way."""
    without = [place for place in places if values[place] is None]
    with_value = [place for place in places if values[place] is not None] if without else places
    return sorted(with_value, key=values.__getitem__, reverse=descending) + without
