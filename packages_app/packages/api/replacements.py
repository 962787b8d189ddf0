"""The call that replaces a lost or damaged parcel."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from ninja.decorators import decorate_view
from pydantic import Field

from labels.purchase.waiting import WAIT_S
from packages_app.api.errors import body_limit, error
from packages_app.api.root import actor, api
from packages_app.api.schemas import Error, IdempotencyHeader, RequestBody, Wait
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Package
from packages_app.packages import registration
from packages_app.packages.api.packages import MAX_BODY_BYTES, get_provider
from packages_app.packages.api.schemas import Address, Price, StoredPackage, Text
from packages_app.packages.reshipping import AlreadyReshipped, require_replaceable
from packages_app.packages.shipment_input import ShipmentInput

router = Router(tags=["Actions"])


class Replacement(RequestBody):
    """What differs from the first parcel. Send `{}` if nothing does."""

    recipient: Address | None = None
    provider: Text | None = Field(None, description="A provider's name.")
    service: Text | None = Field(None, description="A service's name, `cheapest` or `fastest`.")
    quoted: Price | None = Field(None, description="From `/rates`. A price far above it waits for approval.")


@api.exception_handler(AlreadyReshipped)
def already_replaced_error(request: HttpRequest, refusal: AlreadyReshipped) -> HttpResponse:
    return error(409, "not_possible", str(refusal), package_id=refusal.replacement.pk)


@router.post(
    "/packages/{int:id}/replacement",
    summary="Send a replacement",
    operation_id="send_replacement",
    response={201: StoredPackage, frozenset({400, 401, 404, 409, 413, 422}): Error},
)
@decorate_view(body_limit(MAX_BODY_BYTES))
def send_replacement(
    request: HttpRequest, id: int, body: Replacement, wait: Wait = WAIT_S, key: IdempotencyHeader = None
) -> Status[StoredPackage]:
    """A new package with the same order and items. The first is not voided, and has one replacement at most."""
    first = get_object_or_404(Package.objects.with_label(), pk=id)
    changes = body.model_dump(exclude_none=True)
    idempotency_key = IdempotencyKey.of(["replacement", key], [id, changes]) if key else None
    if idempotency_key and (earlier := idempotency_key.find_existing(Package)):
        return Status(201, StoredPackage.of(registration.start_and_wait(earlier, wait)))
    if not first.can_be_replaced:  # It may have no shipment to start from. Storing checks the rest, under a lock.
        require_replaceable(first)
    assert first.label is not None
    # What is known of the first parcel's price and address may no longer hold.
    outdated = {"quoted": None, "price_unseen": False, "highest_shown": ()} | (
        {"residential": None} if body.recipient else {}
    )
    given = ShipmentInput.from_json(first.label.frozen_shipment | outdated | changes)
    package = registration.register(
        given,
        provider=get_provider(body.provider or first.label.provider.name),
        sender=first.sender,
        actor=actor(request),
        idempotency_key=idempotency_key,
        replacement_for=first,
        wait=wait,
    )
    return Status(201, StoredPackage.of(package))
