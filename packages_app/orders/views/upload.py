"""The way into a batch: a file, or rows pasted from a spreadsheet."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from packages_app import imports
from packages_app.common.spreadsheets import CONTENT_TYPES
from packages_app.common.views import actor, download
from packages_app.models import Upload
from packages_app.orders.forms.upload import UploadForm


@require_http_methods(["GET", "HEAD", "POST"])
def new_batch(request: HttpRequest) -> HttpResponse:
    form = UploadForm(*(request.POST, request.FILES) if request.method == "POST" else ())
    if not form.is_valid():
        return render(request, "orders/upload.html", {"form": form})
    return redirect(Upload.objects.create(title=form.title, content=form.content, created_by=actor(request)))


@require_safe
def template(request: HttpRequest, kind: str) -> HttpResponse:
    content = imports.template_xlsx() if kind == "xlsx" else imports.template_csv()
    return download(content, f"labelkeep-template.{kind}", CONTENT_TYPES[kind])
