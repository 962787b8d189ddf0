"""The batch calls."""

from typing import Annotated, Any, Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.decorators import decorate_view
from pydantic import Field

from labels import models as labels
from labels.purchase.waiting import WAIT_S
from packages_app import imports
from packages_app.api.errors import body_limit, error
from packages_app.batches import results, running
from packages_app.batches.api import batch_input
from packages_app.batches.api.schemas import (
    NewBatch,
    OrderFile,
    Preview,
    PreviewedPackage,
    Problem,
    Skipped,
    StoredBatch,
)
from packages_app.bench import customs_forms, papers
from packages_app.bench.api import formats
from packages_app.bench.api.formats import Dpi, Paper, Slips, Start, pdf_call, zpl_call
from packages_app.bench.api.packages import record_printed
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Batch
from packages_app.orders import checking
from packages_app.packages.api.packages import IdempotencyHeader, Wait, actor
from packages_app.packages.api.schemas import Error
from packages_app.validation import Invalid

MAX_BODY_BYTES = imports.MAX_BYTES + 64 * 1024  # Room for the form around the file.
FILE_BODY = {"multipart/form-data": {"schema": OrderFile.model_json_schema() | {"required": ["file"]}}}
JSON_BODY = {"application/json": {"schema": NewBatch.model_json_schema()}}

MAX_ROW = 2**31 - 1
RowNumber = Annotated[int, Field(ge=0, le=MAX_ROW)]

router = Router(tags=["Batches"])


def _takes(content: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}}


@router.post(
    "/batches",
    summary="Register a batch",
    operation_id="register_batch",
    response={201: StoredBatch, frozenset({400, 401, 413, 422}): Error},
    openapi_extra=_takes(JSON_BODY | FILE_BODY),
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def register_batch(request: HttpRequest, wait: Wait = WAIT_S, key: IdempotencyHeader = None) -> Status[StoredBatch]:
    """Every row stands alone: an invalid one is stored as `needs_attention`, and a repeated one is `skipped`."""
    is_file = request.content_type == "multipart/form-data"
    sent = batch_input.from_file(request) if is_file else batch_input.from_json(request)
    batch = running.start(
        sent.rows,
        title=sent.title,
        provider=sent.provider,
        sender=sent.sender,
        actor=actor(request),
        idempotency_key=IdempotencyKey.of(["api", key], sent.content) if key else None,
        left_out=sent.left_out,
        wait=wait,
    )
    return Status(201, StoredBatch.of(batch))


@router.post(
    "/imports/preview",
    summary="See how a file would be read",
    operation_id="preview_import",
    response={200: Preview, frozenset({400, 401, 413, 422}): Error},
    openapi_extra=_takes(FILE_BODY),
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def preview_import(request: HttpRequest) -> HttpResponse:
    """Stores nothing and buys nothing."""
    sent = batch_input.from_file(request)
    checked = checking.check(sent.rows, sent.provider, sent.sender)
    kept = [each for each in checked if each.fate != checking.Fate.SKIP]
    skipped = [Skipped(row=each.row, reference=each.reference, reason=str(each.reason)) for each in sent.left_out] + [
        Skipped(row=each.row.number, reference=each.shipment.reference, reason=each.reason, package_id=each.earlier_id)
        for each in checked
        if each.fate == checking.Fate.SKIP
    ]
    preview = Preview(
        packages=[PreviewedPackage.of(each) for each in kept],
        problems=[
            Problem(row=each.row.number, field=field, message=message)
            for each in kept
            for field, message in each.problems.items()
        ],
        skipped=sorted(skipped, key=lambda each: each.row),
    )
    return HttpResponse(preview.model_dump_json(), content_type="application/json")  # Far quicker than Ninja's way.


@router.get(
    "/batches/{int:id}",
    summary="Get a batch",
    operation_id="get_batch",
    response={200: StoredBatch, frozenset({401, 404}): Error},
)
def get_batch(request: HttpRequest, id: int) -> StoredBatch:
    return StoredBatch.of(get_object_or_404(Batch, pk=id))


@router.post(
    "/batches/{int:id}/cancel",
    summary="Cancel the rest of a batch",
    operation_id="cancel_batch",
    response={200: StoredBatch, frozenset({401, 404}): Error},
)
def cancel_batch(request: HttpRequest, id: int) -> StoredBatch:
    """Labels that are ready stay good."""
    running.cancel_rest(get_object_or_404(Batch, pk=id), actor(request))
    return get_batch(request, id)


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
    return get_batch(request, id)


@router.get("/batches/{int:id}/labels.pdf", **pdf_call("Get its ready labels", "get_batch_labels", 409, 410, 422))
def get_batch_labels(
    request: HttpRequest,
    id: int,
    first_row: RowNumber = 0,
    last_row: RowNumber = MAX_ROW,
    paper: Paper = "4x6",
    start: Start = 1,
    slips: Slips = False,
) -> HttpResponse:
    """In row order. 409 while none is ready. Fetching them does not count as printing."""
    formats.check(paper, start=start)
    if not (captions := _ready_labels(id, first_row, last_row)):
        return error(409, "not_ready", "No label of this batch is ready.")
    return papers.pdf_response(papers.labels_document(captions, slips=slips), f"batch-{id}.pdf", paper, start)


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
        return error(409, "not_ready", "No label of this batch is ready.")
    if len(captions) > formats.MAX_ZPL_LABELS:
        raise Invalid({"last_row": f"One reply holds {formats.MAX_ZPL_LABELS} labels as ZPL. Ask for fewer rows."})
    return formats.zpl_response(papers.labels_document(captions, slips=slips), f"batch-{id}.zpl", paper, dpi)


def _ready_labels(id: int, first_row: int, last_row: int) -> dict[int, str]:
    """Their captions, by id."""
    rows = get_object_or_404(Batch, pk=id).packages.filter(row__range=(first_row, last_row), status=labels.Status.READY)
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


@router.get(
    "/batches/{int:id}/results.{kind}",
    summary="Get its tracking numbers",
    operation_id="get_batch_results",
    response={200: None, frozenset({401, 404, 422}): Error},
    openapi_extra={"responses": {200: {"content": {kind: {} for kind in results.CONTENT_TYPES.values()}}}},
)
def get_batch_results(request: HttpRequest, id: int, kind: Literal["csv", "xlsx"]) -> HttpResponse:
    """All its rows. This does not change what the pages count as new."""
    content = results.export(get_object_or_404(Batch, pk=id).packages.all(), kind, only_new=False, mark=False)
    return HttpResponse(content, content_type=results.CONTENT_TYPES[kind])
