"""Asking a provider to check addresses. The result is only shown; registering never waits for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import methodcaller

from django.core.cache import cache

from labels.models import Provider
from labels.providers.base import Adapter, AddressAdvice
from labels.providers.connection import storable
from labels.resilience.reads import ReadResult, read_all
from labels.shipment import Address
from packages_app.models.address_check import LOCATION_FIELDS, location_key
from packages_app.validation import clean_address

CACHE_S = 600  # Some providers charge for each check.


@dataclass(frozen=True, slots=True)
class AddressCheckResult:
    deliverable: bool
    remarks: str
    suggestion: Address | None
    changes: dict[str, str]
    residential: bool | None


def checks_addresses(provider: Provider) -> bool:
    return provider.adapter.check_address is not Adapter.check_address


def check_address(address: Address, provider: Provider) -> AddressCheckResult | None:
    advice = ask([address], provider)[0].value if checks_addresses(provider) else None
    return interpret(address, advice) if advice else None


def ask(addresses: Sequence[Address], provider: Provider) -> list[ReadResult]:
    """All at once, under one deadline. A result's value is an `AddressAdvice`."""
    keys = [f"advice:{provider.account}:{location_key(address)}" for address in addresses]
    results = {key: ReadResult(advice) for key, advice in cache.get_many(keys).items()}
    unknown = {key: address for key, address in zip(keys, addresses, strict=True) if key not in results}
    reads = [(provider, methodcaller("check_address", address)) for address in unknown.values()]
    answers = dict(zip(unknown, read_all(reads), strict=True))
    cache.set_many({key: answer.value for key, answer in answers.items() if answer.value}, CACHE_S)
    results |= answers
    return [results[key] for key in keys]


def interpret(address: Address, advice: AddressAdvice) -> AddressCheckResult:
    changes = _changes(address, advice.suggestion) if advice.suggestion else {}
    suggestion = replace(address, **changes) if changes else None
    remarks = storable(advice.remarks, 300)
    return AddressCheckResult(advice.deliverable, remarks, suggestion, changes, advice.residential)


def residential_token(residential: bool | None, address: Address) -> str:
    """Carries a check's answer through the form, and holds only for the address that was checked."""
    return "" if residential is None else f"{residential}:{location_key(address)}"


def read_residential(token: str, address: Address) -> bool | None:
    return {residential_token(answer, address): answer for answer in (True, False)}.get(token)


def _changes(address: Address, suggestion: Address) -> dict[str, str]:
    """The suggested fields, or none if they differ only in case, accents or punctuation."""
    cleaned = clean_address(address.to_json() | {field: getattr(suggestion, field) for field in LOCATION_FIELDS})[0]
    is_same = location_key(cleaned) == location_key(address)
    return {} if is_same else {field: getattr(cleaned, field) for field in LOCATION_FIELDS}
