"""The API's actions on a package. `labels.purchase.actions` decides whether each is allowed."""

from dataclasses import replace
from typing import Annotated, Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Router
from ninja.decorators import decorate_view
from ninja.params import models as params

from labels.models import Label
from labels.purchase import actions
from labels.purchase.actions import NotPossible
from labels.purchase.waiting import WAIT_S
from packages_app.api.errors import body_limit
from packages_app.api.root import actor
from packages_app.api.schemas import Error, Wait
from packages_app.models import Package
from packages_app.packages import actions as package_actions
from packages_app.packages import registration
from packages_app.packages.api.packages import MAX_BODY_BYTES, get_provider, get_sender
from packages_app.packages.api.schemas import Approval, Correction, StoredPackage
from packages_app.packages.api.warnings import PackageWithWarnings
from packages_app.packages.forms import BoughtForm, LabelFileForm
from packages_app.packages.forms.decision import MAX_FILE_MB
from packages_app.validation import Invalid

MAX_UPLOAD_BYTES = MAX_FILE_MB * 2**20 + MAX_BODY_BYTES
FILE = {"file": {"type": "string", "format": "binary", "description": "The label, as a PDF or a picture."}}
NUMBER = {"tracking_number": {"type": "string", "minLength": 1, "maxLength": 100}}

Attempts = Annotated[int, params.Query(..., ge=0, description="The package’s `attempts`, as read before checking.")]

router = Router(tags=["Actions"])


def _route_options(
    summary: str, operation_id: str, *errors: int, reply: type[StoredPackage] = StoredPackage
) -> dict[str, Any]:
    response = {200: reply, frozenset({401, 404, 409, 422, *errors}): Error}
    return {"summary": summary, "operation_id": operation_id, "response": response}


def _multipart_body(fields: dict[str, Any], required: str) -> dict[str, Any]:
    schema = {"type": "object", "properties": fields, "required": [required]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


def _get_package(id: int) -> Package:
    return get_object_or_404(Package.objects.with_label(), pk=id)


def _get_label(id: int) -> Label:
    if label := _get_package(id).label:
        return label
    raise NotPossible(_("This row has no label. Fix it or cancel it."))


def _start_and_serialize(id: int, wait: float = 0) -> StoredPackage:
    return StoredPackage.of(registration.start_and_wait(_get_package(id), wait))


def _cleaned(form: LabelFileForm) -> dict[str, Any]:
    if not form.is_valid():
        raise Invalid({field: " ".join(map(str, message)) for field, message in form.errors.items()})
    return form.cleaned_data


@router.post("/packages/{int:id}/fix", **_route_options("Fix it", "fix_package", 400, 413, reply=PackageWithWarnings))
@decorate_view(body_limit(MAX_BODY_BYTES))
def fix_package(request: HttpRequest, id: int, body: Correction) -> PackageWithWarnings:
    """Send it whole. It keeps its provider, sender and options unless given. 409 if it may have been bought."""
    package = _get_package(id)
    label = package.label
    label_or_batch = label or package.batch
    editable = label if label and label.can_edit else None
    given = replace(body.to_input(), is_return=package.is_return)
    if body.options is None and package.options:  # A client may know nothing of those that a rule or a person set.
        given.options = package.options
    try:
        fixed = registration.correct(
            package,
            given,
            label_id=editable.pk if editable else None,  # Without one, only a repeat of the last fix succeeds.
            provider=get_provider(body.provider or (label_or_batch.provider.name if label_or_batch else None)),
            sender=get_sender(body.sender or package.sender.title),
            allow_duplicate=body.allow_duplicate,
            actor=actor(request),
        )
    except NotPossible:
        raise NotPossible(
            "This package has changed, is finished or may have been bought, so it stays as it is."
        ) from None
    return PackageWithWarnings.after_fix(registration.start_and_wait(_get_package(fixed.pk), 0))


@router.post("/packages/{int:id}/retry", **_route_options("Retry it now", "retry_package"))
def retry_package(request: HttpRequest, id: int, wait: Wait = WAIT_S) -> StoredPackage:
    """This never buys again what may have been bought.

    While its provider is paused, throttled or unavailable it stays `pending`, and `reason_code` says why.
    """
    with package_actions.current_label(_get_package(id)) as label:
        actions.retry_now(label, actor(request))
    return _start_and_serialize(id, wait)


@router.post("/packages/{int:id}/cancel", **_route_options("Cancel it", "cancel_package"))
def cancel_package(request: HttpRequest, id: int, wait: Wait = WAIT_S) -> StoredPackage:
    """409 if it is `ready`. While a purchase is under way or in doubt, this is a request: see `cancel_requested`."""
    package_actions.cancel(_get_package(id), actor(request))
    return _start_and_serialize(id, wait)


@router.post("/packages/{int:id}/void", **_route_options("Void its label", "void_package", reply=PackageWithWarnings))
def void_package(request: HttpRequest, id: int) -> PackageWithWarnings:
    """The refund is asked for in the background. 409 unless a label was bought."""
    package_actions.void(_get_package(id), actor(request))
    return PackageWithWarnings.after_void(registration.start_and_wait(_get_package(id), 0))


@router.post("/packages/{int:id}/approve", **_route_options("Approve its price", "approve_price", 400, 413))
@decorate_view(body_limit(MAX_BODY_BYTES))
def approve_price(request: HttpRequest, id: int, body: Approval, wait: Wait = WAIT_S) -> StoredPackage:
    """409 unless that very price waits for approval."""
    with package_actions.current_label(_get_package(id)) as label:
        if label.awaits_approval or label.approved_price != body.amount:  # Otherwise it is a repeat.
            actions.approve_price(label, body.amount, actor(request))
    return _start_and_serialize(id, wait)


@router.post(
    "/packages/{int:id}/bought",
    **_route_options("Decide that it was bought", "decide_bought", 400, 413),
    openapi_extra=_multipart_body(NUMBER | FILE, "tracking_number"),
)
@decorate_view(body_limit(MAX_UPLOAD_BYTES))
def decide_bought(request: HttpRequest, id: int) -> StoredPackage:
    """Ends a doubt with what the provider's own site shows. Postage needs the file."""
    label = _get_label(id)
    file_required = label.awaits_decision and actions.file_required(label)
    cleaned = _cleaned(BoughtForm(request.POST, request.FILES, file_required=file_required))
    actions.decide_bought(label, cleaned["tracking_number"], cleaned["file"], actor(request))
    return _start_and_serialize(id)


@router.post(
    "/packages/{int:id}/correct-purchase",
    **_route_options("Correct its tracking number or file", "correct_purchase", 400, 413),
    openapi_extra=_multipart_body(NUMBER | FILE, "tracking_number"),
)
@decorate_view(body_limit(MAX_UPLOAD_BYTES))
def correct_purchase(request: HttpRequest, id: int) -> StoredPackage:
    """For a mistake in `bought` or `file`. 409 for a number or file that the provider gave."""
    package = _get_package(id)
    cleaned = _cleaned(BoughtForm(request.POST, request.FILES, file_required=False))
    package_actions.correct_purchase(package, cleaned["tracking_number"], cleaned["file"], actor(request))
    return _start_and_serialize(id)


@router.post("/packages/{int:id}/not-bought", **_route_options("Decide that it was not bought", "decide_not_bought"))
def decide_not_bought(request: HttpRequest, id: int, attempts: Attempts, wait: Wait = WAIT_S) -> StoredPackage:
    """Labelkeep then buys it afresh, so check at the provider first."""
    with package_actions.current_label(_get_package(id)) as label:
        actions.decide_not_bought(label, actor(request), attempts)
    return _start_and_serialize(id, wait)


@router.post(
    "/packages/{int:id}/file",
    **_route_options("Supply its file", "supply_file", 400, 413),
    openapi_extra=_multipart_body(FILE, "file"),
)
@decorate_view(body_limit(MAX_UPLOAD_BYTES))
def supply_file(request: HttpRequest, id: int) -> StoredPackage:
    """For a label that is bought, but whose file will not come."""
    actions.supply_file(_get_label(id), _cleaned(LabelFileForm(request.POST, request.FILES))["file"], actor(request))
    return _start_and_serialize(id)
