"""Labels, customs forms, box tickets and packing slips. Fetching one records nothing; only Print does."""

from collections.abc import Sequence
from dataclasses import replace

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from labels.documents import label_png
from labels.models import Status
from labels.models.label import UNFINISHED
from packages_app.bench import papers, printouts, sheets
from packages_app.bench.options import PrintOptions
from packages_app.bench.sorting import sorted_ids
from packages_app.bench.views.printers import referring_page
from packages_app.common.fields import whole_number
from packages_app.common.views import load_package, load_with_label
from packages_app.models import Batch, Bench, Package, Printout
from packages_app.models.print_run import MAX_PAGES

Kind = Printout.Kind
MAX_SELECTED = 500


def selected_ids(request: HttpRequest) -> set[int]:
    params = request.POST if request.method == "POST" else request.GET
    return set(filter(None, map(whole_number, params.getlist("package")[:MAX_SELECTED])))


def is_from_print_script(request: HttpRequest) -> bool:
    """True if the page's script already has the PDF and opens the print dialog itself."""
    return "X-Print-Frame" in request.headers


def _no_label_response() -> HttpResponse:
    return HttpResponse(_("This package has no label to print."), content_type="text/plain; charset=utf-8", status=409)


def _pdf(request: HttpRequest, kind: str, packages: Sequence[Package], name: str) -> HttpResponse:
    options = PrintOptions.of(request)
    return papers.pdf_response(
        papers.document(kind, packages, slips=options.slips), name, options.bench.paper, options.start
    )


def _print(request: HttpRequest, kind: str, packages: Sequence[Package]) -> PrintOptions:
    options = PrintOptions.of(request)
    if is_from_print_script(request) and options.bench.printer:  # The bench got its printer after this page was loaded.
        options = replace(options, bench=Bench(dialog_paper=options.bench.paper, slips=options.bench.slips))
    printed = printouts.print_papers(kind, [each.pk for each in packages], options)
    if kind != Kind.FORMS:
        sheets.use_places(request, options, kind, printed)
    return options


@require_safe
def label_pdf(request: HttpRequest, pk: int) -> HttpResponse:
    package, label = load_with_label(pk)
    return (
        _pdf(request, Kind.LABEL, [package], f"label-{pk}.pdf")
        if label.status == Status.READY and not package.warning
        else _no_label_response()
    )


@require_http_methods(["GET", "HEAD", "POST"])
def labels_pdf(request: HttpRequest) -> HttpResponse:
    """A POST records the print."""
    ready = list(
        Package.objects.filter(pk__in=selected_ids(request), warning="").narrow_by_status(Status.READY).order_by("pk")
    )
    return _print_many(request, Kind.LABEL, ready, "labels.pdf") if ready else _no_label_response()


@require_safe
@never_cache
def label_picture(request: HttpRequest, pk: int) -> HttpResponse:
    label = load_with_label(pk)[1]
    return (
        HttpResponse(label_png(label), content_type="image/png")
        if label.status == Status.READY
        else _no_label_response()
    )


@require_safe
def forms_pdf(request: HttpRequest, pk: int) -> HttpResponse:
    label = load_with_label(pk)[1]
    if label.status != Status.READY:
        return _no_label_response()
    if not label.has_forms:
        raise Http404
    return papers.forms_response([label], f"customs-{pk}.pdf")


@require_safe
def ticket_or_slip_pdf(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    """A ticket or a slip, which need no label."""
    return _pdf(request, kind, [get_object_or_404(Package, pk=pk)], f"{kind}-{pk}.pdf")


@require_POST
def print_package(request: HttpRequest, pk: int) -> HttpResponse:
    package, kind = load_package(pk), request.POST.get("what", Kind.LABEL)
    if kind not in Kind.values or (kind == Kind.FORMS and not (package.label and package.label.has_forms)):
        raise Http404
    if kind in (Kind.LABEL, Kind.FORMS) and (package.status != Status.READY or package.warning):
        return _no_label_response() if is_from_print_script(request) else redirect(package)
    options = _print(request, kind, [package])
    if is_from_print_script(request):
        return HttpResponse(status=204)
    if options.bench.printer and kind != Kind.FORMS:
        return redirect(package)
    return redirect(reverse(f"bench:{kind}", args=[pk], query=options.query))


@require_http_methods(["GET", "HEAD", "POST"])
def batch_tickets(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    if waiting := _in_print_order(request, batch.packages.filter(status__in=UNFINISHED)):
        return _print_many(request, Kind.TICKET, waiting, f"batch-{pk}-tickets.pdf")
    messages.info(request, _("No box is waiting for its label, so none needs a ticket."))
    return redirect(batch)


@require_http_methods(["GET", "HEAD", "POST"])
def slips(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """Of a batch, or of the packages that were ticked."""
    batch = get_object_or_404(Batch, pk=pk) if pk else None
    scope = batch.packages.all() if batch else Package.objects.filter(pk__in=selected_ids(request))
    live = scope.filter(status__in=[*UNFINISHED, Status.READY])
    if packages := [package for package in _in_print_order(request, live) if package.has_slip]:
        return _print_many(request, Kind.SLIP, packages, "packing-slips.pdf")
    messages.info(request, _("None of these packages lists its items, so there is no packing slip to print."))
    return redirect(batch or referring_page(request) or "packages:list")


@require_http_methods(["GET", "HEAD", "POST"])
def tickets_pdf(request: HttpRequest) -> HttpResponse:
    """A POST records the print."""
    if packages := _in_print_order(request, Package.objects.filter(pk__in=selected_ids(request))):
        return _print_many(request, Kind.TICKET, packages, "tickets.pdf")
    raise Http404


def _in_print_order(request: HttpRequest, packages: QuerySet[Package]) -> list[Package]:
    ids = sorted_ids(packages, PrintOptions.of(request).sort)[:MAX_PAGES]
    found = Package.objects.in_bulk(ids)
    return [found[pk] for pk in ids]


def _print_many(request: HttpRequest, kind: str, packages: list[Package], name: str) -> HttpResponse:
    if request.method != "POST":
        return _pdf(request, kind, packages, name)
    options = _print(request, kind, packages)
    if is_from_print_script(request):
        return HttpResponse(status=204)
    if options.bench.printer:
        return redirect(reverse("bench:print-progress", args=[options.key], query={"back": referring_page(request)}))
    return redirect(
        f"{request.path}?{urlencode(options.query | {'package': sorted(selected_ids(request))}, doseq=True)}"
    )
