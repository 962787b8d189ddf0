"""Editing a package whose label is not bought. Like those in `actions`, these lock it and wait for no provider."""

from dataclasses import replace

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from labels.models import Label, Provider, Status
from labels.purchase import actions as label_actions
from labels.purchase import intake
from labels.purchase.actions import NotPossible
from labels.shipment import Address, Shipment
from packages_app.models import Package, Sender
from packages_app.models.package import LIVE
from packages_app.packages import customs
from packages_app.packages.duplicates import refuse_duplicate
from packages_app.packages.locking import lock_packages, lock_references
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import build_shipment, validate_shipment
from packages_app.packages.tariff_codes import remember_codes
from packages_app.signals import package_edited, packages_stored


def fix(
    package: Package,
    given: ShipmentInput,
    *,
    label_id: int | None,
    provider: Provider,
    sender: Sender,
    allow_duplicate: bool = False,
    actor: str,
) -> Package:
    """Replace the unbought label that the caller was looking at, or give an invalid batch row its first label.

    A new address also goes to the consignment's other unbought boxes. Repeating the last fix changes nothing.
    Raises Invalid, Duplicate or NotPossible.
    """
    items = package.items if given.items is None else given.items
    if items and package.pieces == 1 and (label_id is None or given.items):
        # The row's declaration could not be drafted without what is given now, such as the weight.
        drafted = customs.draft_from_items(items, weight_g=given.weight_g, sender=sender)
        given = replace(given, customs=customs.share_weight(given.customs, given.weight_g) or drafted)
    shipment = build_shipment(given.as_piece(package.piece, package.pieces), sender, provider)
    try:
        with transaction.atomic():
            boxes = _lock_boxes(package)
            current = next(box for box in boxes if box.pk == package.pk)
            if _is_repeat(current, label_id, shipment):
                return current
            if current.label_id != label_id or (current.label is None and current.status != Status.NEEDS_ATTENTION):
                raise NotPossible(_("Someone else changed this package while you were editing it."))
            for name, value in given.package_fields.items():
                setattr(current, name, value)
            old_address = current.recipient
            _replace_shipment(current, shipment, provider, sender, allow_duplicate, actor)
            if current.recipient != old_address:
                _readdress(boxes, current.recipient, actor)
    except IntegrityError:
        refuse_duplicate(shipment, package, allowed=allow_duplicate)
        raise
    remember_codes([shipment])
    return current


def boxes_going_elsewhere(package: Package) -> list[Package]:
    """The other live boxes of its consignment whose address differs, such as those bought before a correction."""
    if not package.consignment or package.status not in LIVE or package.erased_at:
        return []
    return [
        box for box in package.boxes if box.status in LIVE and not box.erased_at and box.recipient != package.recipient
    ]


def _lock_boxes(package: Package) -> list[Package]:
    lock_references()
    return lock_packages(list(package.boxes.values_list("pk", flat=True)))


def _is_repeat(package: Package, label_id: int | None, shipment: Shipment) -> bool:
    label = package.label
    return label is not None and label.pk != label_id and label.status in LIVE and label.readable_shipment == shipment


def _replace_shipment(
    package: Package, shipment: Shipment, provider: Provider, sender: Sender, allow_duplicate: bool, actor: str
) -> None:
    same_reference = (shipment.reference, shipment.is_return) == (package.reference, package.is_return)
    same_reference &= package.label is not None or package.allow_duplicate
    if package.label:
        label = label_actions.replace(package.label, shipment, provider, actor)
    else:
        [label] = intake.submit([shipment], provider, group=package.batch_id, urgent=True, actor=actor)
    refuse_duplicate(shipment, package, allowed=allow_duplicate or same_reference)
    package.allow_duplicate = allow_duplicate or (same_reference and package.allow_duplicate)
    package.sender = sender
    _attach(package, label, shipment)
    package_edited.send(Package, package=package, actor=actor)


def _readdress(boxes: list[Package], address: Address, actor: str) -> None:
    """A box that is not valid for the new address, such as one that now needs customs items, waits for a person."""
    for box in boxes:
        if box.status not in LIVE or box.recipient == address or box.label is None or not box.label.can_edit:
            continue
        given = replace(ShipmentInput.from_json(box.label.frozen_shipment), recipient=address, residential=None)
        shipment, problems = validate_shipment(given, box.sender, box.label.provider)
        if shipment != box.label.readable_shipment:
            problem = " ".join(problems.values())
            _attach(box, label_actions.replace(box.label, shipment, box.label.provider, actor, problem), shipment)


def _attach(package: Package, label: Label, shipment: Shipment) -> None:
    package.label, package.status = label, label.status
    package.problems, package.raw_values = {}, {}
    package.copy_from_shipment(shipment)
    package.save()
    packages_stored.send(Package, packages=[package], labels=[label])
