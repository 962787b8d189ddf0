"""Choosing a bench, and printing automatically through the browser's dialog."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from labels.models import Printer
from labels.models.printer import paper_choices
from packages_app.bench import auto_print, papers, sheets
from packages_app.bench.current import (
    bench_of,
    is_kiosk,
    remember_bench,
    remember_fresh_sheet,
    remember_kiosk,
    set_next_place,
)
from packages_app.bench.options import PrintOptions
from packages_app.models import Bench, Printout


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def choose(request: HttpRequest) -> HttpResponse:
    benches, sizes = list(Bench.objects.select_related("printer")), paper_choices()
    if request.method != "POST":
        context = {
            "benches": benches,
            "papers": sizes,
            "has_printers": Printer.objects.exists(),
            "is_kiosk": is_kiosk(request),
        }
        return render(request, "bench/choose.html", context)
    response = redirect("bench:choose")
    choice = request.POST.get("bench") or request.POST.get("paper", "")
    if choice not in {*(str(each.pk) for each in benches), *dict(sizes)}:
        messages.error(request, _("That bench is no longer there. Choose another."))
        return response
    remember_bench(response, choice)
    remember_kiosk(response, is_on="kiosk" in request.POST)
    if choice == str(bench_of(request).pk or bench_of(request).paper):  # The form showed this bench's place.
        set_next_place(request, PrintOptions.of(request).start)
    elif not choice.isdigit():
        remember_fresh_sheet(response)
    messages.success(request, _("Saved for this browser."))
    return response


@require_POST
def choose_place(request: HttpRequest) -> HttpResponse:
    set_next_place(request, PrintOptions.of(request).start)
    return HttpResponse(status=204)


@require_POST
def auto_print_next(request: HttpRequest) -> HttpResponse:
    """The page calls this until it answers 204: first for the labels, then for the tickets."""
    options, ids = PrintOptions.of(request), request.session.get(auto_print.SESSION_KEY, [])
    if options.bench.auto != Bench.Auto.OFF and not options.bench.printer:
        for kind in (Printout.Kind.LABEL, Printout.Kind.TICKET):
            if packages := auto_print.print_unprinted(kind, ids, options):
                sheets.use_places(request, options, kind, packages)
                pdf = papers.document(kind, packages, slips=options.slips)
                return papers.pdf_response(pdf, f"{kind}s.pdf", options.bench.paper, options.start)
    request.session.pop(auto_print.SESSION_KEY, None)
    return HttpResponse(status=204)
