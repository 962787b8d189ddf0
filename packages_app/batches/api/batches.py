"""The API calls that register, preview, follow and cancel a batch."""

from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.decorators import decorate_view

from labels.purchase.waiting import WAIT_S
from packages_app import imports
from packages_app.api.errors import body_limit
from packages_app.batches import actions, results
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
from packages_app.common.idempotency import IdempotencyKey
from packages_app.common.spreadsheets import CONTENT_TYPES
from packages_app.models import Batch
from packages_app.orders import checking
from packages_app.packages.api.packages import IdempotencyHeader, Wait, actor
from packages_app.packages.api.schemas import Error

MAX_BODY_BYTES = imports.MAX_BYTES + 64 * 1024  # Room for the form around the file.
FILE_BODY = {"multipart/form-data": {"schema": OrderFile.model_json_schema() | {"required": ["file"]}}}
JSON_BODY = {"application/json": {"schema": NewBatch.model_json_schema()}}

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
    batch = actions.start(
        sent.rows,
        title=sent.title,
        provider=sent.provider,
        sender=sent.sender,
        actor=actor(request),
        idempotency_key=IdempotencyKey.of(["api", key], sent.content) if key else None,
        skipped=sent.skipped,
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
    kept = [each for each in checked if each.action != checking.RowAction.SKIP]
    skipped = [Skipped(row=each.row, reference=each.reference, reason=str(each.reason)) for each in sent.skipped] + [
        Skipped(row=each.row.number, reference=each.shipment.reference, reason=each.reason, package_id=each.earlier_id)
        for each in checked
        if each.action == checking.RowAction.SKIP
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
    actions.cancel_rest(get_object_or_404(Batch, pk=id), actor(request))
    return get_batch(request, id)


@router.get(
    "/batches/{int:id}/results.{kind}",
    summary="Get its tracking numbers",
    operation_id="get_batch_results",
    response={200: None, frozenset({401, 404, 422}): Error},
    openapi_extra={"responses": {200: {"content": {kind: {} for kind in CONTENT_TYPES.values()}}}},
)
def get_batch_results(request: HttpRequest, id: int, kind: Literal["csv", "xlsx"]) -> HttpResponse:
    """All its rows. This does not change what the pages count as new."""
    content = results.export(get_object_or_404(Batch, pk=id).packages.all(), kind, only_new=False, mark_exported=False)
    return HttpResponse(content, content_type=CONTENT_TYPES[kind])
