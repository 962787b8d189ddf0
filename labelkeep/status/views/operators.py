"""The views open to operators: the banner's refresh, and the list of delayed labels."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from labelkeep.status import banner, delayed_labels
from packages_app.bench.views.print_runs import print_many
from packages_app.common.fields import whole_number
from packages_app.common.views import page_of, version_of


@require_safe
@never_cache
def refresh_banner(request: HttpRequest) -> HttpResponse:
    delayed_labels.delete_finished()
    current = banner.current()
    if request.GET.get("seen") == current.version:
        return HttpResponse(status=204)
    return render(request, "site/_notice.html", {"banner": current})


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    up_to = delayed_labels.latest_id()
    page = page_of(request, delayed_labels.unprinted(up_to).select_related("label__provider").order_by("pk"))
    version = version_of(up_to, page.paginator.count)
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {"page": page, "rows": [(package, "") for package in page], "up_to": up_to, "version": version}
    return render(request, "status/ready.html", context)


def _up_to(request: HttpRequest) -> int:
    return whole_number(request.POST.get("up_to", "")) or 0


@require_POST
def print_ready(request: HttpRequest) -> HttpResponse:
    if opened := print_many(request, delayed_labels.unprinted(_up_to(request)), only_new=True):
        return opened
    messages.info(request, _("No label is waiting to be printed. Someone else may just have printed them."))
    return redirect("status:ready")


@require_POST
def clear_ready(request: HttpRequest) -> HttpResponse:
    delayed_labels.clear(_up_to(request))
    messages.info(request, _("The list is cleared. The labels can still be printed from Packages."))
    return redirect("status:ready")
