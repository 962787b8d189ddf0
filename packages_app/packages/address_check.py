"""Asking a provider to check an address. The result is only shown; registering never waits for it."""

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

LOCATION_FIELDS = ("street1", "number", "street2", "district", "city", "state", "postal_code")
CACHE_S = 600  # Some providers charge for each check.


@dataclass(frozen=True, slots=True)
class AddressCheckResult:
    deliverable: bool
    remarks: str
    suggestion: Address | None
    changes: dict[str, str]


def check_address(address: Address, provider: Provider) -> AddressCheckResult | None:
    if provider.adapter.check_address is Adapter.check_address:
        return None
    key = f"advice:{provider.account}:{hashlib.sha256(repr(_location_key(address)).encode()).hexdigest()}"
    advice: AddressAdvice | None = cache.get(key)
    if advice is None:
        [answer] = read_all([(provider, methodcaller("check_address", address))])
        if (advice := answer.value) is None:
            return None
        cache.set(key, advice, CACHE_S)
    changes = _changes(address, advice.suggestion) if advice.suggestion else {}
    return AddressCheckResult(
        advice.deliverable, storable(advice.remarks, 300), replace(address, **changes) if changes else None, changes
    )


def _location_key(address: Address) -> list[str]:
    return [folded(getattr(address, field)) for field in (*LOCATION_FIELDS, "country")]


def _changes(address: Address, suggestion: Address) -> dict[str, str]:
    """The suggested fields, or none if they differ only in case, accents or punctuation."""
    cleaned = clean_address(address.to_json() | {field: getattr(suggestion, field) for field in LOCATION_FIELDS})[0]
    return (
        {}
        if _location_key(cleaned) == _location_key(address)
        else {field: getattr(cleaned, field) for field in LOCATION_FIELDS}
    )
