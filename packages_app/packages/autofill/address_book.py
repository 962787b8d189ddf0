"""Recipients to suggest. The form saves a `Contact`; recipients of batches and the API are read from packages."""

import hashlib
from collections.abc import Iterator
from itertools import takewhile

from django.db.models import F
from django.utils import timezone

from labels.models import Status
from labels.shipment import Address
from packages_app.models import Contact, Package
from packages_app.models.package import search_key, starts_with
from packages_app.validation.text import folded

COLUMNS = ("search_name", "search_surname", "search_company", "search_postcode")
MIN_QUERY_LENGTH = 2
MAX_SUGGESTIONS = 6
PACKAGES_PER_NAME = 20  # How many of one name's latest packages are looked through for different addresses.
SUGGESTED_STATUSES = (Status.READY, Status.PENDING)  # A refused or voided package may well have had the wrong address.


def contact_key(address: Address) -> str:
    identity = (address.name or address.company, address.street1 + address.number, address.street2, address.postal_code)
    return hashlib.blake2b(repr([folded(part) for part in identity]).encode(), digest_size=16).hexdigest()


def add(package: Package) -> None:
    key, keys = contact_key(package.recipient), {column: getattr(package, column) for column in COLUMNS}
    Contact.objects.filter(package=package).exclude(key=key).update(package=None)  # Its address was corrected.
    _save(Contact(key=key, package=package, **keys), ["package", *COLUMNS])


def forget(package: Package) -> None:
    """Stop suggesting this address until a new package is sent to it. No package is changed."""
    _save(
        Contact(key=contact_key(package.recipient), forgotten_at=timezone.now()), ["package", "forgotten_at", *COLUMNS]
    )


def _save(contact: Contact, fields: list[str]) -> None:
    Contact.objects.bulk_create([contact], update_conflicts=True, unique_fields=["key"], update_fields=fields)


def suggest(text: str) -> list[Package]:
    """The latest package of each recipient whose name, last name, company or postcode has this prefix, newest first."""
    if len(prefix := search_key(text)) < MIN_QUERY_LENGTH:
        return []
    ids = {pk for column in COLUMNS for find in (_from_contacts, _from_packages) for pk in find(column, prefix)}
    latest: dict[str, Package] = {}
    for package in Package.objects.filter(pk__in=ids).defer("items", "customs").order_by("-pk"):
        if package.status in SUGGESTED_STATUSES and not package.is_return and package.piece == 1:
            latest.setdefault(contact_key(package.recipient), package)
    forgotten = dict(Contact.objects.filter(key__in=latest).values_list("key", "forgotten_at"))
    kept = [package for key, package in latest.items() if not (at := forgotten.get(key)) or package.created_at > at]
    return kept[:MAX_SUGGESTIONS]


def _from_contacts(column: str, prefix: str) -> Iterator[int]:
    # Ordering by `package + 0` keeps the planner on this column's index instead of the package index.
    contacts = Contact.objects.filter(starts_with(column, prefix)).order_by((F("package") + 0).desc(nulls_last=True))
    yield from filter(None, contacts.values_list("package", flat=True)[: MAX_SUGGESTIONS * 2])


def _from_packages(column: str, prefix: str) -> Iterator[int]:
    """The first few names in the index's own order, which costs the same however many packages match."""
    names = Package.objects.filter(**{f"{column}__gte": prefix}).order_by(column).values_list(column, flat=True)
    for name in takewhile(lambda name: name.startswith(prefix), names.distinct()[:MAX_SUGGESTIONS]):
        yield from (
            Package.objects.filter(**{column: name}).order_by("-pk").values_list("pk", flat=True)[:PACKAGES_PER_NAME]
        )
