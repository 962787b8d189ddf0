"""The home page: what is left to do, and what has gone."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from packages_app.bench.views.print_runs import nothing_to_print, print_many
from packages_app.common.fields import whole_number
from packages_app.common.views import version_of
from packages_app.models import Handover, Package
from packages_app.packages import filters
from packages_app.packages.filters import ListFilter
from packages_app.reports.day import summary_of

PACKAGES_SHOWN = 8
HANDOVERS_SHOWN = 4
MAX_PRINTED_WITHOUT_CONFIRMING = 500


@require_safe
@never_cache
def today(request: HttpRequest) -> HttpResponse:
    counts, day = filters.counts_by_filter(), timezone.localdate()
    latest = list(Package.objects.with_label().order_by("-pk")[:PACKAGES_SHOWN])
    handovers = [
        *Handover.objects.filter(closed_at=None).order_by("-pk")[:HANDOVERS_SHOWN],
        *filters.handovers_closed_today().order_by("-closed_at")[:HANDOVERS_SHOWN],
    ]
    stopped = filters.first_stopped(Package.objects.all())
    summary = summary_of(day)
    to_print = counts[ListFilter.TO_PRINT]
    can_print = to_print.number > filters.being_printed(Package.objects.all()).total or not to_print.is_exact
    version = version_of(
        can_print,
        summary,
        [each.delivery and each.delivery.stage for each in latest],
        day,
        [(each.pk, each.warning) for each in stopped],
        counts,
        [(each.pk, each.status, each.printed_at, each.loaded_at, each.shipped_at) for each in latest],
        [(each.pk, each.count, each.closed_at) for each in handovers],
    )
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {
        "day": day,
        "counts": counts,
        "summary": summary,
        "can_print": can_print,
        "asks_first": to_print.number > MAX_PRINTED_WITHOUT_CONFIRMING,
        "stopped": stopped,
        "latest": latest,
        "handovers": handovers,
        "version": version,
    }
    return render(request, "reports/today.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def print_all(request: HttpRequest) -> HttpResponse:
    """`up_to` is the newest package that the page showed, so a batch that came in since is not printed."""
    waiting = filters.filter_packages(ListFilter.TO_PRINT)
    if request.method == "POST":
        waiting = waiting.filter(pk__lte=whole_number(request.POST.get("up_to", "")) or 0)
    count = filters.capped_count(waiting)
    if count and (request.method != "POST" or not count.is_exact):
        return render(request, "reports/print_all.html", {"count": count, "newest": waiting.order_by("pk").last()})
    if request.method == "POST" and (opened := print_many(request, waiting, only_new=True)):
        return opened
    return nothing_to_print(request, "reports:today")
