"""Registering and correcting a package: the one path behind the form, the API and the demo."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from labels.models import Label, Provider, Status
from labels.purchase import actions, intake, waiting
from labels.shipment import Shipment
from packages_app.models import Batch, Package, Sender
from packages_app.models.package import LIVE, search_key
from packages_app.packages.shipments import Invalid, build_shipment, build_shipments
from packages_app.signals import packages_stored

Registered = TypeVar("Registered", Package, Batch)
INHERITED = ("items", "shipping_method", "batch_id", "row", "consignment")  # By a package that takes another's place.


class Duplicate(Exception):
    def __init__(self, earlier: Package) -> None:
        super().__init__(
            _("The reference %(reference)s is already registered as package %(number)s.")
            % {"reference": earlier.reference, "number": earlier.pk}
        )
        self.earlier = earlier


class KeyReused(Exception):
    """The request's key was used before, for something else."""


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Once:
    """Marks a request, so that however often it arrives it registers one package."""

    key: uuid.UUID
    digest: str

    @classmethod
    def of(cls, key: object, content: object) -> Self:
        return cls(uuid.UUID(_digest(key)[:32]), _digest(content))

    def earlier(self, model: type[Registered]) -> Registered | None:
        for found in model._default_manager.filter(request_key=self.key):
            if found.request_digest != self.digest:
                raise KeyReused
            return found
        return None


def register(
    details: Mapping[str, Any],
    *,
    provider: Provider | None = None,
    sender: Sender | None = None,
    allow_duplicate: bool = False,
    actor: str = "",
    once: Once | None = None,
    in_place_of: Package | None = None,
    wait: float = waiting.WAIT_S,
) -> Package:
    """Store a package with its label, start the purchase and wait for it up to `wait` seconds.

    `details` has `reference`, `recipient` (a mapping), `weight_g`, and optionally the three sizes, `service`,
    `customs`, `quoted`, `invoice_number`, `notes` (a list), `is_return` and `more_boxes`: a list with each further
    box's `weight_g`, sizes and `customs`. The first box is returned, and its `boxes` has them all.
    Raises Invalid, Duplicate or KeyReused, and then nothing is stored. Call it outside any transaction.
    """
    package = once.earlier(Package) if once else None
    if package is None:
        provider, sender = provider or default_provider(), sender or default_sender()
        shipments = build_shipments(_as_the_box(details, in_place_of) if in_place_of else details, sender, provider)
        shared: dict[str, Any] = {"sender": sender, "allow_duplicate": allow_duplicate, "created_by": actor}
        if in_place_of:
            shared |= {field: getattr(in_place_of, field) for field in INHERITED}
        elif len(shipments) > 1:
            shared["consignment"] = uuid.uuid4()
        boxes = [Package(**shared) for _shipment in shipments]
        package = boxes[0]
        if once:
            package.request_key, package.request_digest = once.key, once.digest
        try:
            _store(boxes, shipments, provider)
        except (Duplicate, IntegrityError):
            # A copy of this request, or another with its reference, may have got there first.
            if not (package := once.earlier(Package) if once else None):
                _refuse_duplicate(shipments[0], boxes[0], allow_duplicate)
                raise
    if package.consignment and not in_place_of:
        waiting.start_and_wait(Label.objects.filter(package__consignment=package.consignment), wait)
        return package.boxes.get(pk=package.pk)
    return carry_on(package, wait)


def _as_the_box(details: Mapping[str, Any], package: Package) -> dict[str, Any]:
    return {**details, "piece": package.piece, "pieces": package.pieces, "more_boxes": ()}


def correct(
    package: Package,
    details: Mapping[str, Any],
    *,
    label_id: int | None,
    provider: Provider,
    sender: Sender,
    allow_duplicate: bool,
    actor: str,
) -> Package:
    """Replace the unbought label that the operator was looking at, or give a batch's bad row its first.

    Raises Invalid, Duplicate or NotPossible.
    """
    shipment = build_shipment(_as_the_box(details, package), sender, provider)
    same_reference = (shipment.reference, shipment.is_return) == (package.reference, package.is_return)
    same_reference &= package.label is not None or package.allow_duplicate
    try:
        with transaction.atomic():
            label = _next_label(package, label_id, shipment, provider, actor)
            _refuse_duplicate(shipment, package, allow_duplicate or same_reference)
            package.allow_duplicate = allow_duplicate or (same_reference and package.allow_duplicate)
            package.sender, package.label, package.status = sender, label, label.status
            package.problems, package.typed = {}, {}
            package.describe(shipment)
            package.save()
            packages_stored.send(Package, packages=[package], labels=[label])
    except IntegrityError:
        _refuse_duplicate(shipment, package, allow_duplicate)
        raise
    except actions.NotPossible:
        package = Package.objects.with_label().get(pk=package.pk)
        sent_twice = package.label and package.label.pk != label_id and package.label.shipment == shipment
        if not sent_twice:
            raise
    return carry_on(package)


def _next_label(package: Package, seen_id: int | None, shipment: Shipment, provider: Provider, actor: str) -> Label:
    if package.label and package.label.pk == seen_id:
        return actions.replace(package.label, shipment, provider, actor)
    if package.label is None and _bad_row(package).select_for_update().exists():
        return intake.submit([shipment], provider, group=package.batch_id, urgent=True, actor=actor)[0]
    raise actions.NotPossible(_("Someone else changed this package while you were editing it."))


def _bad_row(package: Package) -> QuerySet[Package]:
    return Package.objects.filter(pk=package.pk, label=None, status=Status.NEEDS_ATTENTION)


def cancel(package: Package, actor: str) -> None:
    """Cancel it, or void its label if that was bought."""
    if package.label is None and not _bad_row(package).update(status=Status.CANCELLED):
        package.refresh_from_db()  # It was fixed meanwhile.
    if package.label:
        actions.cancel(package.label, actor)


def carry_on(package: Package, wait: float = waiting.WAIT_S) -> Package:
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
            package.describe(shipment)
            package.label, package.status = label, label.status
            package.save()
        packages_stored.send(Package, packages=boxes, labels=labels)


def _with_reference(key: str, reference: str) -> QuerySet[Package]:
    alike = Package.objects.filter(search_reference=key, reference=reference).order_by("-pk")
    return alike.only("reference", "status", "label", "piece", "consignment", "is_return")


def _refuse_duplicate(shipment: Shipment, package: Package, allowed: bool) -> None:
    """Its fellow boxes are no duplicates, and returns are compared only with returns."""
    if shipment.reference and not allowed:
        # The status is checked here, lest the database choose the status index over the reference's.
        for other in _with_reference(search_key(shipment.reference), shipment.reference):
            is_fellow = (
                package.consignment and other.consignment == package.consignment and other.piece != shipment.piece
            )
            if other.status in LIVE and other.label_id and other.is_return == shipment.is_return and not is_fellow:
                raise Duplicate(other)
