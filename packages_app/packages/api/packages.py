"""The package calls."""

from datetime import UTC, datetime

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import P, QueryEx, Router, Status
from ninja.decorators import decorate_view
from pydantic import AwareDatetime

from labels import models as labels
from labels.purchase.waiting import WAIT_S
from packages_app.api.errors import body_limit, error
from packages_app.api.root import actor, api
from packages_app.api.schemas import Error, IdempotencyHeader, Limit, Offset, Wait
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import MissingPackage, Package, Sender
from packages_app.packages import changed, registration
from packages_app.packages.api.schemas import NewPackage, PackageList, StoredPackage
from packages_app.packages.duplicates import Duplicate
from packages_app.validation import Invalid, clean_text

MAX_BODY_BYTES = 64 * 1024
EARLIEST, LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)  # Beyond these, UTC may overflow.


router = Router(tags=["Packages"])


@api.exception_handler(Duplicate)
def duplicate_error(request: HttpRequest, duplicate: Duplicate) -> HttpResponse:
    earlier, message = duplicate.earlier, str(duplicate)
    if isinstance(earlier, MissingPackage):
        number = earlier.tracking_number or None
        return error(409, "duplicate", message, {"reference": message}, package_id=None, tracking_number=number)
    return error(409, "duplicate", message, {"reference": message}, package_id=earlier.pk)


@router.post(
    "/packages",
    summary="Register a package",
    operation_id="register_package",
    response={201: StoredPackage, frozenset({400, 401, 409, 413, 422}): Error},
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def register_package(
    request: HttpRequest, body: NewPackage, wait: Wait = WAIT_S, key: IdempotencyHeader = None
) -> Status[StoredPackage]:
    """201 means that the package is stored. While it is `pending`, Labelkeep keeps trying by itself."""
    idempotency_key = IdempotencyKey.of(["api", key], body.model_dump(exclude_none=True)) if key else None
    try:
        package = registration.register(
            body.to_input(),
            provider=get_provider(body.provider),
            allow_duplicate=body.allow_duplicate,
            sender=get_sender(body.sender),
            actor=actor(request),
            idempotency_key=idempotency_key,
            wait=wait,
        )
    except Invalid:
        # A repeat is still answered after its provider was archived.
        if not (earlier := idempotency_key and idempotency_key.find_existing(Package)):
            raise
        package = earlier
    return Status(201, StoredPackage.of(package))


def get_sender(title: str | None) -> Sender:
    if not title:
        return registration.default_sender()
    senders = {sender.title: sender for sender in Sender.objects.all()}
    if title not in senders:
        raise Invalid({"sender": f"There is no such sender. There are: {', '.join(senders) or 'none'}."})
    return senders[title]


def get_provider(name: str | None) -> labels.Provider:
    if not name:
        return registration.default_provider()
    providers = {provider.name: provider for provider in labels.Provider.objects.in_use()}
    if name not in providers:
        raise Invalid({"provider": f"There is no such provider. In use: {', '.join(providers) or 'none'}."})
    return providers[name]


@router.get(
    "/packages",
    summary="List packages",
    operation_id="list_packages",
    response={200: PackageList, frozenset({401, 422}): Error},
)
def list_packages(
    request: HttpRequest,
    batch: QueryEx[int | None, P(ge=0, le=2**62)] = None,
    status: labels.Status | None = None,
    reference: QueryEx[str | None, P(max_length=1000, description="The whole reference.")] = None,
    tracking_number: QueryEx[str | None, P(min_length=1, max_length=1000, description="The whole number.")] = None,
    handover: QueryEx[int | None, P(ge=0, le=2**62)] = None,
    updated_since: QueryEx[AwareDatetime | None, P(description="The last poll's `next_updated_since`.")] = None,
    after: QueryEx[int | None, P(ge=0, le=2**62, description="Only ids above this one.")] = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> PackageList:
    """Oldest first, so that new packages never shift a page. A batch's are in row order."""
    matching = Package.objects.all() if reference is None else Package.objects.with_reference(clean_text(reference))
    if tracking_number is not None:
        matching = matching.filter(label__tracking_number=clean_text(tracking_number)).exclude(
            label__tracking_number=""
        )
    if handover is not None:
        matching = matching.filter(loaded__handover=handover)
    next_since = changed.next_since() if updated_since else None
    if updated_since:
        matching = matching.filter(changed.since(min(max(updated_since, EARLIEST), LATEST)))
    if after is not None:
        matching = matching.filter(pk__gt=after)
    if status:
        is_narrow = any(each is not None for each in (reference, tracking_number, handover, updated_since))
        matching = matching.narrow_by_status(status) if is_narrow else matching.filter(status=status)
    if batch is not None:
        matching = matching.filter(batch=batch)
    order = "pk" if batch is None else "row"
    page = matching.order_by(order).values("pk")[offset : offset + limit]
    packages = Package.objects.with_label().prefetch_related("sender").filter(pk__in=page).order_by(order)
    return PackageList(
        items=[StoredPackage.of(package) for package in packages], count=matching.count(), next_updated_since=next_since
    )


@router.get(
    "/packages/{int:id}",
    summary="Get a package",
    operation_id="get_package",
    response={200: StoredPackage, frozenset({401, 404}): Error},
)
def get_package(request: HttpRequest, id: int) -> StoredPackage:
    return StoredPackage.of(get_object_or_404(Package.objects.with_label(), pk=id))
