"""The API calls that register, preview, follow and cancel a batch."""

from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.decorators import decorate_view

from labels.purchase.waiting import WAIT_S
from packages_app.api.errors import body_limit
from packages_app.api.root import actor
from packages_app.api.schemas import Error, IdempotencyHeader, Wait
from packages_app.batches import actions, results
from packages_app.batches.api import previewing
from packages_app.batches.api.schemas import NewBatch, Preview, StoredBatch
from packages_app.batches.queueing import OrderToBuy
from packages_app.common.idempotency import IdempotencyKey
from packages_app.common.spreadsheets import CONTENT_TYPES
from packages_app.models import Batch, SkippedRow
from packages_app.models.order import API, FILE
from packages_app.orders.api import order_input
from packages_app.orders.api.orders import MAX_BODY_BYTES
from packages_app.orders.api.schemas import OrderFile
from packages_app.orders.resolving.resolver import Defaults
from packages_app.packages.api.packages import get_provider, get_sender
from packages_app.validation import Invalid, clean_text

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
    start = _buy_file if request.content_type == "multipart/form-data" else _buy_json
    return Status(201, StoredBatch.of(start(request, key, wait)))


def _buy_file(request: HttpRequest, key: str | None, wait: float) -> Batch:
    sent = order_input.read_file(request)
    return actions.import_and_buy(
        actions.new_batch(actor(request), title=sent.name, defaults=sent.defaults),
        sent.orders,
        FILE,
        release=order_input.FILE_RELEASES,
        skipped=[SkippedRow(row=each.row, reference=each.reference, reason=str(each.reason)) for each in sent.skipped],
        idempotency_key=IdempotencyKey.of(["api", key], sent.content) if key else None,
        wait=wait,
    )


def _buy_json(request: HttpRequest, key: str | None, wait: float) -> Batch:
    sent = order_input.read_json(request, NewBatch)
    if bool(sent.packages) == bool(sent.orders):
        raise Invalid({"packages": "Give either `packages` or `orders`."})
    # Keys that were stored before there were orders must still match their requests.
    content = {name: value for name, value in vars(sent).items() if name != "orders" or value}
    idempotency_key = IdempotencyKey.of(["api", key], content) if key else None
    defaults = Defaults(
        provider=get_provider(sent.provider), sender=get_sender(sent.sender), service=clean_text(sent.service or "")
    )
    batch = actions.new_batch(actor(request), title=sent.title or "", defaults=defaults)
    if sent.orders:
        orders = [OrderToBuy(pk, row) for row, pk in enumerate(sent.orders, 1)]
        return actions.buy(batch, orders, idempotency_key=idempotency_key, wait=wait)
    incoming = order_input.from_packages(sent.packages or (), idempotency_key)
    release = order_input.PACKAGE_RELEASES
    return actions.import_and_buy(batch, incoming, API, release=release, idempotency_key=idempotency_key, wait=wait)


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
    preview = previewing.preview(order_input.read_file(request))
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
    content = results.render_results(results.table_of(get_object_or_404(Batch, pk=id)), kind)
    return HttpResponse(content, content_type=CONTENT_TYPES[kind])
