"""Registering and correcting a package: used by the form, the API and the demo."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from labels.compiled_queries import compiled
from labels.models import Label, Provider, Status
from labels.purchase import intake, waiting
from labels.shipment import Shipment
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Package, Sender
from packages_app.packages import customs, editing, restore_gap
from packages_app.packages.duplicates import Duplicate, refuse_duplicate
from packages_app.packages.locking import lock_references
from packages_app.packages.reshipping import AlreadyReshipped, lock_for_replacing, lock_for_reshipping
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.packages.shipments import build_shipments
from packages_app.packages.tariff_codes import remember_codes
from packages_app.signals import package_registered, packages_stored
from packages_app.validation import Invalid

# What a package that is sent a second time takes from the first.
REPLACEMENT_KEEPS = ("items", "metadata", "shipping_method", "order_id")
RESHIP_KEEPS = (*REPLACEMENT_KEEPS, "batch_id", "row", "consignment", "replacement_for_id")

_first_provider = compiled(lambda: Provider.objects.in_use()[:1])
_first_sender = compiled(lambda: Sender.objects.all()[:1])


def register(
    given: ShipmentInput,
    *,
    provider: Provider | None = None,
    sender: Sender | None = None,
    allow_duplicate: bool = False,
    actor: str = "",
    idempotency_key: IdempotencyKey | None = None,
    in_place_of: Package | None = None,
    replacement_for: Package | None = None,
    wait: float = waiting.WAIT_S,
) -> Package:
    """`store` a package, start the purchase and wait for it up to `wait` seconds. Call it outside any transaction."""
    package = store(
        given,
        provider=provider,
        sender=sender,
        allow_duplicate=allow_duplicate,
        actor=actor,
        idempotency_key=idempotency_key,
        in_place_of=in_place_of,
        replacement_for=replacement_for,
    )
    if package.consignment and not in_place_of:
        waiting.start_and_wait(Label.objects.filter(package__consignment=package.consignment), wait)
        return package.boxes.get(pk=package.pk)
    return start_and_wait(package, wait)


def store(
    given: ShipmentInput,
    *,
    provider: Provider | None = None,
    sender: Sender | None = None,
    allow_duplicate: bool = False,
    actor: str = "",
    idempotency_key: IdempotencyKey | None = None,
    in_place_of: Package | None = None,
    replacement_for: Package | None = None,
) -> Package:
    """Store a package with its label. No provider is called, so this may be part of a larger transaction.

    Returns the first box; its `boxes` lists them all. `in_place_of` is the voided or cancelled package to reship,
    and `replacement_for` the lost or damaged parcel to make up for.
    Raises Invalid, Duplicate, KeyReused or, for reshipping, NotPossible, and then nothing is stored.
    """
    if idempotency_key and (existing := idempotency_key.find_existing(Package)):
        return existing
    provider, sender = provider or default_provider(), sender or default_sender()
    if first := in_place_of or replacement_for:
        given = given.as_piece(first.piece, first.pieces)
        allow_duplicate |= bool(replacement_for or first.replacement_for_id)  # The lost parcel keeps the reference.
    if replacement_for and given.is_return:
        raise Invalid({"is_return": _("A replacement goes to the customer, so it cannot be a return.")})
    if given.items and not (given.customs or given.more_boxes):
        given = replace(given, customs=customs.draft_from_items(given.items, weight_g=given.weight_g, sender=sender))
    shipments = build_shipments(given, sender, provider)
    shared: dict[str, Any] = {"sender": sender, "allow_duplicate": allow_duplicate, "created_by": actor}
    if in_place_of:
        shared |= {field: getattr(in_place_of, field) for field in RESHIP_KEEPS} | {"replaces": in_place_of}
    elif replacement_for:
        shared |= {field: getattr(replacement_for, field) for field in REPLACEMENT_KEEPS}
        shared["replacement_for"] = replacement_for
    elif len(shipments) > 1:
        shared["consignment"] = uuid.uuid4()
    boxes = [Package(**shared | given.package_fields) for _shipment in shipments]
    if idempotency_key:
        boxes[0].request_key, boxes[0].request_digest = idempotency_key.key, idempotency_key.digest
    try:
        _save_boxes(boxes, shipments, provider)
    except (AlreadyReshipped, Duplicate, IntegrityError) as error:
        # A copy of this request, or another with its reference, may have been stored first.
        if idempotency_key and (existing := idempotency_key.find_existing(Package)):
            return existing
        if isinstance(error, IntegrityError):
            refuse_duplicate(shipments[0], boxes[0], allowed=allow_duplicate)
        raise
    remember_codes(shipments)
    return boxes[0]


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
    """`editing.fix` the package, start the purchases of its boxes, and wait for them."""
    editing.fix(
        package,
        given,
        label_id=label_id,
        provider=provider,
        sender=sender,
        allow_duplicate=allow_duplicate,
        actor=actor,
    )
    waiting.start_and_wait(Label.objects.filter(pk__in=package.boxes.values("label")), waiting.WAIT_S)
    return package.boxes.get(pk=package.pk)


def start_and_wait(package: Package, wait: float = waiting.WAIT_S) -> Package:
    """Start the calls for a pending label, and return the package as it stands afterwards."""
    if package.status != Status.PENDING:
        return package
    waiting.start_and_wait(Label.objects.filter(package=package), wait)
    return Package.objects.with_label().get(pk=package.pk)


def default_provider() -> Provider:
    if found := _first_provider():
        return found[0]
    raise Invalid({"provider": _("No label provider is set up yet. An admin can add one.")})


def default_sender() -> Sender:
    if found := _first_sender():
        return found[0]
    raise Invalid({"sender": _("No sender address is set up yet. An admin can add one.")})


def _save_boxes(boxes: Sequence[Package], shipments: Sequence[Shipment], provider: Provider) -> None:
    first = boxes[0]
    with transaction.atomic():
        lock_references()
        if first.replaces:
            lock_for_reshipping(first.replaces)
        elif first.replacement_for:
            lock_for_replacing(first.replacement_for)
        refuse_duplicate(shipments[0], first, allowed=first.allow_duplicate)
        labels = intake.submit(shipments, provider, group=first.batch_id, urgent=True, actor=first.created_by)
        for package, shipment, label in zip(boxes, shipments, labels, strict=True):
            package.copy_from_shipment(shipment)
            package.label, package.status = label, label.status
            package.save()
        packages_stored.send(Package, packages=boxes, labels=labels)
        package_registered.send(Package, package=first)
        restore_gap.hold_if_it_may_repeat(boxes)
