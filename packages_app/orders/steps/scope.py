"""The orders that a step is about: one upload's, or the whole queue."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet

from labels.chunking import chunked
from packages_app.models import Order, Upload
from packages_app.models.order import IN_QUEUE
from packages_app.orders.following import follow_ups
from packages_app.orders.resolving.checking import combined_with
from packages_app.orders.resolving.resolver import ResolvedOrder, Resolver
from packages_app.orders.updating import refresh_later

MAX_EXAMINED = 1000  # A step names what this many orders lack. What the others lack comes up in its next round.


def queued(upload: Upload | None = None) -> QuerySet[Order]:
    orders = Order.objects.filter(status__in=IN_QUEUE, combined_into=None, erased_at=None)
    return orders.filter(Exists(upload.rows.filter(order=OuterRef("pk")))) if upload else orders


def with_problem(orders: QuerySet[Order], path: str) -> QuerySet[Order]:
    """The first condition lets the database use the index of orders that have problems."""
    return orders.filter(problem_fields__gt="", problem_fields__contains=path)


def resolved(orders: QuerySet[Order], limit: int | None = None) -> Iterator[ResolvedOrder]:
    """By today's products and rules, whatever their columns say."""
    resolver = None
    for ids in chunked(list(orders.order_by("pk").values_list("pk", flat=True)[:limit])):
        resolver = resolver or Resolver()
        chunk = list(Order.objects.filter(pk__in=ids).order_by("pk"))
        yield from resolver.resolve(chunk, combined_with(chunk))


def refresh_queue(first: QuerySet[Order]) -> None:
    """After a product or a method's service changed. These orders follow now, and the worker sees to the others."""
    ids = list(first.values_list("pk", flat=True))
    refresh_later()
    follow_ups.refresh(ids)
