"""Choosing a bench, and what its print dialog prints unasked."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from labels.models import Printer
from labels.models.printer import paper_choices
from packages_app.bench import auto_print, papers
from packages_app.bench.choice import remember
from packages_app.bench.print_request import NEXT_PLACE, PrintOrder, use_places
from packages_app.models import Bench, Printout


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def choose(request: HttpRequest) -> HttpResponse:
    benches, sizes = list(Bench.objects.select_related("printer")), paper_choices()
    if request.method != "POST":
        context = {"benches": benches, "papers": sizes, "has_printers": Printer.objects.exists()}
        return render(request, "bench/choose.html", context)
    response = redirect("bench:choose")
    choice = request.POST.get("bench") or request.POST.get("paper", "")
    if choice not in {*(str(each.pk) for each in benches), *dict(sizes)}:
        messages.error(request, _("That bench is no longer there. Choose another."))
        return response
    remember(response, choice)
    request.session[NEXT_PLACE] = PrintOrder.of(request).start
    messages.success(request, _("Saved for this browser."))
    return response


@require_POST
def print_unasked(request: HttpRequest) -> HttpResponse:
    """The page asks until there is nothing left: first come the labels, then the tickets."""
    order, ids = PrintOrder.of(request), request.session.get(auto_print.FOR_THE_DIALOG, [])
    if order.bench.auto != Bench.Auto.OFF and not order.bench.printer:
        for kind in (Printout.Kind.LABEL, Printout.Kind.TICKET):
            if packages := auto_print.claim(kind, ids, order):
                use_places(request, order, papers.places_taken(kind, packages, slips=order.slips))
                pdf = papers.document(kind, packages, slips=order.slips)
                return papers.pdf_response(pdf, f"{kind}s.pdf", order.bench.paper, order.start)
    request.session.pop(auto_print.FOR_THE_DIALOG, None)
    return HttpResponse(status=204)
