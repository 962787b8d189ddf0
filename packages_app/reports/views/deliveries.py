"""The Deliveries page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from packages_app.common.views import page_of
from packages_app.models import Package
from packages_app.reports.deliveries import MAX_LISTED, NEED_A_LOOK, Group, count_of, label_ids


@require_safe
@never_cache
def deliveries(request: HttpRequest) -> HttpResponse:
    """It opens at the first group that has a parcel."""
    ids = {group: label_ids(group) for group in Group}
    asked = request.GET.get("show", "")
    shown = Group(asked) if asked in Group.values else next((each for each in Group if ids[each]), Group.IN_TRANSIT)
    page = page_of(request, ids[shown][:MAX_LISTED])
    packages = Package.objects.filter(label__in=list(page)).select_related("label__tracking")
    context = {
        "tabs": [(group, count_of(ids[group]), group in NEED_A_LOOK) for group in Group],
        "shown": shown,
        "count": count_of(ids[shown]),
        "needs_a_look": shown in NEED_A_LOOK,
        "page": page,
        "packages": packages.order_by("-label__tracking__moved_at", "-label"),
    }
    return render(request, "reports/deliveries.html", context)
