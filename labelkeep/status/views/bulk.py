"""Retry, cancel or move many packages: confirm first, then list those that were skipped."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST

from labelkeep.status import dead_letters
from labelkeep.status.dead_letters import BulkResult
from labels.models import Provider
from labels.purchase.explain import why_not_tried_now
from packages_app.common.fields import whole_number
from packages_app.common.views import actor, version_of
from packages_app.models import Package
from packages_app.templatetags.formatting import grouped

MAX_LISTED = 500  # For each reason.


@require_POST
@staff_member_required
@permission_required("labels.change_label", raise_exception=True)
def bulk_action(request: HttpRequest) -> HttpResponse:
    action, reason = request.POST.get("action"), request.POST.get("reason", "")
    if action not in ("retry", "cancel", "move") or reason not in ("", *dead_letters.TITLES):
        raise BadRequest
    selected = set(filter(None, map(whole_number, request.POST.getlist("package"))))
    everything = "all" in request.POST
    packages = dead_letters.matching(reason) if everything else dead_letters.matching().filter(pk__in=selected)
    ids = list(packages.order_by("pk").values_list("pk", flat=True))
    if not ids:
        messages.info(request, _("None of those packages needs attention now, so nothing was changed."))
        return redirect("status:overview")

    # If the list has changed since the confirmation page was shown, it is shown again.
    version, answered = version_of(ids), request.POST.get("confirmed")
    target = _target(request)
    if answered != version or (action == "move" and not target):
        question = {"action": action, "count": len(ids), "version": version, "changed": answered not in (None, version)}
        scope = {
            "everything": everything,
            "reason": reason,
            "title": dead_letters.TITLES.get(reason),
            "ticked": selected,
        }
        return _confirmation_page(request, packages, question | scope)

    if action == "move" and target:
        result = dead_letters.move(packages, target, actor(request))
    elif action == "retry":
        provider_ids = set(packages.values_list("label__provider", flat=True))
        result = dead_letters.retry(packages, actor(request))
        if result.count and (obstacle := why_not_tried_now(provider_ids)):
            messages.warning(request, obstacle)
    else:
        result = dead_letters.cancel(packages, actor(request))
    gone = dict.fromkeys(selected.difference(ids), _("It no longer needed attention."))
    return _result_page(request, action, BulkResult(result.count, result.skipped | gone), target)


@require_http_methods(["GET", "HEAD", "POST"])
@staff_member_required
@permission_required("labels.change_label", raise_exception=True)
def move_pending(request: HttpRequest, pk: int) -> HttpResponse:
    source = get_object_or_404(Provider, pk=pk)
    packages = Package.objects.filter(label__provider=source, label__next_attempt_at__isnull=False)
    if target := _target(request):
        return _result_page(request, "move", dead_letters.move(packages, target, actor(request)), target)
    if count := packages.count():
        return _confirmation_page(request, packages, {"action": "move", "count": count, "source": source})
    messages.info(request, _("No label is waiting for %(name)s.") % {"name": source.name})
    return redirect("status:overview")


def _target(request: HttpRequest) -> Provider | None:
    return Provider.objects.in_use().filter(pk=whole_number(request.POST.get("target", "")) or 0).first()


def _confirmation_page(request: HttpRequest, packages: QuerySet[Package], context: dict[str, Any]) -> HttpResponse:
    sources = list(Provider.objects.filter(pk__in=packages.values("label__provider")))
    targets = [
        provider
        for provider in Provider.objects.in_use().select_related("health")
        if any(source != provider and source.test == provider.test for source in sources)
    ]
    return render(request, "status/confirm.html", context | {"targets": targets})


def _result_page(request: HttpRequest, action: str, result: BulkResult, target: Provider | None) -> HttpResponse:
    count = result.count
    text = {
        "retry": ngettext("%(count)s package will be tried again.", "%(count)s packages will be tried again.", count),
        "cancel": ngettext("%(count)s package was cancelled.", "%(count)s packages were cancelled.", count),
        "move": ngettext("%(count)s label was moved to %(name)s.", "%(count)s labels were moved to %(name)s.", count),
    }[action] % {"count": grouped(count), "name": target}
    return report(request, text, result)


def report(request: HttpRequest, text: str, result: BulkResult) -> HttpResponse:
    if not result.skipped:
        messages.success(request, text)
        return redirect("status:overview")
    by_reason = defaultdict(list)
    for pk, why in sorted(result.skipped.items()):
        by_reason[why].append(pk)
    groups = [
        (why, len(ids), Package.objects.filter(pk__in=ids[:MAX_LISTED]).only("reference").order_by("pk"))
        for why, ids in by_reason.items()
    ]
    context = {"done": text, "count": result.count, "left": len(result.skipped), "groups": groups, "most": MAX_LISTED}
    return render(request, "status/report.html", context)
