"""Validating a `ShipmentInput` into a `Shipment` that the provider can print, before anything is bought."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from labels.models import Provider
from labels.providers.shipment_checks import shipment_problems
from labels.shipment import CHEAPEST, FASTEST, MAX_NOTES, Shipment
from labels.units import format_size, format_weight
from packages_app.models import Sender
from packages_app.packages.customs import needs_contents, validate_contents, validate_customs
from packages_app.packages.options import clean_options, with_tax_numbers
from packages_app.packages.shipment_input import BOX_FIELDS, ShipmentInput
from packages_app.packages.tariff_codes import with_known_codes
from packages_app.validation import MAX_LENGTH_MM, MAX_LENGTHS, MAX_WEIGHT_G, Invalid, clean_address, clean_text

SIZES = ("length_mm", "width_mm", "height_mm")
MAX_BOXES = 30
TEXT_LENGTHS = {"reference": MAX_LENGTHS["reference"], "service": MAX_LENGTHS["service"], "invoice_number": 60}
MAX_NOTE_LENGTH = 100


def build_shipment(given: ShipmentInput, sender: Sender, provider: Provider) -> Shipment:
    shipment, problems = validate_shipment(with_known_codes(given), sender, provider)
    if problems:
        raise Invalid(problems)
    return shipment


def build_shipments(given: ShipmentInput, sender: Sender, provider: Provider) -> list[Shipment]:
    shipments, problems = validate_boxes(with_known_codes(given), sender, provider)
    if problems:
        raise Invalid(problems)
    return shipments


def validate_boxes(given: ShipmentInput, sender: Sender, provider: Provider) -> tuple[list[Shipment], dict[str, str]]:
    """One shipment for each box. The problems of a further box have paths like `more_boxes.0.weight_g`."""
    shipments, problems = [], {}
    if len(given.more_boxes) >= MAX_BOXES:
        problems["more_boxes"] = _("Register at most %(limit)s boxes at once.") % {"limit": MAX_BOXES}
        given = given.as_piece(1, 1)
    for piece, box in enumerate(given.split_boxes(), 1):
        shipment, box_problems = validate_shipment(box, sender, provider)
        shipments.append(shipment)
        for path, message in box_problems.items():
            is_box_problem = piece > 1 and path.partition(".")[0] in BOX_FIELDS
            problems[f"more_boxes.{piece - 2}.{path}" if is_box_problem else path] = message
    return shipments, problems


def validate_shipment(given: ShipmentInput, sender: Sender, provider: Provider) -> tuple[Shipment, dict[str, str]]:
    """The cleaned shipment, and its problems by field. In the problems, `recipient` is always the customer."""
    customer, address_problems = clean_address(given.recipient.to_json())
    problems = {f"recipient.{field}": message for field, message in address_problems.items()}

    texts: dict[str, Any] = {field: clean_text(getattr(given, field)) for field in TEXT_LENGTHS}
    for field, text in texts.items():
        if len(text) > TEXT_LENGTHS[field]:
            problems[field] = _("Use at most %(limit)s characters.") % {"limit": TEXT_LENGTHS[field]}
    if (word := texts["service"].casefold()) in (CHEAPEST, FASTEST):
        texts["service"] = word
    notes = tuple(filter(None, map(clean_text, given.notes)))
    if len(notes) > MAX_NOTES or any(len(note) > MAX_NOTE_LENGTH for note in notes):
        message = _("Use at most %(lines)s lines of %(limit)s characters.")
        problems["notes"] = message % {"lines": MAX_NOTES, "limit": MAX_NOTE_LENGTH}

    if given.weight_g is None:
        problems["weight_g"] = _("Give the weight.")
    elif not 0 < given.weight_g <= MAX_WEIGHT_G:
        problems["weight_g"] = _("Give a weight above zero, up to %(limit)s.") % {"limit": format_weight(MAX_WEIGHT_G)}
    sizes: dict[str, Any] = {field: getattr(given, field) for field in SIZES}
    problems |= size_problems(sizes)

    is_return = given.is_return
    origin, recipient = (customer, sender.address) if is_return else (sender.address, customer)
    # Items that were typed before the invoice was given are kept, and still need no weight or origin.
    has_typed_items = given.customs and given.customs.lines and not given.customs.drafted
    if needs_contents(provider, origin, recipient, "" if has_typed_items else texts["invoice_number"]):
        customs, customs_problems = validate_contents(given.customs, origin)
    else:
        customs, customs_problems = validate_customs(given.customs, provider, origin, recipient, given.weight_g)
    options, option_problems = clean_options(given.options, origin, recipient)
    shipment = Shipment(
        sender=origin,
        recipient=recipient,
        weight_g=given.weight_g,  # type: ignore[arg-type]  # None only when `problems` says so.
        customs=customs,
        quoted=given.quoted,
        price_unseen=given.price_unseen,
        highest_shown=given.highest_shown,
        notes=notes,
        options=options,
        residential=given.residential,
        is_return=is_return,
        piece=given.piece,
        pieces=given.pieces,
        **texts,
        **sizes,
    )
    shipment = with_tax_numbers(shipment, sender, provider)
    provider_problems = {
        _swap_role(path) if is_return else path: message
        for path, message in shipment_problems(provider, shipment).items()
    }
    return shipment, provider_problems | problems | customs_problems | option_problems


def _swap_role(path: str) -> str:
    role, dot, field = path.partition(".")
    return {"sender": "recipient", "recipient": "sender"}.get(role, role) + dot + field


def size_problems(sizes: Mapping[str, int | None]) -> dict[str, str]:
    if all(size is None for size in sizes.values()):
        return {}
    problems = {}
    for field, size in sizes.items():
        if size is None:
            problems[field] = _("Give all three sizes, or none.")
        elif not 0 < size <= MAX_LENGTH_MM:
            problems[field] = _("Give a size above zero, up to %(limit)s.") % {"limit": format_size([MAX_LENGTH_MM])}
    return problems
