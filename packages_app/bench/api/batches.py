"""The API calls that fetch a batch's labels and customs forms, and mark its labels as printed."""

from collections.abc import Iterable
from typing import Annotated

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router
from pydantic import Field

from labels import models as labels
from labels.chunking import chunked
from packages_app.api.errors import error
from packages_app.api.schemas import Error
from packages_app.batches.api.schemas import (
    StoredBatch,
)
from packages_app.bench import customs_forms, papers
from packages_app.bench.api import formats
from packages_app.bench.api.formats import Dpi, Paper, Slips, Start, pdf_call, zpl_call
from packages_app.bench.api.packages import record_fetched, record_printed
from packages_app.models import Batch, Package
from packages_app.validation import Invalid

STOPPED_HEADER = "Labelkeep-Stopped"  # How many labels were left out for their warning.
MAX_ROW = 2**31 - 1
RowNumber = Annotated[int, Field(ge=0, le=MAX_ROW)]

router = Router(tags=["Batches"])


@router.post(
    "/batches/{int:id}/printed",
    summary="Mark its ready labels as printed",
    operation_id="mark_batch_printed",
    response={200: StoredBatch, frozenset({401, 404, 422}): Error},
)
def mark_batch_printed(
    request: HttpRequest, id: int, first_row: RowNumber = 0, last_row: RowNumber = MAX_ROW
) -> StoredBatch:
    """Those that are ready now, so wait until none is pending before you fetch and print them."""
    rows = get_object_or_404(Batch, pk=id).packages.filter(row__range=(first_row, last_row), printed_at=None)
    record_printed(request, list(rows.order_by("row").values_list("pk", flat=True)))
    return StoredBatch.of(get_object_or_404(Batch, pk=id))


@router.get("/batches/{int:id}/labels.pdf", **pdf_call("Get its ready labels", "get_batch_labels", 409, 410, 422))
def get_batch_labels(
    request: HttpRequest,
    id: int,
    first_row: RowNumber = 0,
    last_row: RowNumber = MAX_ROW,
    paper: Paper = "4x6",
    start: Start = 1,
    slips: Slips = False,
) -> HttpResponseBase:
    """In row order, less any with a `warning`. 409 while none is ready. Fetching does not count as printing."""
    formats.check(paper, start=start)
    if not (captions := _ready_labels(id, first_row, last_row)):
        return _none_ready(id)
    response = papers.labels_response(captions, f"batch-{id}.pdf", paper, start, slips=slips)
    _record_fetched(captions)
    response[STOPPED_HEADER] = _count_stopped(id, first_row, last_row)
    return response


@router.get("/batches/{int:id}/labels.zpl", **zpl_call("Get its ready labels as ZPL", "get_batch_labels_zpl"))
def get_batch_labels_zpl(
    request: HttpRequest,
    id: int,
    first_row: RowNumber = 0,
    last_row: RowNumber = MAX_ROW,
    dpi: Dpi = 203,
    paper: Paper = "4x6",
    slips: Slips = False,
) -> HttpResponse:
    """In row order, up to 1,000 at a time. 409 while none is ready."""
    formats.check(paper, dpi=dpi)
    if not (captions := _ready_labels(id, first_row, last_row)):
        return _none_ready(id)
    if len(captions) > formats.MAX_ZPL_LABELS:
        raise Invalid({"last_row": f"One reply holds {formats.MAX_ZPL_LABELS} labels as ZPL. Ask for fewer rows."})
    response = formats.zpl_response(papers.labels_document(captions, slips=slips), f"batch-{id}.zpl", paper, dpi)
    _record_fetched(captions)
    response[STOPPED_HEADER] = _count_stopped(id, first_row, last_row)
    return response


def _count_stopped(id: int, first_row: int = 0, last_row: int = MAX_ROW) -> int:
    rows = Package.objects.stopped().filter(batch=id, row__range=(first_row, last_row))
    return rows.filter(status=labels.Status.READY).count()


def _none_ready(id: int) -> HttpResponse:
    stopped = " Those with a `warning` are left out." if _count_stopped(id) else ""
    return error(409, "not_ready", f"No label of this batch is ready.{stopped}")


def _record_fetched(label_ids: Iterable[int]) -> None:
    for chunk in chunked(label_ids):
        record_fetched(Package.objects.filter(label__in=chunk))


def _ready_labels(id: int, first_row: int, last_row: int) -> dict[int, str]:
    """The caption of each, by label id."""
    rows = get_object_or_404(Batch, pk=id).packages.filter(row__range=(first_row, last_row), status=labels.Status.READY)
    rows = rows.filter(warning="")
    return {label_id: f"Batch {id}, row {row}" for label_id, row in rows.order_by("row").values_list("label", "row")}


@router.get("/batches/{int:id}/forms.pdf", **pdf_call("Get its customs forms", "get_batch_forms", 409, 422))
def get_batch_forms(
    request: HttpRequest, id: int, first_row: RowNumber = 0, last_row: RowNumber = MAX_ROW
) -> HttpResponse:
    """Those of its ready labels, in row order. 409 while there are none."""
    rows = get_object_or_404(Batch, pk=id).packages.filter(row__range=(first_row, last_row), status=labels.Status.READY)
    limit = customs_forms.MAX_PARCELS
    found = list(labels.Label.objects.filter(package__in=rows, has_forms=True).order_by("package__row")[: limit + 1])
    if not found:
        return error(409, "not_ready", "No ready label of this batch has customs forms.")
    if len(found) > limit:
        raise Invalid({"last_row": f"One PDF holds the forms of {limit} parcels. Ask for fewer rows."})
    return papers.forms_response(found, f"batch-{id}-forms.pdf")
