"""Voiding the labels that were ticked in a list, after a page that names each one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from labels.models import Status
from labels.purchase.actions import NotPossible
from packages_app.common.fields import whole_number
from packages_app.common.views import actor
from packages_app.models import Package
from packages_app.packages import actions
from packages_app.packages.tracking import with_the_carrier

MAX_VOIDED = 200


@require_POST
def void_selection(request: HttpRequest) -> HttpResponse:
    ticked = request.POST.getlist("package")
    if len(ticked) > MAX_VOIDED:
        messages.error(request, _("Void at most %(limit)s labels at a time.") % {"limit": MAX_VOIDED})
        return redirect("packages:list")
    ids = set(filter(None, map(whole_number, ticked)))
    packages = list(Package.objects.with_label().filter(pk__in=ids, status=Status.READY).order_by("-pk"))
    if not packages:
        messages.warning(request, _("No selected package has a label to void."))
    elif "confirmed" in request.POST:
        _void(request, packages)
    else:
        rows = [(package, with_the_carrier(package.label)) for package in packages]
        used = [(package, tracking) for package, tracking in rows if tracking or package.loaded_at]
        unused = [row for row in rows if row not in used]
        return render(request, "packages/void_selection.html", {"used": used, "unused": unused})
    return redirect("packages:list")


def _void(request: HttpRequest, packages: list[Package]) -> None:
    count = 0
    for package in packages:
        try:
            actions.void(package, actor(request))
            count += 1
        except NotPossible as error:
            messages.error(request, f"{package.title}: {error}")
    if count:
        messages.success(request, ngettext("%s label was voided.", "%s labels were voided.", count) % count)
