"""The handover calls."""

from typing import Literal

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.decorators import decorate_view

from packages_app.api.errors import body_limit, error
from packages_app.api.root import actor, api
from packages_app.api.schemas import PDF_RESPONSE, Error, IdempotencyHeader, Limit, Offset
from packages_app.common.idempotency import IdempotencyKey, KeyReused
from packages_app.common.views import download
from packages_app.handovers import loading, scan_to_load, sheet
from packages_app.handovers.api.schemas import (
    Boxes,
    HandoverList,
    Loaded,
    NewHandover,
    RefusedBox,
    StoredHandover,
)
from packages_app.models import Handover
from packages_app.packages.api.packages import MAX_BODY_BYTES
from packages_app.validation import Invalid, clean_text

BODY_ERRORS = frozenset({400, 401, 404, 409, 413, 422})

router = Router(tags=["Handovers"])


@api.exception_handler(loading.HandoverRefused)
def refusal_error(request: HttpRequest, refusal: loading.HandoverRefused) -> HttpResponse:
    return error(409, "not_possible", str(refusal))


def _stored(id: int) -> StoredHandover:
    return StoredHandover.of(get_object_or_404(Handover, pk=id))


@router.get(
    "/handovers",
    summary="List handovers",
    operation_id="list_handovers",
    response={200: HandoverList, frozenset({401, 422}): Error},
)
def list_handovers(
    request: HttpRequest,
    status: Literal["open", "closed"] | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> HandoverList:
    """Oldest first."""
    matching = Handover.objects.filter(closed_at__isnull=status == "open") if status else Handover.objects.all()
    page = matching.order_by("pk")[offset : offset + limit]
    return HandoverList(items=[StoredHandover.of(each) for each in page], count=matching.count())


@router.post(
    "/handovers",
    summary="Start a handover",
    operation_id="create_handover",
    response={201: StoredHandover, frozenset({400, 401, 413, 422}): Error},
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def create_handover(request: HttpRequest, body: NewHandover, key: IdempotencyHeader = None) -> Status[StoredHandover]:
    name, carrier = clean_text(body.name)[:100], clean_text(body.carrier)[:100]
    if not name:
        raise Invalid({"name": "Give it a name."})
    details = {"name": name, "carrier": carrier, "created_by": actor(request)}
    if not key:
        return Status(201, StoredHandover.of(Handover.objects.create(**details)))
    handover, _ = Handover.objects.get_or_create(
        request_key=IdempotencyKey.of(["api", key], None).key, defaults=details
    )
    if (handover.name, handover.carrier) != (name, carrier):
        raise KeyReused
    return Status(201, StoredHandover.of(handover))


@router.get(
    "/handovers/{int:id}",
    summary="Get a handover",
    operation_id="get_handover",
    response={200: StoredHandover, frozenset({401, 404}): Error},
)
def get_handover(request: HttpRequest, id: int) -> StoredHandover:
    return _stored(id)


@router.post(
    "/handovers/{int:id}/load",
    summary="Load boxes",
    operation_id="load_handover",
    response={200: Loaded, BODY_ERRORS: Error},
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def load_handover(request: HttpRequest, id: int, body: Boxes) -> Loaded:
    """Each box stands alone, and a repeat changes nothing. 409 if the handover is closed."""
    reasons = scan_to_load.load_by_id(get_object_or_404(Handover, pk=id), body.packages, actor(request))
    refused = [RefusedBox(package_id=pk, reason=reason) for pk, reason in reasons.items()]
    return Loaded(handover=_stored(id), refused=refused)


@router.post(
    "/handovers/{int:id}/unload",
    summary="Take boxes off",
    operation_id="unload_handover",
    response={200: StoredHandover, BODY_ERRORS: Error},
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def unload_handover(request: HttpRequest, id: int, body: Boxes) -> StoredHandover:
    """A box that is not on it is left as it is. 409 if the handover is closed."""
    loading.unload(get_object_or_404(Handover, pk=id), body.packages)
    return _stored(id)


@router.post(
    "/handovers/{int:id}/close",
    summary="Close it",
    operation_id="close_handover",
    response={200: StoredHandover, frozenset({401, 404, 409}): Error},
)
def close_handover(request: HttpRequest, id: int) -> StoredHandover:
    """Its boxes become shipped, and a repeat changes nothing. 409 if it is empty, or has a voided or stopped box."""
    try:
        loading.close(get_object_or_404(Handover, pk=id), actor(request))
    except loading.HandoverRefused:
        if not _stored(id).closed_at:
            raise
    return _stored(id)


@router.get(
    "/handovers/{int:id}/list.pdf",
    summary="Get the list that the driver signs",
    operation_id="get_handover_list",
    response={frozenset({401, 404, 409}): Error},
    openapi_extra={"responses": PDF_RESPONSE},
)
def get_handover_list(request: HttpRequest, id: int) -> HttpResponse:
    """409 until it is closed. The manifests that are ready follow the list."""
    handover = get_object_or_404(Handover, pk=id)
    if not handover.closed_at:
        raise loading.HandoverRefused("Close the handover first, so that the list cannot change after it is signed.")
    return download(sheet.sheet_pdf(handover, handover.closed_at), f"handover-{id}.pdf", "application/pdf")
