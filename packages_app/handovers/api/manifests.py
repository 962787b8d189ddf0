"""The calls for a handover's manifests."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from labels.documents import joined_pdf
from labels.manifests import actions as manifest_actions
from labels.models import Manifest
from packages_app.api.schemas import PDF_RESPONSE, Error
from packages_app.common.views import download
from packages_app.handovers import loading, manifests
from packages_app.handovers.api.schemas import (
    ManifestList,
    StoredManifest,
)
from packages_app.models import Handover

router = Router(tags=["Handovers"])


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
