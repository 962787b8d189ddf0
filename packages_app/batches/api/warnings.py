"""The API call that ships a package in spite of its warning."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router

from packages_app.api.root import actor
from packages_app.api.schemas import Error
from packages_app.models import Package
from packages_app.orders.following import package_warnings
from packages_app.packages.api.schemas import StoredPackage

router = Router(tags=["Actions"])


@router.post(
    "/packages/{int:id}/ship-anyway",
    summary="Ship it in spite of its warning",
    operation_id="ship_anyway",
    response={200: StoredPackage, frozenset({401, 404, 422}): Error},
)
def ship_anyway(request: HttpRequest, id: int) -> StoredPackage:
    """Ends its `warning`, so that it can be printed and loaded. A repeat changes nothing."""
    package_warnings.ship_anyway(get_object_or_404(Package, pk=id), actor(request))
    return StoredPackage.of(Package.objects.with_label().get(pk=id))
