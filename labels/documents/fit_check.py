"""Find out, before anything is bought, whether a shipment's text will print in full."""

from functools import lru_cache

from django.utils.translation import gettext as _

from labels.documents import layout
from labels.documents.fonts import unprintable_characters
from labels.documents.typesetting import Box, Line, fit
from labels.shipment import MAX_NOTES, Address, Shipment

_CHARACTERS_SHOWN = 5


def check_fits(shipment: Shipment) -> dict[str, str]:
    """Problems by field name, such as "recipient.city". Empty if all the text prints in full."""
    problems = check_address_fits(shipment.sender, "sender") | check_address_fits(shipment.recipient, "recipient")
    for field, box in (("reference", layout.REFERENCE), ("service", layout.service_box(shipment))):
        if text := getattr(shipment, field):
            problems |= _check_text(field, text, layout.bold_text(text), box)
    if number := shipment.invoice_number:
        problems |= _check_text("invoice_number", number, layout.invoice_text(shipment), layout.INVOICE)
    if shipment.notes:
        problems |= _check_notes(shipment)
    return problems


def _check_text(field: str, text: str, lines: list[Line], box: Box) -> dict[str, str]:
    if characters := unprintable_characters(text):
        return {field: _unprintable_message(characters)}
    return {} if fit(lines, box) else {field: _("This is too long to fit on the label. Shorten it.")}


def _check_notes(shipment: Shipment) -> dict[str, str]:
    if not (lines := layout.notes_text(shipment)):
        return {}
    if len(lines) > MAX_NOTES:
        return {"notes": _("A label has room for %(limit)d lines of notes.") % {"limit": MAX_NOTES}}
    recipient, notes = layout.recipient_and_notes_boxes(len(lines))
    address = layout.address_text(shipment.recipient, shipment.sender.country)
    if not fit(address, recipient) and _address_fits(shipment.recipient, "recipient"):
        return {"notes": _("This address leaves no room for these notes. Shorten it, or use fewer lines.")}
    return _check_text("notes", " ".join(shipment.notes), lines, notes)


def check_address_fits(address: Address, role: str) -> dict[str, str]:
    """Problems of one address. `role` is "sender" or "recipient", and prefixes each field name."""
    if role == "sender" and _is_printable_sender(address):
        return {}
    if found := _unprintable_fields(address):
        return {f"{role}.{field}": _unprintable_message(characters) for field, characters in found.items()}
    if _address_fits(address, role):
        return {}
    longest = max(layout.PRINTED_FIELDS, key=lambda field: len(getattr(address, field)))
    return {f"{role}.{longest}": _("The address is too long to fit on the label. Shorten this or another line.")}


@lru_cache(maxsize=64)
def _is_printable_sender(sender: Address) -> bool:
    """Cached, because a batch has the same sender on every row."""
    return not _unprintable_fields(sender) and _address_fits(sender, "sender")


def _unprintable_fields(address: Address) -> dict[str, list[str]]:
    return {
        field: found for field in layout.PRINTED_FIELDS if (found := unprintable_characters(getattr(address, field)))
    }


def _address_fits(address: Address, role: str) -> bool:
    """Includes the country's name, so that the result is valid for any destination."""
    box = {"sender": layout.SENDER, "recipient": layout.RECIPIENT}[role]
    return fit(layout.address_text(address, emphasis=role == "recipient"), box) is not None


def _unprintable_message(characters: list[str]) -> str:
    shown = [c if c.isprintable() else f"U+{ord(c):04X}" for c in characters[:_CHARACTERS_SHOWN]]
    message = _("A label cannot print %(characters)s. Use Latin, Greek or Cyrillic letters.")
    return message % {"characters": " ".join(shown)}
