"""The latest packages that pass one filter, found through that filter's index.

Packages pile up without end. The list applies its other filters and its sort to these alone, so that it stays quick.
"""

from dataclasses import dataclass

from django.db.models import F, Max, OuterRef, Q, QuerySet, Subquery

from labels.models import Label
from packages_app.models import Order, OrderStatus, Package
from packages_app.models.order import IN_QUEUE

MAX_READ = 10_000
MAX_CARRIERS = 100


@dataclass(frozen=True, slots=True)
class Latest:
    condition: Q
    is_all: bool  # No older package passes the filter.


def having(packages: QuerySet[Package], **chosen: str) -> QuerySet[Package]:
    """By `carrier` and `shop`. With a join, a planner may start from all of their labels or orders."""
    return packages.alias(
        carrier=Subquery(Label.objects.filter(pk=OuterRef("label")).values("carrier")),
        shop=Subquery(Order.objects.filter(pk=OuterRef("order")).values("source")),
    ).filter(**chosen)


def among(newest_first: QuerySet[Package]) -> Latest:
    ids = newest_first.values("pk")
    return Latest(Q(pk__in=ids[:MAX_READ]), is_all=not ids[MAX_READ : MAX_READ + 1])


def of_carrier(carrier: str) -> Latest:
    labels = _with_carrier(carrier=carrier).order_by("-pk").values("pk")
    return Latest(Q(label__in=labels[:MAX_READ]), is_all=not labels[MAX_READ : MAX_READ + 1])


def of_shop(source: str) -> Latest:
    """The index of sources is in order of id only within a status."""
    ids = Order.objects.filter(source=source).order_by("-pk").values_list("pk", flat=True)
    finished = (ids.filter(status=status) for status in OrderStatus if status not in IN_QUEUE)
    too_old = max((pk for each in finished for pk in each[MAX_READ : MAX_READ + 1]), default=0)
    # Orders mostly ship in the order that they came, so this leaves out most of a long queue.
    last_packed = Package.objects.filter(order__isnull=False).aggregate(last=Max("order", default=0))["last"]
    orders = ids.filter(status__in=OrderStatus.values, pk__gt=too_old, pk__lte=last_packed).order_by()
    if not too_old:
        return Latest(Q(order__in=orders), is_all=True)
    # An old order can have a new package, such as a backorder's or a replacement.
    newest_first = Package.objects.order_by("-pk").values_list("pk", flat=True)
    ends = newest_first[MAX_READ - 1 :].first() or 0, newest_first.first() or 0  # With one, SQLite reads them all.
    # As an expression, the order's id cannot draw a planner to the index of nearly all packages.
    newest = Package.objects.filter(pk__range=ends).order_by().alias(order_number=F("order") + 0)
    shipped_late = having(newest.filter(order_number__lte=too_old), shop=source).values_list("order")
    return Latest(Q(order__in=orders.union(shipped_late, all=True)), is_all=False)


def all_carriers() -> list[str]:
    """It steps from one name to the next in their index, where DISTINCT would read every label."""
    found: list[str] = []
    while len(found) < MAX_CARRIERS:
        later = _with_carrier(carrier__gt=found[-1]) if found else _with_carrier()
        if not (name := later.order_by("carrier").values_list("carrier", flat=True).first()):
            break
        found.append(name)
    return found


def _with_carrier(**lookups: str) -> QuerySet[Label]:
    """The index of carriers needs this condition. It comes last, since SQLite seeks to the first of two bounds."""
    return Label.objects.filter(**lookups).filter(carrier__gt="")
