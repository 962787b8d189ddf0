"""The printers' queues, and how one print stands in them."""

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
from packages_app.common.views import actor, version_of
from packages_app.models import Printout

State = PrintJob.State
WAITING_SHOWN = 20
ENDED_SHOWN = 5


@require_safe
@never_cache
def queues(request: HttpRequest) -> HttpResponse:
    shown = [_queue(printer) for printer in Printer.objects.all()]
    version = version_of([(queue, [job.state for job in queue["jobs"]]) for queue in shown])
    if request.GET.get("seen") == version:
        return HttpResponse(status=204)
    return render(request, "bench/printers.html", {"queues": shown, "version": version})


def _queue(printer: Printer) -> dict[str, Any]:
    every = printer.jobs.defer("document", "pages").order_by("pk")
    waiting = every.filter(due_at__isnull=False)
    ended = every.filter(due_at=None).exclude(state=State.UNSURE).reverse()
    count = waiting.count()
    return {
        "printer": printer,
        "why": jobs.hold_up(printer),
        "waiting": count,
        "more": max(count - WAITING_SHOWN, 0),
        "newest": waiting.values_list("pk", flat=True).last(),
        "jobs": [*every.filter(state=State.UNSURE)[:WAITING_SHOWN], *waiting[:WAITING_SHOWN], *ended[:ENDED_SHOWN]],
    }


def delivery_context(key: uuid.UUID) -> dict[str, Any]:
    """For bench/_sent.html, which then keeps itself up to date."""
    delivery = jobs.delivery_of(Printout.objects.filter(request_key=key))
    version = version_of(delivery)
    url = reverse("bench:delivery", args=[key], query={"seen": version})
    return {"delivery": delivery, "delivery_version": version, "delivery_url": url}


@require_safe
@never_cache
def delivery(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
    context = delivery_context(pk)
    if context["delivery"] is None:
        raise Http404
    if request.GET.get("seen") == context["delivery_version"]:
        return HttpResponse(status=204)
    return render(request, "bench/delivery.html", context | {"back": _own(request, request.GET.get("back", ""))})


@require_POST
def change_job(request: HttpRequest, pk: int) -> HttpResponse:
    job, action = get_object_or_404(PrintJob, pk=pk), request.POST.get("action")
    if action == "again":
        jobs.send_again(job, actor(request))
    elif action == "printed":
        spool.confirm(job)
    elif action == "cancel" and not jobs.cancel(PrintJob.objects.filter(pk=pk)) and job.state != State.DROPPED:
        messages.warning(request, _("Too late: it had already left for the printer."))
    return redirect(came_from(request) or "bench:printers")


@require_POST
def cancel_all(request: HttpRequest, pk: int) -> HttpResponse:
    """`up_to` is the newest job that the page knew."""
    printer = get_object_or_404(Printer, pk=pk)
    jobs.cancel(printer.jobs.filter(pk__lte=whole_number(request.POST.get("up_to", "")) or 0))
    return redirect("bench:printers")


@require_POST
def test_page(request: HttpRequest, pk: int) -> HttpResponse:
    spool.send_test_page(get_object_or_404(Printer, pk=pk), actor(request))
    return redirect("bench:printers")


def came_from(request: HttpRequest) -> str:
    return _own(request, request.headers.get("Referer", ""))


def _own(request: HttpRequest, url: str) -> str:
    return url if "/" in url and url_has_allowed_host_and_scheme(url, {request.get_host()}) else ""
