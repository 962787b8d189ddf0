"""Postage that was bought and never handed to the carrier, while it can still be refunded."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from labels import tracking
from labels.models import Label
from packages_app.common.views import page_of


def unused_labels() -> QuerySet[Label]:
    return tracking.unused().filter(package__isnull=False)


@require_safe
@never_cache
def unused(request: HttpRequest) -> HttpResponse:
    page = page_of(request, unused_labels().select_related("package__loaded__handover", "provider", "tracking"))
    rows = [(label, tracking.refund_lapses_at(label)) for label in page]
    return render(request, "reports/unused.html", {"page": page, "rows": rows})
