"""The handover calls."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.decorators import decorate_view
from pydantic import BaseModel, Field

from labels.chunking import ROWS_PER_TRANSACTION
from labels.documents import joined_pdf
from labels.manifests import actions as manifest_actions
from labels.models import Manifest
from packages_app.api.errors import body_limit, error
from packages_app.api.root import api
from packages_app.api.schemas import PDF_RESPONSE, Limit, Offset, RequestBody
from packages_app.common.idempotency import IdempotencyKey, KeyReused
from packages_app.common.views import download
from packages_app.handovers import loading, manifests, scan_to_load, sheet
from packages_app.models import Handover
from packages_app.packages.api.packages import MAX_BODY_BYTES, IdempotencyHeader, actor
from packages_app.packages.api.schemas import Error
from packages_app.validation import Invalid, clean_text

BODY_ERRORS = frozenset({400, 401, 404, 409, 413, 422})

router = Router(tags=["Handovers"])


class NewHandover(RequestBody):
    name: str = Field(max_length=100)
    carrier: str = Field("", max_length=100, description="As in a package's `carrier`. Empty: any carrier.")


class StoredHandover(BaseModel):
    id: int
    name: str
    carrier: str | None
    status: Literal["open", "closed"]
    count: int = Field(description="Of its boxes. `GET /packages?handover=` lists them.")
    created_at: datetime
    closed_at: datetime | None

    @classmethod
    def of(cls, handover: Handover) -> Self:
        return cls(
            id=handover.pk,
            name=handover.name,
            carrier=handover.carrier or None,
            status="closed" if handover.closed_at else "open",
            count=handover.count,
            created_at=handover.created_at,
            closed_at=handover.closed_at,
        )


class HandoverList(BaseModel):
    items: list[StoredHandover]
    count: int


class Boxes(RequestBody):
    packages: list[Annotated[int, Field(ge=0, le=2**62)]] = Field(min_length=1, max_length=ROWS_PER_TRANSACTION)


class RefusedBox(BaseModel):
    package_id: int
    reason: str


class Loaded(BaseModel):
    handover: StoredHandover
    refused: list[RefusedBox] = Field(description="These are not on it. All the others are.")


class StoredManifest(BaseModel):
    id: int
    provider: str
    carrier: str
    ship_date: date
    count: int = Field(description="Of its labels.")
    test: bool
    status: Manifest.State
    error: str | None = Field(description="Why it failed, or why the last try did.")

    @classmethod
    def of(cls, manifest: Manifest) -> Self:
        return cls(
            id=manifest.pk,
            provider=manifest.provider.name,
            carrier=manifest.carrier,
            ship_date=manifest.ship_date,
            count=manifest.count,
            test=manifest.test,
            status=Manifest.State(manifest.state),
            error=manifest.last_error or None,
        )


class ManifestList(BaseModel):
    items: list[StoredManifest]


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


def _manifest(id: int, manifest_id: int) -> Manifest:
    return get_object_or_404(manifests.of(get_object_or_404(Handover, pk=id)), pk=manifest_id)


@router.get(
    "/handovers/{int:id}/manifests",
    summary="List its carriers' manifests",
    operation_id="list_manifests",
    response={200: ManifestList, frozenset({401, 404}): Error},
)
def list_manifests(request: HttpRequest, id: int) -> ManifestList:
    """Closing the handover asks for them in the background. Poll while any is `waiting` or `making`."""
    return ManifestList(items=[StoredManifest.of(each) for each in manifests.of(get_object_or_404(Handover, pk=id))])


@router.post(
    "/handovers/{int:id}/manifests/{int:manifest_id}/retry",
    summary="Ask for a manifest again",
    operation_id="retry_manifest",
    response={200: StoredManifest, frozenset({401, 404}): Error},
)
def retry_manifest(request: HttpRequest, id: int, manifest_id: int) -> StoredManifest:
    """Only one that is `failed` or `skipped` changes."""
    manifest_actions.retry(_manifest(id, manifest_id).pk)
    return StoredManifest.of(_manifest(id, manifest_id))


@router.get(
    "/handovers/{int:id}/manifests/{int:manifest_id}/manifest.pdf",
    summary="Get a manifest's file",
    operation_id="get_manifest_file",
    response={frozenset({401, 404, 409}): Error},
    openapi_extra={"responses": PDF_RESPONSE},
)
def get_manifest_file(request: HttpRequest, id: int, manifest_id: int) -> HttpResponse:
    """409 until it is `ready`, and once its file is no longer kept."""
    files = manifests.files_of(Manifest.objects.filter(pk=_manifest(id, manifest_id).pk))
    if not files:
        raise loading.HandoverRefused("This manifest is not ready, or its file is no longer kept.")
    return download(joined_pdf("Manifest", files), f"manifest-{manifest_id}.pdf", "application/pdf")
