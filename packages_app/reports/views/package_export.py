"""The package list, or its ticked rows, as a spreadsheet."""

import tempfile
from collections.abc import Iterator

from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from labels import units
from labels.chunking import chunked
from packages_app.bench.views.files import selected_ids
from packages_app.common.spreadsheets import CONTENT_TYPES, FileFormat, write_rows
from packages_app.models import Package
from packages_app.orders.queue.choices import source_names
from packages_app.packages.list_query import ListQuery

MAX_PACKAGES = 50_000
# Not translated, as in the tracking file, so that formulas and imports work for every reader.
HEADER = (
    *("reference", "package", "registered", "status", "shop", "name", "company", "city", "state", "postal_code"),
    *("country", "carrier", "service", "tracking_number", "cost", "currency"),
)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def export_packages(request: HttpRequest) -> HttpResponseBase:
    if request.method == "POST":
        ids = sorted(selected_ids(request), reverse=True)
    else:
        ids = ListQuery(request.GET).all_ids(MAX_PACKAGES + 1)
    if len(ids) > MAX_PACKAGES:
        messages.error(request, _("That is too many labels for one file. Choose fewer days."))
        return redirect(reverse("packages:list", query=request.GET))
    file_format: FileFormat = "csv" if request.GET.get("format") == "csv" else "xlsx"
    file = tempfile.TemporaryFile()  # noqa: SIM115  # The response closes it.
    write_rows(file, _rows(ids), file_format, amount_columns=[HEADER.index("cost")])
    file.seek(0)
    name = f"packages-{timezone.localdate()}.{file_format}"
    return FileResponse(file, as_attachment=True, filename=name, content_type=CONTENT_TYPES[file_format])


def _rows(ids: list[int]) -> Iterator[list[str]]:
    shops = source_names()
    weight_heading, grams_per_unit = ("weight_oz", units.GRAMS_PER_OUNCE) if units.uses_pounds() else ("weight_g", 1)
    yield [*HEADER, weight_heading]
    for chunk in chunked(ids):
        found = Package.objects.select_related("label", "order").in_bulk(chunk)
        for package in filter(None, map(found.get, chunk)):
            to, label = package.recipient, package.label
            bought = [""] * 5
            if label and label.is_bought:
                cost = "" if label.price is None else str(label.price)
                bought = [label.carrier, label.service, label.tracking_number, cost, label.currency]
            yield [
                *(package.reference, str(package.pk), f"{timezone.localtime(package.created_at):%Y-%m-%d %H:%M}"),
                *(package.status, shops.get(package.order.source, "") if package.order else ""),
                *(to.name, to.company, to.city, to.state, to.postal_code, to.country),
                *bought,
                f"{package.weight_g / grams_per_unit:.1f}".removesuffix(".0") if package.weight_g else "",
            ]
