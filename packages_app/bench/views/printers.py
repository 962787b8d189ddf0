"""The printers' queues, and the progress of one print."""

import uuid
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from labels.models import Printer, PrintJob
from labels.printing import spool
from packages_app.bench import jobs
from packages_app.common.fields import whole_number
from packages_app.common.snapshot import snapshot
from packages_app.common.views import actor, version_of
from packages_app.models import Printout
from packages_app.models.printout import printer_error

State = PrintJob.State
WAITING_SHOWN = 20
ENDED_SHOWN = 5


@require_safe
@never_cache
def queues(request: HttpRequest) -> HttpResponse:
    shown = [_queue_of(printer) for printer in Printer.objects.all()]
    version = version_of([(queue, [job.state for job in queue["jobs"]]) for queue in shown])
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    return render(request, "bench/printers.html", {"queues": shown, "version": version})


def _queue_of(printer: Printer) -> dict[str, Any]:
    all_jobs = printer.jobs.defer("document", "pages").order_by("pk")
    waiting = all_jobs.filter(due_at__isnull=False)
    ended = all_jobs.filter(due_at=None).exclude(state=State.UNSURE).reverse()
    count = waiting.count()
    return {
        "printer": printer,
        "why": printer_error(printer),
        "waiting": count,
        "more": max(count - WAITING_SHOWN, 0),
        "newest": waiting.values_list("pk", flat=True).last(),
        "jobs": [*all_jobs.filter(state=State.UNSURE)[:WAITING_SHOWN], *waiting[:WAITING_SHOWN], *ended[:ENDED_SHOWN]],
    }


def progress_context(key: uuid.UUID) -> dict[str, Any]:
    """For bench/_print_status.html, which then keeps itself up to date."""
    print_progress = Printout.objects.filter(request_key=key).progress()
    version = version_of(print_progress)
    url = reverse("bench:print-progress", args=[key], query={"seen": version})
    return {"print_progress": print_progress, "progress_version": version, "progress_url": url}


@require_safe
@never_cache
@snapshot()
def print_progress(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
    context = progress_context(pk)
    if context["print_progress"] is None:
        raise Http404
    if request.GET.get("seen") == context["progress_version"]:
        return HttpResponse(status=204)
    return render(
        request, "bench/print_progress.html", context | {"back": _local_url(request, request.GET.get("back", ""))}
    )


@require_POST
def change_job(request: HttpRequest, pk: int) -> HttpResponse:
    job, action = get_object_or_404(PrintJob, pk=pk), request.POST.get("action")
    if action == "again":
        jobs.send_again(job, actor(request))
    elif action == "printed":
        spool.confirm(job)
    elif action == "cancel" and not spool.drop(PrintJob.objects.filter(pk=pk)) and job.state != State.DROPPED:
        messages.warning(request, _("Too late: it had already left for the printer."))
    return redirect(referring_page(request) or "bench:printers")


@require_POST
def cancel_all(request: HttpRequest, pk: int) -> HttpResponse:
    """`up_to` is the newest job that the page showed, so later jobs are kept."""
    printer = get_object_or_404(Printer, pk=pk)
    spool.drop(printer.jobs.filter(pk__lte=whole_number(request.POST.get("up_to", "")) or 0))
    return redirect("bench:printers")


@require_POST
def test_page(request: HttpRequest, pk: int) -> HttpResponse:
    spool.send_test_page(get_object_or_404(Printer, pk=pk), actor(request))
    return redirect("bench:printers")


def referring_page(request: HttpRequest) -> str:
    return _local_url(request, request.headers.get("Referer", ""))


def _local_url(request: HttpRequest, url: str) -> str:
    return url if "/" in url and url_has_allowed_host_and_scheme(url, {request.get_host()}) else ""
