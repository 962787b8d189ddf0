"""Whether two records are for the same customer, or the same address."""

import hashlib

from django.utils.crypto import salted_hmac

from labels.shipment import Address
from packages_app.models.order import customer_key
from packages_app.validation import clean_address
from packages_app.validation.text import folded

CustomerKey = tuple[str, str, str]  # Name, street and postcode.
MOST_PARTS = 2


def parts_in_common(one: CustomerKey, other: CustomerKey) -> int:
    return sum(bool(mine) and mine == theirs for mine, theirs in zip(one, other, strict=True))


def is_same_customer(one: CustomerKey, other: CustomerKey) -> bool:
    """Enough for records that share a reference: a customer may move, or have the parcel sent in another name."""
    return one == other or (bool(one[0]) and one[0] == other[0]) or parts_in_common(one, other) >= MOST_PARTS


def erased_customer_key(customer: CustomerKey) -> str:
    """Recognizes a customer who was erased, without naming them."""
    return salted_hmac("erased customer", repr(customer)).hexdigest()


def is_same_destination(one: Address, other: Address) -> bool:
    """Whether a label for one would do for the other. A phone number or a state's spelling makes no difference."""
    return destination_key(one) == destination_key(other)


def destination_key(given: Address) -> tuple[str, ...]:
    address, _problems = clean_address(given.to_json())
    rest = (f"{address.street1}{address.number}{address.street2}", address.city, address.state, address.country)
    return *customer_key(address)[::2], *map(folded, rest)


def destination_digest(address: Address) -> str:
    return hashlib.blake2b(repr(destination_key(address)).encode(), digest_size=8).hexdigest()
