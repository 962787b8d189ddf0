"""The status page, and its one-click actions."""

from django.contrib import messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from fallback_worker.monitoring import heartbeats, problems
from fallback_worker.monitoring.problems.attention import stuck_manifests
from fallback_worker.monitoring.problems.voids import recent_spares, voids_under_way
from labelkeep.status import dead_letters, hourly_stats
from labelkeep.status.charts import charts_of
from labelkeep.status.providers import provider_statuses
from labels.jobs.wake_up import wake_worker
from labels.models import Provider, Void
from labels.purchase.explain import why_not_tried_now
from labels.purchase.provider_changes import save_provider, try_again_now
from labels.resilience.guards import lock_health
from packages_app.common.fields import whole_number
from packages_app.packages.status import explain_status
from packages_app.shops import health as shop_health

PAGE_SIZE = 25


@require_safe
@never_cache
@staff_member_required
def overview(request: HttpRequest) -> HttpResponse:
    now = timezone.now()
    day = hourly_stats.last_day(now)
    reasons = dead_letters.reasons()
    reason = next((code for code, _title, _count in reasons if code == request.GET.get("reason")), "")
    packages = dead_letters.matching(reason).select_related("label__provider").order_by("pk")
    page = Paginator(packages, PAGE_SIZE).get_page(request.GET.get("page"))
    voids = Void.objects.filter(state=Void.State.BY_HAND).select_related("provider", "label").order_by("pk")
    spares = recent_spares(now).exclude(state=Void.State.BY_HAND).select_related("provider", "label")
    under_way = voids_under_way()
    context = {
        "now": now,
        "problems": problems.current(),
        "processes": heartbeats.process_statuses(),
        "providers": [
            (provider_status, charts_of(provider_status.provider, day)) for provider_status in provider_statuses(now)
        ],
        "shops": shop_health.of_all_shops(),
        "reasons": reasons,
        "reason": reason,
        "page": page,
        "rows": [(package, explain_status(package).text) for package in page],
        "manifests": stuck_manifests(now).select_related("provider").order_by("-pk")[:PAGE_SIZE],
        "voids": Paginator(voids, PAGE_SIZE).page(1),
        "spares": spares.order_by("-created_at")[:PAGE_SIZE],
        "under_way": [(Void.State(state).label, backlog) for state, backlog in sorted(under_way.items())],
    }
    return render(request, "status/overview.html", context)


@require_POST
@staff_member_required
@permission_required("labels.change_provider", raise_exception=True)
def set_paused(request: HttpRequest, pk: int, paused: bool) -> HttpResponse:
    get_object_or_404(Provider, pk=pk)
    with transaction.atomic():
        provider = lock_health(pk).provider  # Read under the lock, so that another admin's edit is not undone.
        provider.paused = paused
        save_provider(provider)
        LogEntry.objects.log_actions(str(request.user.pk), [provider], CHANGE, "Paused." if paused else "Resumed.")
    words = _("%(name)s is paused. Its labels wait as pending.") if paused else _("%(name)s is resumed.")
    messages.success(request, words % {"name": provider.name})
    return redirect("status:overview")


@require_POST
@staff_member_required
@permission_required("labels.change_provider", raise_exception=True)
def probe(request: HttpRequest, pk: int) -> HttpResponse:
    provider = get_object_or_404(Provider, pk=pk)
    try_again_now(pk)
    wake_worker()
    messages.info(request, why_not_tried_now([pk]) or _("%(name)s will be tried now.") % {"name": provider.name})
    return redirect("status:overview")


@require_POST
@staff_member_required
@permission_required("labels.change_label", raise_exception=True)
def mark_voids_done(request: HttpRequest) -> HttpResponse:
    ids = list(filter(None, map(whole_number, request.POST.getlist("void"))))
    with transaction.atomic():
        voids = Void.objects.filter(pk__in=ids, state=Void.State.BY_HAND)
        LogEntry.objects.log_actions(str(request.user.pk), voids, CHANGE, "Voided at the provider by hand.")
        count = voids.update(state=Void.State.DONE, last_error="")
    if count:
        words = ngettext("%(count)s label is marked as voided.", "%(count)s labels are marked as voided.", count)
        messages.success(request, words % {"count": count})
    else:
        messages.info(request, _("Select the labels that you have voided at the provider."))
    return redirect("status:overview")
