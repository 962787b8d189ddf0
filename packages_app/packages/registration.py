"""Registering and correcting a package: used by the form, the API and the demo."""

import uuid
from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.models import Label, Provider, Status
from labels.purchase import actions, intake, waiting
from labels.shipment import Shipment
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Package, Sender
from packages_app.packages.duplicates import Duplicate, find_duplicate
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import build_shipment, build_shipments
from packages_app.signals import packages_stored
from packages_app.validation import Invalid

RESHIP_KEEPS = ("items", "shipping_method", "batch_id", "row", "consignment")  # Copied from `in_place_of`.


def register(
    given: ShipmentInput,
    *,
    provider: Provider | None = None,
    sender: Sender | None = None,
    allow_duplicate: bool = False,
    actor: str = "",
    idempotency_key: IdempotencyKey | None = None,
    in_place_of: Package | None = None,
    wait: float = waiting.WAIT_S,
) -> Package:
    """Store a package with its label, start the purchase and wait for it up to `wait` seconds.

    Returns the first box; its `boxes` lists them all. `in_place_of` is the voided or cancelled package to reship.
    Raises Invalid, Duplicate or KeyReused, and then nothing is stored. Call it outside any transaction.
    """
    package = idempotency_key.find_existing(Package) if idempotency_key else None
    if package is None:
        provider, sender = provider or default_provider(), sender or default_sender()
        if in_place_of:
            given = given.as_piece(in_place_of.piece, in_place_of.pieces)
        shipments = build_shipments(given, sender, provider)
        shared: dict[str, Any] = {"sender": sender, "allow_duplicate": allow_duplicate, "created_by": actor}
        if in_place_of:
            shared |= {field: getattr(in_place_of, field) for field in RESHIP_KEEPS}
        elif len(shipments) > 1:
            shared["consignment"] = uuid.uuid4()
        boxes = [Package(**shared) for _shipment in shipments]
        package = boxes[0]
        if idempotency_key:
            package.request_key, package.request_digest = idempotency_key.key, idempotency_key.digest
        try:
            _store(boxes, shipments, provider)
        except (Duplicate, IntegrityError):
            # A copy of this request, or another with its reference, may have been stored first.
            if not (package := idempotency_key.find_existing(Package) if idempotency_key else None):
                _refuse_duplicate(shipments[0], boxes[0], allow_duplicate)
                raise
    if package.consignment and not in_place_of:
        waiting.start_and_wait(Label.objects.filter(package__consignment=package.consignment), wait)
        return package.boxes.get(pk=package.pk)
    return start_and_wait(package, wait)


def correct(
    package: Package,
    given: ShipmentInput,
    *,
    label_id: int | None,
    provider: Provider,
    sender: Sender,
    allow_duplicate: bool,
    actor: str,
) -> Package:
    """Replace the unbought label that the operator was looking at, or give an invalid batch row its first label.

    Raises Invalid, Duplicate or NotPossible.
    """
    shipment = build_shipment(given.as_piece(package.piece, package.pieces), sender, provider)
    same_reference = (shipment.reference, shipment.is_return) == (package.reference, package.is_return)
    same_reference &= package.label is not None or package.allow_duplicate
    try:
        with transaction.atomic():
            label = _replacement_label(package, label_id, shipment, provider, actor)
            _refuse_duplicate(shipment, package, allow_duplicate or same_reference)
            package.allow_duplicate = allow_duplicate or (same_reference and package.allow_duplicate)
            package.sender, package.label, package.status = sender, label, label.status
            package.problems, package.raw_values = {}, {}
            package.copy_from_shipment(shipment)
            package.save()
            packages_stored.send(Package, packages=[package], labels=[label])
    except IntegrityError:
        _refuse_duplicate(shipment, package, allow_duplicate)
        raise
    except actions.NotPossible:
        package = Package.objects.with_label().get(pk=package.pk)
        is_repeat = package.label and package.label.pk != label_id and package.label.shipment == shipment
        if not is_repeat:
            raise
    return start_and_wait(package)


def _replacement_label(
    package: Package, label_id: int | None, shipment: Shipment, provider: Provider, actor: str
) -> Label:
    if package.label and package.label.pk == label_id:
        return actions.replace(package.label, shipment, provider, actor)
    if package.label is None and _invalid_row(package).select_for_update().exists():
        return intake.submit([shipment], provider, group=package.batch_id, urgent=True, actor=actor)[0]
    raise actions.NotPossible(_("Someone else changed this package while you were editing it."))


def _invalid_row(package: Package) -> QuerySet[Package]:
    return Package.objects.filter(pk=package.pk, label=None, status=Status.NEEDS_ATTENTION)


def cancel(package: Package, actor: str) -> None:
    """Cancel the package, or void its label if one was bought."""
    if package.label is None and not _invalid_row(package).update(status=Status.CANCELLED):
        package.refresh_from_db()  # It was fixed meanwhile.
    if package.label:
        actions.cancel(package.label, actor)


def start_and_wait(package: Package, wait: float = waiting.WAIT_S) -> Package:
    """Start the calls for a pending label, and return the package as it stands afterwards."""
    if package.status != Status.PENDING:
        return package
    waiting.start_and_wait(Label.objects.filter(package=package), wait)
    return Package.objects.with_label().get(pk=package.pk)


def default_provider() -> Provider:
    if provider := Provider.objects.in_use().first():
        return provider
    raise Invalid({"provider": _("No label provider is set up yet. An admin can add one.")})


def default_sender() -> Sender:
    if sender := Sender.objects.first():
        return sender
    raise Invalid({"sender": _("No sender address is set up yet. An admin can add one.")})


def _store(boxes: Sequence[Package], shipments: Sequence[Shipment], provider: Provider) -> None:
    first = boxes[0]
    with transaction.atomic():
        _refuse_duplicate(shipments[0], first, first.allow_duplicate)
        labels = intake.submit(shipments, provider, group=first.batch_id, urgent=True, actor=first.created_by)
        for package, shipment, label in zip(boxes, shipments, labels, strict=True):
            package.copy_from_shipment(shipment)
            package.label, package.status = label, label.status
            package.save()
        packages_stored.send(Package, packages=boxes, labels=labels)


def _refuse_duplicate(shipment: Shipment, package: Package, allowed: bool) -> None:
    if not allowed and (
        earlier := find_duplicate(
            shipment.reference, is_return=shipment.is_return, consignment=package.consignment, piece=shipment.piece
        )
    ):
        raise Duplicate(earlier)
