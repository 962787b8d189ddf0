"""Loading a truck."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from labels.documents import joined_pdf
from labels.manifests import actions as manifest_actions
from packages_app.bench.commands import Command, command_in
from packages_app.common.fields import whole_number
from packages_app.common.idempotency import IdempotencyKey
from packages_app.common.views import actor, load_package, page_of, version_of
from packages_app.handovers import loading, manifests, scan_to_load, scanner_commands, sheet
from packages_app.handovers.forms import HandoverForm
from packages_app.models import Handover, Package
from packages_app.packages import filters, scanning
from packages_app.validation import clean_text

BOXES_SHOWN = 25


def _says_if_discarded(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A colleague may discard a handover while its pages are open."""

    @wraps(view)
    def wrapper(request: HttpRequest, pk: int) -> HttpResponse:
        try:
            return view(request, pk)
        except Http404:
            if Handover.objects.filter(pk=pk).exists():
                raise
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return render(request, "handovers/discarded.html", status=404)

    return wrapper


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def handover_list(request: HttpRequest) -> HttpResponse:
    form = HandoverForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        carrier = form.cleaned_data["carrier"]
        name = form.cleaned_data["name"]
        key = IdempotencyKey.of([request.path, dict(request.POST.lists())], None).key
        details = {"name": name, "carrier": carrier, "created_by": actor(request)}
        return redirect(Handover.objects.get_or_create(request_key=key, defaults=details)[0])
    open_first = Handover.objects.order_by(F("closed_at").desc(nulls_first=True), "-pk")
    return render(request, "handovers/list.html", {"form": form, "page": page_of(request, open_first)})


@require_POST
def open_by_scanner(request: HttpRequest, current: Handover | None = None) -> HttpResponse:
    """Lead to an open handover, and start one if there is none."""
    found = scanner_commands.next_open(current)
    return redirect(found or Handover.objects.create(created_by=actor(request)))


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@_says_if_discarded
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    handover, result = get_object_or_404(Handover, pk=pk), None
    if request.method == "POST":
        command = command_in(request.POST.get("code", ""))
        result = scanner_commands.answer(request.session, handover, command, actor(request))
        if command == Command.SHIP:
            return redirect("bench:scan")
        if command == Command.LOAD:
            return open_by_scanner(request, handover)
        result = result or _handle_scan(request, handover)
        handover = get_object_or_404(Handover, pk=pk)
    now = timezone.now()
    expected = Package.objects.none() if handover.closed_at else filters.ready_to_load(handover.carrier, printed_by=now)
    missing = filters.capped_count(expected)
    unanswered = 0 if handover.closed_at else filters.count_unanswered(handover.carrier)
    voided = list(loading.voided_on(handover).with_label()[:BOXES_SHOWN])

    shows_missing = bool(missing) and request.GET.get("show") != "loaded"
    loaded = Package.objects.filter(loaded__handover=handover).order_by("-loaded__pk")
    paginator = Paginator((expected if shows_missing else loaded).with_label(), BOXES_SHOWN)
    paginator.count = missing.number if shows_missing else handover.count  # Counted already.
    page = paginator.get_page(request.GET.get("page"))

    stopped = filters.first_stopped(Package.objects.filter(loaded__handover=handover))
    blocks_closing = bool(voided or stopped)
    stopped += filters.first_stopped(expected)
    listed = list(manifests.of(handover)) if handover.closed_at else []
    progress = [(each.state, each.count, each.may_exist, each.erased, each.last_error) for each in listed]
    version = version_of(handover.count, handover.closed_at, missing, unanswered, voided, stopped, list(page), progress)
    if not result and request.GET.get("seen") == version:
        return HttpResponse(status=204)
    context = {
        "handover": handover,
        "result": result,
        "missing": missing,
        "unanswered": unanswered,
        "total": filters.CappedCount(handover.count + missing.number, missing.is_exact),
        "voided": voided,
        "stopped": stopped,
        "blocks_closing": blocks_closing,
        "shows_missing": shows_missing,
        "page": page,
        "manifests": listed,
        "is_changing": not handover.closed_at or any(each.is_under_way for each in listed),
        "now": now.isoformat(),
        "version": version,
    }
    return render(request, "handovers/detail.html", context)


def _handle_scan(request: HttpRequest, handover: Handover) -> scan_to_load.LoadResult:
    try:
        if package_id := whole_number(request.POST.get("package", "")):
            return scan_to_load.take_off(handover, load_package(package_id))
        code = clean_text(request.POST.get("code", "")[: scanning.MAX_LENGTH])
        return scan_to_load.scan(handover, code, actor(request))
    except loading.HandoverRefused as error:
        return scan_to_load.LoadResult(_("Closed"), str(error))


class TakeAllForm(forms.Form):
    printed_by = forms.DateTimeField()


@require_POST
@_says_if_discarded
def take_all(request: HttpRequest, pk: int) -> HttpResponse:
    handover, form = get_object_or_404(Handover, pk=pk), TakeAllForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("That could not be read, so nothing was loaded."))
        return redirect(handover)
    try:
        count = loading.take_all(handover, form.cleaned_data["printed_by"], actor(request))
    except loading.HandoverRefused as error:
        messages.error(request, str(error))
    else:
        if count:
            message = ngettext("%(count)s box was loaded unscanned.", "%(count)s boxes were loaded unscanned.", count)
            messages.info(request, message % {"count": filters.CappedCount(count)})
    return redirect(handover)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@_says_if_discarded
def close(request: HttpRequest, pk: int) -> HttpResponse:
    handover = get_object_or_404(Handover, pk=pk)
    if request.method != "POST":
        missing = filters.capped_count(filters.ready_to_load(handover.carrier))
        return _confirm(request, handover, missing=missing, unanswered=filters.count_unanswered(handover.carrier))
    try:
        loading.close(handover, actor(request))
    except loading.HandoverRefused as error:
        if not get_object_or_404(Handover, pk=pk).closed_at:  # Otherwise it was a double click.
            messages.error(request, str(error))
            return redirect(handover)
    manifests.wait_briefly(handover)
    return redirect(reverse("handovers:detail", args=[pk], fragment="print"))


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def discard(request: HttpRequest, pk: int) -> HttpResponse:
    handover = Handover.objects.filter(pk=pk).first()
    if handover and request.method != "POST":
        return _confirm(request, handover, discards=True)
    try:
        if handover:
            loading.discard(handover)
    except loading.HandoverRefused as error:
        messages.error(request, str(error))
    return redirect("handovers:list")


def _confirm(request: HttpRequest, handover: Handover, **context: object) -> HttpResponse:
    if handover.closed_at:
        return redirect(handover)
    return render(request, "handovers/confirm.html", {"handover": handover, **context})


@require_safe
@never_cache
@_says_if_discarded
def list_pdf(request: HttpRequest, pk: int) -> HttpResponse:
    handover = get_object_or_404(Handover, pk=pk)
    if not handover.closed_at:
        messages.info(request, _("Close the handover first, so that the list cannot change after it is signed."))
        return redirect(handover)
    headers = {"Content-Disposition": f'inline; filename="handover-{pk}.pdf"'}
    return HttpResponse(sheet.sheet_pdf(handover, handover.closed_at), content_type="application/pdf", headers=headers)


@require_safe
@never_cache
def manifest_pdf(request: HttpRequest, pk: int, manifest_id: int) -> HttpResponse:
    files = manifests.files_of(manifests.of(get_object_or_404(Handover, pk=pk)).filter(pk=manifest_id))
    if not files:
        raise Http404
    headers = {"Content-Disposition": f'inline; filename="manifest-{manifest_id}.pdf"'}
    return HttpResponse(joined_pdf(_("Carrier's manifest"), files), content_type="application/pdf", headers=headers)


@require_POST
def retry_manifest(request: HttpRequest, pk: int, manifest_id: int) -> HttpResponse:
    handover = get_object_or_404(Handover, pk=pk)
    manifest_actions.retry(get_object_or_404(manifests.of(handover), pk=manifest_id).pk)
    return redirect(handover)


@require_POST
def skip_manifest(request: HttpRequest, pk: int, manifest_id: int) -> HttpResponse:
    handover = get_object_or_404(Handover, pk=pk)
    manifest_actions.skip(get_object_or_404(manifests.of(handover), pk=manifest_id).pk)
    return redirect(handover)
