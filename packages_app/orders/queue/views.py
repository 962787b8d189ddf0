"""The list's page, and the parts of it that are loaded later."""

from collections.abc import Mapping
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Max, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from packages_app.common.fields import whole_number
from packages_app.common.views import PAGE_SIZE
from packages_app.models import Order
from packages_app.orders.queue.choices import Choices
from packages_app.orders.queue.filters import ONLY, OrderFilters
from packages_app.orders.queue.listing import Contents, Listing
from packages_app.orders.queue.rows import refresh_stale, rows_for
from packages_app.orders.steps.views import open_steps


@require_safe
@never_cache
def order_list(request: HttpRequest) -> HttpResponse:
    return render_list(request, context={"steps": open_steps(None)})


def render_list(
    request: HttpRequest,
    scope: QuerySet[Order] | None = None,
    *,
    template: str = "orders/queue/list.html",
    context: Mapping[str, Any] | None = None,
    batch_title: str = "",
) -> HttpResponse:
    """Show the list, or only the orders of `scope`.

    Another `template` extends the list's, and may fill its blocks `title`, `heading`, `above` and `empty`.
    """
    listing = _listing(request, scope)
    newest = Order.objects.aggregate(newest=Max("pk"))["newest"] or 0
    contents, page = _read_page(request, listing)
    if refresh_stale(list(page)):  # A rule may have moved some to another tab.
        contents, page = _read_page(request, listing)
    own = {
        "listing": listing,
        "filters": listing.filters,
        "only_choices": ONLY,
        "choices": Choices.load(),
        "tabs": contents.tabs,
        "matching": contents.matching,
        "counts": contents.matching.counts,
        "page": page,
        "rows": rows_for(list(page)),
        "newest": newest,
        "batch_title": batch_title,
    }
    return render(request, template, own | dict(context or {}))


@require_safe
@never_cache
def row(request: HttpRequest, pk: int) -> HttpResponse:
    refresh_stale([pk])
    if not (rows := rows_for([pk])):
        raise Http404
    return render(request, "orders/queue/_row.html", {"row": rows[0]})


@require_safe
@never_cache
def arrivals(request: HttpRequest) -> HttpResponse:
    """Says how many orders have come since the page was drawn. The list itself stays as it is."""
    newest = whole_number(request.GET.get("newest", "")) or 0
    if count := _listing(request).count_after(newest):
        return render(request, "orders/queue/_arrivals.html", {"count": count})
    return HttpResponse("")


def _listing(request: HttpRequest, scope: QuerySet[Order] | None = None) -> Listing:
    return Listing(OrderFilters(request.GET), request.GET.get("status", ""), scope)


def _read_page(request: HttpRequest, listing: Listing) -> tuple[Contents, Page]:
    contents = listing.read()
    return contents, Paginator(contents.ids, PAGE_SIZE).get_page(request.GET.get("page"))
