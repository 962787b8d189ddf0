"""Recipients to suggest. The form's are entries of their own; batches' and the API's are read from their packages."""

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
SHORTEST = 2
SHOWN = 6
NAMESAKES = 20  # How many of one name's latest packages are looked through for different addresses.
TRUSTED = (Status.READY, Status.PENDING)  # A refused or voided package may well have had the wrong address.


def key_of(address: Address) -> str:
    who = (address.name or address.company, address.street1 + address.number, address.street2, address.postal_code)
    return hashlib.blake2b(repr([folded(part) for part in who]).encode(), digest_size=16).hexdigest()


def add(package: Package) -> None:
    key, keys = key_of(package.recipient), {column: getattr(package, column) for column in COLUMNS}
    Contact.objects.filter(package=package).exclude(key=key).update(package=None)  # Its address was corrected.
    _save(Contact(key=key, package=package, **keys), ["package", *COLUMNS])


def forget(package: Package) -> None:
    """Until something new is sent there. The packages themselves stay as they are."""
    _save(Contact(key=key_of(package.recipient), forgotten_at=timezone.now()), ["package", "forgotten_at", *COLUMNS])


def _save(contact: Contact, fields: list[str]) -> None:
    Contact.objects.bulk_create([contact], update_conflicts=True, unique_fields=["key"], update_fields=fields)


def suggest(text: str) -> list[Package]:
    """The latest package of each recipient whose name, last name, company or postcode starts so, newest first."""
    if len(start := search_key(text)) < SHORTEST:
        return []
    ids = {pk for column in COLUMNS for find in (_learnt, _shipped) for pk in find(column, start)}
    latest: dict[str, Package] = {}
    for package in Package.objects.filter(pk__in=ids).defer("items", "customs").order_by("-pk"):
        if package.status in TRUSTED and not package.is_return and package.piece == 1:
            latest.setdefault(key_of(package.recipient), package)
    forgotten = dict(Contact.objects.filter(key__in=latest).values_list("key", "forgotten_at"))
    kept = [package for key, package in latest.items() if not (at := forgotten.get(key)) or package.created_at > at]
    return kept[:SHOWN]


def _learnt(column: str, start: str) -> Iterator[int]:
    # By a sum, lest the database walk the index of packages in place of this column's.
    contacts = Contact.objects.filter(starts_with(column, start)).order_by((F("package") + 0).desc(nulls_last=True))
    yield from filter(None, contacts.values_list("package", flat=True)[: SHOWN * 2])


def _shipped(column: str, start: str) -> Iterator[int]:
    """The first few names in the index's own order, which costs the same however many packages match."""
    onwards = Package.objects.filter(**{f"{column}__gte": start}).order_by(column).values_list(column, flat=True)
    for name in takewhile(lambda name: name.startswith(start), onwards.distinct()[:SHOWN]):
        yield from Package.objects.filter(**{column: name}).order_by("-pk").values_list("pk", flat=True)[:NAMESAKES]
