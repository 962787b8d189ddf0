"""One batch, and the list of them."""

from collections import defaultdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from labels.models import Status
from labels.models.label import UNFINISHED
from labels.purchase.explain import Explanation
from packages_app.batches import actions, costs
from packages_app.batches.progress import progress_of, stopped_labels
from packages_app.batches.results import Table, export, render_results
from packages_app.common.fields import whole_number
from packages_app.common.snapshot import snapshot
from packages_app.common.spreadsheets import CONTENT_TYPES, FileFormat
from packages_app.common.views import actor, download, page_of, version_of
from packages_app.models import Batch, Package, PrintedLabel, QueuedOrder, ResultsExport, Upload
from packages_app.models.package import UNPRINTED
from packages_app.models.print_run import MAX_PAGES
from packages_app.packages.filters import being_printed, first_stopped
from packages_app.packages.status import WAITS_FOR_AN_ADMIN, explain_status

SKIPPED_TAB = "left_out"
BATCHES_PER_PAGE = 20
MAX_RECENT = 5  # Print runs on a batch's page, and uploads above the list.


@require_safe
@never_cache
@snapshot()
def batch_list(request: HttpRequest) -> HttpResponse:
    page = Paginator(Batch.objects.order_by("-pk"), BATCHES_PER_PAGE).get_page(request.GET.get("page"))
    batches = list(page)
    counts: dict[int, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    queued = QueuedOrder.objects.filter(batch__in=batches, batch__cancelled_at=None)
    for batch_id, count in queued.values_list("batch").annotate(count=Count("*")):
        counts[batch_id].update(pending=count, total=count)
    by_status = Package.objects.filter(batch__in=batches).values_list("batch", "status")
    for batch_id, status, count, unprinted in by_status.annotate(all=Count("*"), unprinted=Count("status", UNPRINTED)):
        counts[batch_id]["total"] += count
        counts[batch_id][status] += count
        if status == Status.READY:
            counts[batch_id].update(unprinted=unprinted, printed=count - unprinted)
    for batch_id, stopped in stopped_labels(batches).items():
        counts[batch_id]["unprinted"] -= stopped.unprinted
    rows = [(batch, dict(counts[batch.pk])) for batch in batches]
    version = version_of(rows)
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {
        "page": page,
        "rows": rows,
        "uploads": Upload.objects.current()
        .only("title", "created_by", "changed_at")
        .order_by("-changed_at")[:MAX_RECENT],
        "version": version,
        "polls": any(counted.get(Status.PENDING) for _batch, counted in rows),
    }
    return render(request, "batches/list.html", context)


@require_safe
@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch.objects.select_related("provider", "sender"), pk=pk)
    progress, skipped = progress_of(batch), batch.skipped.count()
    counts = progress.counts
    show = request.GET.get("show", "") if progress.total else SKIPPED_TAB
    if show == SKIPPED_TAB:
        page, rows = page_of(request, batch.skipped.all()), []
    else:
        show = show if show in Status.values else ""
        # Paged on the index alone; only the rows that are shown are read.
        scope = batch.packages.filter(status=show) if show else batch.packages.all()
        page = page_of(request, scope.order_by("row").values_list("pk", flat=True))
        packages = Package.objects.with_label().filter(pk__in=list(page)).order_by("row")
        rows = [(package, explain_status(package).text) for package in packages]
    waiting = batch.packages.with_label().filter(status=Status.PENDING).order_by("row").first()
    delay_reason = explain_status(waiting) if waiting and progress.seconds_left is None else Explanation()
    latest_runs = list(batch.print_runs.filter(count__gt=0).order_by("-pk")[:MAX_RECENT])
    cost, approval = costs.cost_of(batch), costs.awaiting_approval(batch)
    forms_due = PrintedLabel.objects.filter(package__batch=batch).with_unprinted_forms().count_by_run()
    stopped = first_stopped(Package.objects.filter(batch=batch))
    under_way = being_printed(Package.objects.filter(batch=batch))
    exports = list(batch.exports.defer("table").order_by("-pk"))

    shown = [(row.pk, row.label_id, row.status, row.warning, row.printed_at, row.loaded_at, why) for row, why in rows]
    version = version_of(
        counts,
        progress.unprinted,
        under_way,
        skipped,
        delay_reason.text,
        latest_runs,
        shown,
        cost,
        approval,
        forms_due,
        stopped,
        exports,
    )
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    tabs = [(value, title, counts[value]) for value, title in Status.choices] + [(SKIPPED_TAB, _("Left out"), skipped)]
    context = {
        "batch": batch,
        "progress": progress,
        "counts": counts,
        "being_printed": under_way,
        "to_print": max(progress.unprinted - under_way.total, 0),
        "tickets": min(sum(counts[status] for status in UNFINISHED), MAX_PAGES),
        "left_out": skipped,
        "hold_up": delay_reason.text,
        "waits_for_admin": delay_reason.code in WAITS_FOR_AN_ADMIN,
        "runs": latest_runs,
        "stopped": stopped,
        "exports": exports,
        "cost": cost,
        "approval": approval,
        "forms_due": forms_due,
        "tabs": [tab for tab in tabs if tab[2] or tab[0] == show],
        "show": show,
        "page": page,
        "rows": rows,
        "version": version,
        "poll_s": 1 if counts[Status.PENDING] or batch.queued_orders.exists() else 3 if under_way.total else 10,
    }
    return render(request, "batches/detail.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def cancel_rest(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    if request.method == "POST":
        actions.cancel_rest(batch, actor(request))
        return redirect(batch)
    return render(request, "batches/cancel.html", {"batch": batch, "counts": progress_of(batch).counts})


@require_POST
def approve_prices(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    count = whole_number(request.POST.get("count", "")) or 0
    if not costs.approve(batch, request.POST.get("shown", ""), count, actor(request)):
        messages.info(request, _("Those prices have changed or were already approved, so nothing more was approved."))
    return redirect(batch)


@require_POST
def results(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    only_new = request.POST.get("which") == "new"
    table = export(batch, actor(request), only_new=only_new)
    return _results_file(table, f"batch-{pk}-{'new-' if only_new else ''}results", request.POST.get("kind", ""))


@require_safe
@never_cache
def earlier_results(request: HttpRequest, pk: int, number: int, kind: str) -> HttpResponse:
    earlier = get_object_or_404(ResultsExport, batch=pk, pk=number)
    return _results_file(earlier.table, f"batch-{pk}-results-{number}", kind)


def _results_file(table: Table, name: str, kind: str) -> HttpResponse:
    file_format: FileFormat = "xlsx" if kind == "xlsx" else "csv"
    return download(render_results(table, file_format), f"{name}.{file_format}", CONTENT_TYPES[file_format])
