"""Scan to print."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from packages_app.bench import sheets
from packages_app.bench.options import PrintOptions
from packages_app.bench.scan_to_print import print_scanned
from packages_app.bench.views.files import is_from_print_script, selected_ids
from packages_app.bench.views.printers import progress_context
from packages_app.models import Package, Printout
from packages_app.packages import scanning
from packages_app.validation import clean_text

LATEST = 6


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def scan(request: HttpRequest) -> HttpResponse:
    context = _scanned(request) if request.method == "POST" else {}
    latest = Printout.objects.filter(kind=Printout.Kind.LABEL).select_related("package__label", "job").order_by("-pk")
    return render(request, "bench/scan.html", context | {"latest": latest.defer("job__pages")[:LATEST]})


def _scanned(request: HttpRequest) -> dict[str, Any]:
    options, code = PrintOptions.of(request), clean_text(request.POST.get("code", "")[: scanning.MAX_LENGTH])
    again = selected_ids(request)
    found = list(Package.objects.filter(pk__in=again).order_by("pk")) if again else scanning.find(code)
    needs_tap = not (options.bench.printer or is_from_print_script(request))
    result = print_scanned(code, found, options, again=bool(again), needs_tap=needs_tap)
    if not result.printed:
        return {"result": result}
    sheets.use_places(request, options, Printout.Kind.LABEL, result.printed)
    if options.bench.printer:
        return {"result": result} | progress_context(key=options.key)
    query = options.query | {"package": [each.pk for each in result.printed]}
    return {"result": result, "pdf_url": reverse("bench:labels", query=query)}
