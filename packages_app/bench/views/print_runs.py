"""Printing many labels, and going on after a jam."""

from dataclasses import replace

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from labels.models import Status
from packages_app.bench import customs_forms, papers, printouts, runs, sheets
from packages_app.bench.current import needs_tap
from packages_app.bench.forms import ReprintForm
from packages_app.bench.options import PrintOptions
from packages_app.bench.views.files import is_from_print_script, selected_ids
from packages_app.bench.views.printers import progress_context, referring_page
from packages_app.common.fields import whole_number
from packages_app.common.views import page_of
from packages_app.models import Batch, Package, Printout, PrintRun
from packages_app.models.package import UNPRINTED


@require_POST
def print_batch(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    if request.POST.get("which") == "selected":
        return _print_selected(request, batch)
    opened = print_many(request, batch.packages.all(), batch, only_new=request.POST.get("which") != "all")
    return opened or nothing_to_print(request, batch.get_absolute_url())


@require_POST
def print_selection(request: HttpRequest) -> HttpResponse:
    if request.POST.get("which") != "new":
        return _print_selected(request, None)
    opened = print_many(request, Package.objects.filter(pk__in=selected_ids(request)), only_new=True)
    return opened or nothing_to_print(request, referring_page(request) or "packages:list")


def nothing_to_print(request: HttpRequest, back: str) -> HttpResponse:
    messages.info(
        request,
        _("No label is waiting to be printed. They are printed, in a printer's queue or in someone's print dialog."),
    )
    return redirect(back)


def _print_selected(request: HttpRequest, batch: Batch | None) -> HttpResponse:
    ids, options = selected_ids(request), PrintOptions.of(request)
    packages = (batch.packages if batch else Package.objects).filter(pk__in=ids)
    run = runs.start_run(packages, options, batch=batch, needs_tap=needs_tap(request))
    stopped = _report_stopped(request, packages)
    if run is None:
        messages.info(request, _("Select at least one package whose label is ready."))
        return redirect(batch or "packages:list")
    if missing := max(len(ids) - run.count - stopped, 0):
        message = ngettext(
            "%(count)s package has no label to print, and was left out.",
            "%(count)s packages have no label to print, and were left out.",
            missing,
        )
        messages.warning(request, message % {"count": missing})
    return _open_run(request, run, options)


def print_many(
    request: HttpRequest, packages: QuerySet[Package], batch: Batch | None = None, *, only_new: bool = False
) -> HttpResponse | None:
    """Print at the browser's bench, and lead to the print's page. None if there was nothing to print."""
    options = PrintOptions.of(request)
    run = runs.start_run(packages, options, batch=batch, only_new=only_new, needs_tap=needs_tap(request))
    _report_stopped(request, packages.filter(UNPRINTED) if only_new else packages)
    return _open_run(request, run, options) if run else None


def _report_stopped(request: HttpRequest, packages: QuerySet[Package]) -> int:
    if count := (packages & Package.objects.stopped()).filter(status=Status.READY).count():
        message = ngettext(
            "%(count)s label was not printed, because its order was cancelled or changed. Today lists it.",
            "%(count)s labels were not printed, because their orders were cancelled or changed. Today lists them.",
            count,
        )
        messages.warning(request, message % {"count": count})
    return count


def _open_run(request: HttpRequest, run: PrintRun, options: PrintOptions, first: int = 1) -> HttpResponse:
    """The fragment tells the page's script to open the print dialog."""
    query = {"from": first} if first > 1 else {}
    if options.bench.places:
        query["start"] = options.start
    if needs_tap(request):
        return redirect(reverse("bench:print-run", args=[run.pk], query=query | {"tap": 1}))
    _use_places(request, run, options)
    fragment = None if options.bench.printer else "print"
    return redirect(reverse("bench:print-run", args=[run.pk], query=query, fragment=fragment))


def _use_places(request: HttpRequest, run: PrintRun, options: PrintOptions) -> None:
    if options.bench.places:
        printed = Package.objects.filter(printouts__request_key=options.key).order_by("printouts")
        sheets.use_places(request, replace(options, slips=run.with_slips), Printout.Kind.LABEL, list(printed))


def _first_number(request: HttpRequest, run: PrintRun) -> int:
    return min(whole_number(request.GET.get("from", "")) or 1, max(run.count, 1))


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(PrintRun, pk=pk)
    form = ReprintForm(request.POST if request.method == "POST" else None, run=run)
    options = PrintOptions.of(request)
    if form.is_valid():
        if not needs_tap(request):
            runs.reprint(run, form.cleaned_data["first"], options)
        again = run.labels.filter(number__gte=form.cleaned_data["first"])
        _report_stopped(request, Package.objects.filter(pk__in=again.values("package")))
        return _open_run(request, run, options, form.cleaned_data["first"])
    first = _first_number(request, run)
    context = {
        "run": run,
        "form": form,
        "first": first,
        "awaits_tap": "tap" in request.GET or not runs.has_printed_from(run, first),
        "place": options.start,
        "chosen_place": options.start if form.is_bound else None,
        "parts": runs.parts_of(run, first),
        "form_parts": customs_forms.parts_of(run),
        "forms_due": customs_forms.due_in_run(run),
        "page": page_of(request, run.labels.select_related("package__label")),
    }
    if latest := run.printouts.order_by("pk").values_list("request_key", flat=True).last():
        context |= progress_context(latest)
    return render(request, "bench/print_run.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def forms_pdf(request: HttpRequest, pk: int) -> HttpResponse:
    """A POST records them as printed."""
    run = get_object_or_404(PrintRun, pk=pk)
    first = _first_number(request, run)
    labels = customs_forms.labels_from(run, first)
    if not labels:
        messages.warning(request, _("None of the valid labels in this print has customs forms."))
        return redirect(run)
    if request.method != "POST":
        return papers.forms_response(labels, f"print-{run.pk}-forms-from-{first}.pdf")
    printouts.print_papers(Printout.Kind.FORMS, [label.package.pk for label in labels], PrintOptions.of(request))
    if is_from_print_script(request):
        return HttpResponse(status=204)
    return redirect(reverse("bench:print-forms", args=[run.pk], query={"from": first}))


@require_POST
def tap_to_print(request: HttpRequest, pk: int) -> HttpResponse:
    """Records the print, and leads to their PDF."""
    run = get_object_or_404(PrintRun, pk=pk)
    first, options = _first_number(request, run), PrintOptions.of(request)
    runs.print_tapped(run, first, options)
    if options.bench.printer:
        return _open_run(request, run, options, first)
    _use_places(request, run, options)
    return redirect(reverse("bench:print-pdf", args=[run.pk], query={"from": first, "start": options.start}))


@require_safe
def labels_pdf(request: HttpRequest, pk: int) -> HttpResponseBase:
    run = get_object_or_404(PrintRun, pk=pk)
    first, options = _first_number(request, run), PrintOptions.of(request)
    if captions := runs.captions_from(run, first):
        name = f"print-{run.pk}-from-{first}.pdf"
        return papers.labels_response(captions, name, options.bench.paper, options.start, slips=run.with_slips)
    messages.warning(request, _("These labels have been voided or stopped, so there is nothing to print."))
    return redirect(run)
