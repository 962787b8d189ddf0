"""What the pages share."""

import hashlib
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from labels.models import Label
from packages_app.models import Package

PAGE_SIZE = 50


def load_package(pk: int) -> Package:
    return get_object_or_404(Package.objects.with_label(), pk=pk)


def load_with_label(pk: int) -> tuple[Package, Label]:
    """Raises 404 unless the package has a label."""
    package = load_package(pk)
    if package.label is None:
        raise Http404
    return package, package.label


def actor(request: HttpRequest) -> str:
    return request.user.get_username()


def page_of(request: HttpRequest, things: Any) -> Page:
    return Paginator(things, PAGE_SIZE).get_page(request.GET.get("page"))


def version_of(*facts: object) -> str:
    """A digest of what a page shows. A polling page sends it back as `seen`, and gets 204 if nothing changed."""
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def download(content: bytes, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
    return HttpResponse(content, content_type=content_type, headers=headers)
