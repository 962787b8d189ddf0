"""What a provider thinks of an address. It is advice: nothing waits for it or depends on it."""

import hashlib
from dataclasses import dataclass, replace
from operator import methodcaller

from django.core.cache import cache

from labels.models import Provider
from labels.providers.base import Adapter, AddressAdvice
from labels.providers.connection import storable
from labels.resilience.reads import read_all
from labels.shipment import Address
from packages_app.validation import clean_address
from packages_app.validation.text import folded

PLACE = ("street1", "number", "street2", "district", "city", "state", "postal_code")
KEPT_S = 600  # Some providers charge for each check.


@dataclass(frozen=True, slots=True)
class Advice:
    deliverable: bool
    remarks: str
    suggestion: Address | None
    changes: dict[str, str]


def check_address(address: Address, provider: Provider) -> Advice | None:
    if provider.adapter.check_address is Adapter.check_address:
        return None
    key = f"advice:{provider.account}:{hashlib.sha256(repr(_place(address)).encode()).hexdigest()}"
    said: AddressAdvice | None = cache.get(key)
    if said is None:
        [answer] = read_all([(provider, methodcaller("check_address", address))])
        if (said := answer.value) is None:
            return None
        cache.set(key, said, KEPT_S)
    changes = _changes(address, said.suggestion) if said.suggestion else {}
    return Advice(
        said.deliverable, storable(said.remarks, 300), replace(address, **changes) if changes else None, changes
    )


def _place(address: Address) -> list[str]:
    return [folded(getattr(address, field)) for field in (*PLACE, "country")]


def _changes(address: Address, suggestion: Address) -> dict[str, str]:
    """Capitals and punctuation alone are not worth an operator's time."""
    tidy = clean_address(address.to_json() | {field: getattr(suggestion, field) for field in PLACE})[0]
    return {} if _place(tidy) == _place(address) else {field: getattr(tidy, field) for field in PLACE}
