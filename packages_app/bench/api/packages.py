"""The API calls that fetch one package's papers, and mark its label as printed."""

from django.db import transaction
from django.db.models import BigAutoField, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from ninja import Router

from labels.chunking import chunked_for_writing
from labels.compiled_queries import compiled
from labels.models import Status
from labels.purchase.actions import NotPossible
from packages_app.api.errors import error
from packages_app.api.root import actor
from packages_app.api.schemas import Error
from packages_app.bench import papers, printouts
from packages_app.bench.api import formats
from packages_app.bench.api.formats import Dpi, Paper, Slips, Start, pdf_call, zpl_call
from packages_app.bench.papers import Kind
from packages_app.models import Package
from packages_app.packages.api.schemas import StoredPackage
from packages_app.packages.locking import hold_packages

router = Router(tags=["Packages"])
_to_fetch = compiled(lambda pk: Package.objects.filter(pk=pk).only("status", "label", "warning", "fetched_at"))


@router.get("/packages/{int:id}/label.pdf", **pdf_call("Get its label", "get_label", 409, 410, 422))
def get_label(
    request: HttpRequest, id: int, paper: Paper = "4x6", start: Start = 1, slips: Slips = False
) -> HttpResponse:
    """409 unless the package is `ready` with no `warning`. Fetching it does not count as printing."""
    formats.check(paper, start=start)
    package = _package_to_fetch(id)
    if package.status != Status.READY:
        return _not_ready(package)
    _refuse_if_stopped(package)
    response = papers.pdf_response(papers.document(Kind.LABEL, [package], slips=slips), f"label-{id}.pdf", paper, start)
    return _recording_the_fetch(response, package)


@router.get("/packages/{int:id}/label.zpl", **zpl_call("Get its label as ZPL", "get_label_zpl"))
def get_label_zpl(
    request: HttpRequest, id: int, dpi: Dpi = 203, paper: Paper = "4x6", slips: Slips = False
) -> HttpResponse:
    """409 unless the package is `ready` with no `warning`. Fetching it does not count as printing."""
    formats.check(paper, dpi=dpi)
    package = _package_to_fetch(id)
    if package.status != Status.READY:
        return _not_ready(package)
    _refuse_if_stopped(package)
    response = formats.zpl_response(papers.document(Kind.LABEL, [package], slips=slips), f"label-{id}.zpl", paper, dpi)
    return _recording_the_fetch(response, package)


@router.get("/packages/{int:id}/forms.pdf", **pdf_call("Get its customs forms", "get_forms", 409))
def get_forms(request: HttpRequest, id: int) -> HttpResponse:
    """At the carrier's own paper size. 409 unless the package is `ready`, and 404 unless it `has_forms`."""
    package = get_object_or_404(Package.objects.select_related("label"), pk=id)
    if package.label is None or package.label.status != Status.READY:
        return _not_ready(package)
    if not package.label.has_forms:
        return error(404, "no_forms", "The carrier gave no customs forms for this package.")
    return papers.forms_response([package.label], f"customs-{package.pk}.pdf")


def _package_to_fetch(pk: int) -> Package:
    if pk <= BigAutoField.MAX_BIGINT and (found := _to_fetch(pk)):
        return found[0]
    raise Http404


def _recording_the_fetch(response: HttpResponse, package: Package) -> HttpResponse:
    """The record is written once the label has been sent, so the caller does not wait for its commit."""
    close = response.close

    def record_and_close() -> None:
        try:
            if not package.fetched_at:
                _mark_fetched([package.pk])
        finally:
            close()

    response.close = record_and_close  # type: ignore[method-assign]
    return response


def record_fetched(packages: QuerySet[Package]) -> None:
    """The caller has these labels now, so they may be erased. A repeat writes nothing."""
    for chunk in chunked_for_writing(packages.filter(fetched_at=None).order_by("pk").values_list("pk", flat=True)):
        _mark_fetched(chunk)


def _mark_fetched(ids: list[int]) -> None:
    with transaction.atomic():
        hold_packages(ids)
        Package.objects.filter(pk__in=ids).update(fetched_at=timezone.now())


def _refuse_if_stopped(package: Package) -> None:
    if package.warning:
        raise NotPossible(f"{package.get_warning_display()}. Void it, or call `ship-anyway`.")


def _not_ready(package: Package) -> HttpResponse:
    return error(409, "not_ready", f"The package has no label to print: its status is {package.status}.")


@router.get("/packages/{int:id}/ticket.pdf", **pdf_call("Get its box ticket", "get_ticket", 422))
def get_ticket(request: HttpRequest, id: int, paper: Paper = "4x6", start: Start = 1) -> HttpResponse:
    """Marks a box whose label is still to come. It needs no provider."""
    formats.check(paper, start=start)
    ticket = papers.document(Kind.TICKET, [get_object_or_404(Package, pk=id)])
    return papers.pdf_response(ticket, f"ticket-{id}.pdf", paper, start)


@router.post(
    "/packages/{int:id}/printed",
    summary="Mark it as printed",
    operation_id="mark_printed",
    tags=["Actions"],
    response={200: StoredPackage, frozenset({401, 404, 409, 422}): Error},
)
def mark_printed(request: HttpRequest, id: int) -> StoredPackage:
    """For a label that you printed yourself. A repeat changes nothing. 409 unless it is `ready` with no `warning`."""
    package = get_object_or_404(Package, pk=id)
    if package.status != Status.READY:
        raise NotPossible("The package has no label to print.")
    _refuse_if_stopped(package)
    record_printed(request, [id])
    return StoredPackage.of(Package.objects.with_label().get(pk=id))


def record_printed(request: HttpRequest, ids: list[int]) -> None:
    printouts.record_printed_elsewhere(ids, actor(request))
