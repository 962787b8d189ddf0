"""Scan to ship."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from packages_app.bench import commands, papers, sheets
from packages_app.bench.commands import Command
from packages_app.bench.current import bench_of
from packages_app.bench.options import PrintOptions
from packages_app.bench.packing.shipping import Packer, Step
from packages_app.bench.scan_to_print import print_scanned
from packages_app.bench.views.files import is_from_print_script, selected_ids
from packages_app.bench.views.printers import progress_context
from packages_app.common.fields import whole_number
from packages_app.models import Package, Printout

Kind = Printout.Kind
LATEST = 6


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def scan(request: HttpRequest) -> HttpResponse:
    if commands.command_in(request.POST.get("code", "")) == Command.LOAD:
        return HttpResponseRedirect(reverse("handovers:by-scanner"), preserve_request=True)
    options = PrintOptions.of(request)
    packer = Packer(request.session, options, needs_tap=not (options.bench.printer or is_from_print_script(request)))
    step = _scanned(request, packer) if request.method == "POST" else packer.waiting_step()
    latest = Printout.objects.filter(kind=Kind.LABEL).select_related("package__label", "job").order_by("-pk")
    context: dict[str, Any] = {
        "step": step,
        "commands": Command.__members__,
        "latest": latest.defer("job__pages")[:LATEST],
    }
    if step:
        context |= {"result": step.result} | _printing(request, packer, step)
    return render(request, "bench/scan.html", context)


def _scanned(request: HttpRequest, packer: Packer) -> Step:
    if again := selected_ids(request):
        found = list(Package.objects.filter(pk__in=again).order_by("pk"))
        return Step(print_scanned("", found, packer.options, again=True, needs_tap=packer.needs_tap))
    if "approve" in request.POST:
        return packer.approve_price(whole_number(request.POST.get("order", "")), request.POST["approve"])
    if "weight" in request.POST:
        return packer.scale_reading(whole_number(request.POST.get("order", "")), request.POST["weight"])
    return packer.scan(request.POST.get("code", ""))


def _printing(request: HttpRequest, packer: Packer, step: Step) -> dict[str, Any]:
    """How the page gets this scan's labels or tickets onto paper."""
    options, packages = packer.options, step.tickets or step.result.printed or step.result.to_tap
    if not packages:
        return {}
    kind, view = (Kind.TICKET, "bench:selected-tickets") if step.tickets else (Kind.LABEL, "bench:labels")
    if packer.needs_tap:
        return {"to_tap": packages, "tap_url": reverse(view)}
    sheets.use_places(request, options, kind, packages)
    if options.bench.printer:
        return progress_context(key=options.key)
    return {"pdf_url": reverse(view, query=options.query | {"package": [each.pk for each in packages]})}


@require_safe
def command_card(request: HttpRequest) -> HttpResponse:
    return papers.pdf_response(commands.card_pdf(), "scanner-commands.pdf", bench_of(request).paper)
