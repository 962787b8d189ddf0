"""Check, without making a call, that a provider can make a printable label for a shipment."""

from labels import documents
from labels.models import Provider
from labels.shipment import Address, Shipment


def shipment_problems(provider: Provider, shipment: Shipment) -> dict[str, str]:
    """Error messages by field, such as `recipient.street1`."""
    adapter = provider.adapter
    return (documents.check_fits(shipment) if adapter.may_draw else {}) | adapter.check_shipment(shipment)


def sender_problems(provider: Provider, sender: Address) -> list[str]:
    """What would stop an ordinary domestic package from this sender."""
    problems = provider.adapter.check_shipment(Shipment(reference="", sender=sender, recipient=sender, weight_g=1))
    return [message for field, message in problems.items() if field.startswith("sender.")]
