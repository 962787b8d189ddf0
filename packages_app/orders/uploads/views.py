"""The way in for a file, or for rows pasted from a spreadsheet, and the way back out."""

import uuid
from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from labels.models import Provider
from packages_app import imports
from packages_app.common.idempotency import IdempotencyKey
from packages_app.common.spreadsheets import CONTENT_TYPES
from packages_app.common.views import actor, download
from packages_app.models import Batch, Sender, Upload
from packages_app.models.upload import ReadingChoices, RowOutcome
from packages_app.orders import saved_layouts
from packages_app.orders.steps.views import next_url
from packages_app.orders.uploads import claiming, taking_back
from packages_app.orders.uploads.columns import ColumnsPage
from packages_app.orders.uploads.forms import UploadForm
from packages_app.orders.uploads.importing import import_upload
from packages_app.orders.uploads.reading import Reading, table_in


def _not_set_up(request: HttpRequest) -> HttpResponse | None:
    if Sender.objects.exists() and Provider.objects.in_use().exists():
        return None
    messages.warning(request, _("Labels cannot be made until an admin has added a sender and a provider."))
    return redirect("batches:list")


def with_upload(view: Callable[[HttpRequest, Upload], HttpResponse]) -> Callable[..., HttpResponse]:
    @never_cache
    @wraps(view)
    def find_upload(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
        # In version 0.1.0 an upload made one batch, under this key, and its address then led there.
        if batch := IdempotencyKey.of(["draft", pk], None).find_existing(Batch):
            return redirect(batch)
        if (upload := Upload.objects.current().filter(pk=pk).first()) is None:
            messages.info(request, _("That upload was discarded or has expired. This is the whole queue."))
            return redirect("orders:list")
        try:
            if claiming.is_busy(upload):
                raise claiming.Busy
            return _not_set_up(request) or view(request, upload)
        except claiming.Busy:
            waiting = render(request, "orders/uploads/busy.html", {"upload": upload})
            waiting["Refresh"] = f"2; url={upload.get_absolute_url()}"
            return waiting
        except imports.UnreadableFile as error:
            messages.error(request, str(error))
            return redirect("orders:upload")

    return find_upload


def import_with_warnings(request: HttpRequest, upload: Upload, reading: Reading) -> None:
    for warning in import_upload(upload, reading):
        messages.warning(request, warning)


@require_http_methods(["GET", "HEAD", "POST"])
def new_batch(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" and (refusal := _not_set_up(request)):
        return refusal
    form = UploadForm(*(request.POST, request.FILES) if request.method == "POST" else ())
    if not form.is_valid():
        return render(request, "orders/uploads/new.html", {"form": form})
    reading = Reading.of(form.table, ReadingChoices())
    upload = form.save(actor(request))
    if not reading.is_confirmed or reading.has_questions:
        return redirect("orders:columns", upload.pk)
    import_with_warnings(request, upload, reading)
    return redirect(next_url(upload))


@require_http_methods(["GET", "HEAD", "POST"])
@with_upload
def columns(request: HttpRequest, upload: Upload) -> HttpResponse:
    page = ColumnsPage(table_in(upload.read_file()), upload.reading, request.POST)
    reading, is_confirming = page.reading, request.method == "POST" and "show" not in request.POST
    if is_confirming and page.is_answered:
        if saved_layouts.remember_layout(reading.table, reading.mapping, reading.defaults):
            Upload.objects.filter(pk=upload.pk).update(new_layout=reading.table.fingerprint)
        if reading.result.questions:  # They were read as the orders' problems, and are now answered.
            reading = Reading.of(reading.table, reading.choices)
        del page
        import_with_warnings(request, upload, reading)
        return redirect(next_url(upload))
    context = {
        "upload": upload,
        "page": page,
        "reading": reading,
        "columns": page.groups(),
        "sample": page.sample(),
        "targets": [(target, str(caption)) for target, caption in imports.TARGETS.items()],
        "was_refused": is_confirming,
    }
    return render(request, "orders/uploads/columns.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@with_upload
def discard(request: HttpRequest, upload: Upload) -> HttpResponse:
    if request.method != "POST":
        context = {"upload": upload, "changed": upload.rows.filter(outcome=RowOutcome.CHANGED).count()}
        return render(request, "orders/uploads/discard.html", context)
    count = taking_back.discard(upload)
    message = ngettext(
        "The upload was discarded, and %(count)s order was removed.",
        "The upload was discarded, and %(count)s orders were removed.",
        count,
    )
    messages.info(request, message % {"count": count} if count else _("The upload was discarded."))
    return redirect("orders:list")


@require_safe
def template(request: HttpRequest, kind: str) -> HttpResponse:
    content = imports.template_xlsx() if kind == "xlsx" else imports.template_csv()
    return download(content, f"labelkeep-template.{kind}", CONTENT_TYPES[kind])
