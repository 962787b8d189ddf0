"""An upload's preview, and the list of what became of each of its rows."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from packages_app.common.fields import whole_number
from packages_app.common.views import page_of
from packages_app.models import Order, Upload
from packages_app.orders.explaining import explain
from packages_app.orders.queue.views import render_list
from packages_app.orders.steps.views import open_steps
from packages_app.orders.uploads import summary
from packages_app.orders.uploads.reading import Reading, table_in
from packages_app.orders.uploads.shipping_again import ship_again
from packages_app.orders.uploads.views import import_with_warnings, with_upload


@require_safe
@with_upload
def preview(request: HttpRequest, upload: Upload) -> HttpResponse:
    if not upload.is_imported:  # Its import was cut off, it was open at an upgrade, or it awaits its answers.
        reading = Reading.of(table_in(upload.read_file()), upload.reading)
        if not (reading.is_confirmed or upload.carried_over) or reading.has_questions:
            return redirect("orders:columns", upload.pk)
        import_with_warnings(request, upload, reading)
    found = summary.summarize(upload)
    # Without the range, PostgreSQL joins a large upload to its orders by reading every order.
    orders = Order.objects.filter(upload_rows__upload=upload, pk__range=found.order_id_range)
    orders = orders.order_by("upload_rows__row")
    context = {
        "upload": upload,
        "tallies": found.tallies,
        "has_labels": summary.has_labels(upload, found.tallies),
        "steps": open_steps(upload),
    }
    return render_list(
        request, orders, template="orders/uploads/preview.html", context=context, batch_title=upload.title
    )


@require_safe
@with_upload
def rows(request: HttpRequest, upload: Upload) -> HttpResponse:
    if not upload.is_imported:
        return redirect(upload)
    page = page_of(request, summary.rows_of(upload, request.GET.get("show", "")))
    copied = set(
        upload.rows.filter(ships_again=True, row__in=[each.row for each in page]).values_list("row", flat=True)
    )
    context = {
        "upload": upload,
        "tallies": summary.summarize(upload).tallies,
        "show": request.GET.get("show", ""),
        "page": page,
        "rows": [(each, explain(each.order) if each.order else each.reason, each.row in copied) for each in page],
    }
    return render(request, "orders/uploads/rows.html", context)


@require_POST
@with_upload
def ship_row_again(request: HttpRequest, upload: Upload) -> HttpResponse:
    row = whole_number(request.POST.get("row", ""))
    if row and ship_again(upload, row):
        messages.success(request, _("Row %(row)s is in the queue again. Nothing is bought yet.") % {"row": row})
    else:
        messages.warning(request, _("That row has no label, so there is nothing to ship again."))
    return redirect(upload)
