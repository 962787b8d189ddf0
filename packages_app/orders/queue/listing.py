"""Which orders a list holds: its tab, narrowed by its filters."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, F, OrderBy, Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from packages_app.models import Order, OrderStatus
from packages_app.models.order import IN_QUEUE
from packages_app.orders.queue.filters import OrderFilters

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
HAS_PROBLEMS = Q(status=OrderStatus.OPEN) & Q(problem_fields__gt="")


@dataclass(frozen=True, slots=True)
class Tab:
    name: str
    title: str
    count: int


class Listing:
    """`scope` limits it to some orders, such as an upload's. It then starts with all of them, in their own order."""

    def __init__(self, filters: OrderFilters, tab: str, scope: QuerySet[Order] | None = None) -> None:
        self.filters, self.is_scoped = filters, scope is not None
        self.tab = tab if tab in TITLES else ALL if self.is_scoped else OrderStatus.OPEN.value
        self._filtered = (Order.objects.all() if scope is None else scope).filter(
            filters.condition(), combined_into=None
        )

    @property
    def statuses(self) -> list[str]:
        return {ALL: OrderStatus.values, PROBLEMS: [OrderStatus.OPEN.value]}.get(self.tab, [self.tab])

    @property
    def leaves_out_older(self) -> bool:
        return bool(self._oldest_ids)

    @cached_property
    def _oldest_ids(self) -> dict[str, int]:
        """The oldest order that is listed, for each finished status that has more."""
        ids = Order.objects.order_by("-pk").values_list("pk", flat=True)
        finished = [] if self.is_scoped else [status for status in self.statuses if status in FINISHED]
        edges = {
            status: list(ids.filter(status=status)[RECENT_FINISHED - 1 : RECENT_FINISHED + 1]) for status in finished
        }
        return {status: edge[0] for status, edge in edges.items() if edge[1:]}

    @cached_property
    def parts(self) -> list[QuerySet[Order]]:
        """The list's orders, each in one part. A part is one stretch of an index, and is quicker to read by itself."""
        orders, oldest = self._filtered.order_by(), self._oldest_ids
        if self.tab == PROBLEMS:
            return [orders.filter(HAS_PROBLEMS)]
        if not oldest:
            return [orders.filter(status__in=self.statuses)]
        recent = [orders.filter(status=status, pk__gte=oldest.get(status, 0)) for status in self.statuses]
        found = Order.objects.filter(pk__in=self.filters.found_by_index(before=max(oldest.values())))
        older = [pk for pk, status in found.values_list("pk", "status") if pk < oldest.get(status, 0)]
        return [*recent, orders.filter(status__in=oldest, pk__in=older)] if older else recent

    def in_order(self, ids: list[int], page: slice) -> list[int]:
        """A page of the list's ids, which are given from lowest to highest. History starts with the latest."""
        is_history = not self.is_scoped and self.tab in (ALL, *FINISHED)
        chosen, own_order = self.filters.ordering(), self._filtered.query.order_by
        if not (chosen or own_order):
            return (ids[::-1] if is_history else ids)[page]
        # A union can be sorted only by the columns that it selects.
        keys = {f"key_{place}": each for place, each in enumerate(chosen)}
        columns = {name: each.expression for name, each in keys.items()}
        first, *others = (part.annotate(**columns).values_list("id", *columns) for part in self.parts)
        ordering = [OrderBy(F(name), descending=each.descending, nulls_last=True) for name, each in keys.items()]
        rows = first.union(*others, all=True) if others else first
        return [row[0] for row in rows.order_by(*ordering, *own_order, "-id" if is_history else "id")[page]]

    @cached_property
    def tabs(self) -> list[Tab]:
        """Only a scoped list counts its finished orders."""
        counted = self._filtered if self.is_scoped else self._filtered.filter(status__in=IN_QUEUE)
        by_status = (
            counted.order_by().values_list("status").annotate(all=Count("*"), bad=Count("pk", filter=HAS_PROBLEMS))
        )
        counts = Counter[str]()
        for status, count, with_problems in by_status:
            counts.update({status: count, PROBLEMS: with_problems, ALL: count if self.is_scoped else 0})
        return [Tab(name, str(title), counts[name]) for name, title in TITLES.items()]
