"""What every operator gets: the banner's refresh, and the labels that it points to."""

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
    delayed_labels.forget_finished()
    current = banner.current()
    if request.GET.get("seen") == current.version:
        return HttpResponse(status=204)
    return render(request, "site/_notice.html", {"banner": current})


@require_safe
@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    mark = delayed_labels.mark()
    page = page_of(request, delayed_labels.unprinted(mark).select_related("label__provider").order_by("pk"))
    version = version_of(mark, page.paginator.count)
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {"page": page, "rows": [(package, "") for package in page], "mark": mark, "version": version}
    return render(request, "status/ready.html", context)


def _mark(request: HttpRequest) -> int:
    return whole_number(request.POST.get("mark", "")) or 0


@require_POST
def print_ready(request: HttpRequest) -> HttpResponse:
    if opened := print_many(request, delayed_labels.unprinted(_mark(request)), only_new=True):
        return opened
    messages.info(request, _("No label is waiting to be printed. Someone else may just have printed them."))
    return redirect("status:ready")


@require_POST
def clear_ready(request: HttpRequest) -> HttpResponse:
    delayed_labels.forget(_mark(request))
    messages.info(request, _("The list is cleared. The labels can still be printed from Packages."))
    return redirect("status:ready")
