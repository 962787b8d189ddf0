"""Validation before money: from what was typed or sent to a shipment that is known to print."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from labels.models import Provider
from labels.providers.shipment_checks import shipment_problems
from labels.shipment import CHEAPEST, FASTEST, MAX_NOTES, Money, Shipment
from packages_app.models import Sender
from packages_app.packages.customs import inspect_customs
from packages_app.validation import MAX_LENGTH_MM, MAX_LENGTHS, MAX_WEIGHT_G, clean_address, clean_text

SIZES = ("length_mm", "width_mm", "height_mm")
MAX_BOXES = 30
TEXT_LENGTHS = {"reference": MAX_LENGTHS["reference"], "service": MAX_LENGTHS["service"], "invoice_number": 60}
MAX_NOTE_LENGTH = 100
OF_ONE_BOX = ("weight_g", *SIZES, "customs", "quoted")


class Invalid(Exception):
    """`problems` maps a field, such as `recipient.postal_code`, to what is wrong with it."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(" ".join(f"{field}: {message}" for field, message in problems.items()))
        self.problems = problems


def build_shipment(details: Mapping[str, Any], sender: Sender, provider: Provider) -> Shipment:
    shipment, problems = inspect_shipment(details, sender, provider)
    if problems:
        raise Invalid(problems)
    return shipment


def build_shipments(details: Mapping[str, Any], sender: Sender, provider: Provider) -> list[Shipment]:
    """One for `details`, and one for each of its `more_boxes`, whose problems start like `more_boxes.0.`."""
    if not (more := details.get("more_boxes")):
        return [build_shipment(details, sender, provider)]
    if len(more) >= MAX_BOXES:
        raise Invalid({"more_boxes": _("Register at most %(limit)s boxes at once.") % {"limit": MAX_BOXES}})
    shipments, problems = [], {}
    for piece, box in enumerate([details, *more], 1):
        own = {field: box.get(field) for field in OF_ONE_BOX} | {"piece": piece, "pieces": len(more) + 1}
        shipment, found = inspect_shipment({**details, **own}, sender, provider)
        shipments.append(shipment)
        for path, words in found.items():
            is_own = piece > 1 and path.partition(".")[0] in OF_ONE_BOX
            problems[f"more_boxes.{piece - 2}.{path}" if is_own else path] = words
    if problems:
        raise Invalid(problems)
    return shipments


def inspect_shipment(details: Mapping[str, Any], sender: Sender, provider: Provider) -> tuple[Shipment, dict[str, str]]:
    """The tidied shipment, and its problems by field. In both `details` and problems, `recipient` is the customer."""
    customer, address_problems = clean_address(details["recipient"])
    problems = {f"recipient.{field}": message for field, message in address_problems.items()}

    texts: dict[str, Any] = {field: clean_text(details.get(field) or "") for field in TEXT_LENGTHS}
    for field, text in texts.items():
        if len(text) > TEXT_LENGTHS[field]:
            problems[field] = _("Use at most %(limit)s characters.") % {"limit": TEXT_LENGTHS[field]}
    if (word := texts["service"].casefold()) in (CHEAPEST, FASTEST):
        texts["service"] = word
    notes = tuple(filter(None, map(clean_text, details.get("notes") or ())))
    if len(notes) > MAX_NOTES or any(len(note) > MAX_NOTE_LENGTH for note in notes):
        words = _("Use at most %(lines)s lines of %(limit)s characters.")
        problems["notes"] = words % {"lines": MAX_NOTES, "limit": MAX_NOTE_LENGTH}

    if details["weight_g"] is None:
        problems["weight_g"] = _("Give the weight.")
    elif not 0 < details["weight_g"] <= MAX_WEIGHT_G:
        problems["weight_g"] = _("Give a weight from 1 to %(limit)s g.") % {"limit": MAX_WEIGHT_G}
    sizes: dict[str, Any] = {field: details.get(field) for field in SIZES}
    problems |= size_problems(sizes)

    weight_g, quote, is_return = details["weight_g"], details.get("quoted"), bool(details.get("is_return"))
    origin, recipient = (customer, sender.address) if is_return else (sender.address, customer)
    customs, customs_problems = inspect_customs(details.get("customs"), provider, origin, recipient, weight_g)
    quoted = Money.from_json(quote) if quote else None
    shipment = Shipment(
        sender=origin,
        recipient=recipient,
        weight_g=weight_g,
        customs=customs,
        quoted=quoted,
        notes=notes,
        is_return=is_return,
        piece=details.get("piece", 1),
        pieces=details.get("pieces", 1),
        **texts,
        **sizes,
    )
    unfit = {
        _other_end(path) if is_return else path: words for path, words in shipment_problems(provider, shipment).items()
    }
    return shipment, unfit | problems | customs_problems


def _other_end(path: str) -> str:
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
            problems[field] = _("Give a size from 1 to %(limit)s mm.") % {"limit": MAX_LENGTH_MM}
    return problems
