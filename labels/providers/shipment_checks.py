"""Check, without making a call, that a provider can make a printable label for a shipment."""

from labels import documents
from labels.models import Provider
from labels.shipment import Shipment


def shipment_problems(provider: Provider, shipment: Shipment) -> dict[str, str]:
    """Error messages by field, such as `recipient.street1`."""
    adapter = provider.adapter
    return (documents.check_fits(shipment) if adapter.may_draw else {}) | adapter.check_shipment(shipment)
