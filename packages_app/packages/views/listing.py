"""The list of packages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from labels.models import Status
from packages_app.common.snapshot import snapshot
from packages_app.common.views import version_of
from packages_app.models import Shop
from packages_app.models.order import API, FILE
from packages_app.packages import filters, latest, search
from packages_app.packages.filters import ListFilter
from packages_app.packages.list_query import ListQuery
from packages_app.packages.status import explain_status

TABS = [
    ListFilter.TO_PRINT,
    Status.PENDING,
    Status.NEEDS_ATTENTION,
    ListFilter.SHIPPED_TODAY,
    Status.READY,
    Status.CANCELLED,
    Status.VOIDED,
]


@require_safe
@never_cache
@snapshot()
def package_list(request: HttpRequest) -> HttpResponse:
    query = ListQuery(request.GET)
    text, status = query.text, query.tab
    if scanned := search.find_by_ticket(text):
        return redirect(scanned)
    page = query.current_page()
    rows = [(package, explain_status(package).text) for package in page.packages]
    counts = {} if text or query.chosen else filters.counts_by_filter()

    shown = [(row.pk, row.label_id, row.status, row.printed_at, row.loaded_at, row.shipped_at) for row in page.packages]
    version = version_of(counts, shown, [reason for _, reason in rows])
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {
        "page": page,
        "query": query,
        "carriers": sorted({*latest.all_carriers(), query.chosen.get("carrier", "")} - {""}),
        "shops": Shop.names_by_source() | {FILE: _("File"), API: _("API")},
        "rows": rows,
        "text": text,
        "status": status,
        "tabs": [(tab.value, tab.label, counts.get(tab)) for tab in TABS],
        "version": version,
        "should_poll": any(row.status == Status.PENDING for row in page.packages) or bool(counts.get(Status.PENDING)),
    }
    return render(request, "packages/list.html", context)
