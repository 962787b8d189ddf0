"""What a provider said about an order's address."""

import hashlib
from dataclasses import dataclass, field

from labels.shipment import Address
from packages_app.validation.text import folded

LOCATION_FIELDS = ("street1", "number", "street2", "district", "city", "state", "postal_code")


def location_key(address: Address) -> str:
    """The same for addresses that differ only in their contact, case, accents or punctuation."""
    parts = [folded(getattr(address, name)) for name in (*LOCATION_FIELDS, "country")]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@dataclass(frozen=True, slots=True, kw_only=True)
class AddressCheck:
    location: str  # The `location_key` of the address that was checked.
    provider: str
    deliverable: bool
    remarks: str = ""
    changes: dict[str, str] = field(default_factory=dict)  # The suggested address, by field.
    residential: bool | None = None
