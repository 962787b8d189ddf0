"""Remove a package's recipient from everywhere that it is kept. Its reference, number, price and history stay."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from labels import clock
from labels.chunking import chunked_for_writing
from labels.manifests import actions as manifests
from labels.models import Attempt, CustomsForm, Event, Label, LabelFile, Manifest, PrintJob, Status, Tracking, Void
from labels.models.label import UNFINISHED
from labels.purchase.changes import Changes
from labels.shipment import Address, Shipment
from packages_app.models import Contact, MissingPackage, Order, Package, PackageWord, Printout, ShipDecision, Upload
from packages_app.packages.autofill.address_book import COLUMNS, contact_key
from packages_app.privacy import finding, orders, provider_errors
from packages_app.privacy.models import Erasure
from packages_app.signals import packages_erased

PACKAGES_PER_TRANSACTION = 200
ERASED_ADDRESS = Address(name=provider_errors.ERASED)
UNFINISHED_JOB_STATES = [PrintJob.State.WAITING, PrintJob.State.SENDING, PrintJob.State.UNSURE]


def erasable(packages: QuerySet[Package]) -> QuerySet[Package]:
    is_handed_out = Q(status=Status.READY) & ~Q(printed_at=None, loaded_at=None, fetched_at=None)
    return packages.filter(
        is_handed_out | Q(status__in=[Status.CANCELLED, Status.VOIDED]),
        ~Exists(Printout.objects.filter(package=OuterRef("pk"), job__state__in=UNFINISHED_JOB_STATES)),
        ~Exists(Void.objects.filter(label=OuterRef("label"), state=Void.State.WAITING)),
        ~Exists(Manifest.objects.filter(labels=OuterRef("label"), due_at__isnull=False)),
        erased_at=None,
        warning="",
    )


def reasons_to_keep(packages: Sequence[Package]) -> dict[int, str]:
    """Why each of these cannot be erased yet, by id. One that can is left out."""
    same = Package.objects.filter(pk__in=[package.pk for package in packages])
    free = set(erasable(same).values_list("pk", flat=True))
    return {package.pk: _reason_to_keep(package) for package in packages if package.pk not in free}


def _reason_to_keep(package: Package) -> str:
    if package.status in UNFINISHED:
        return _("its label is unfinished")
    if package.warning:
        return _("it is stopped until someone voids it or ships it anyway")
    if package.is_to_print and not package.fetched_at:
        return _("its label is not printed yet")
    if package.label and package.label.manifests.filter(due_at__isnull=False).exists():
        return _("its manifest is still being asked for")
    return _("a print job or a void is waiting")


class Erased(NamedTuple):
    package_ids: list[int]
    edits: int
    missing: int
    orders: int


def erase_recipient(
    ids: Sequence[int],
    actor: str,
    *,
    edit_ids: Sequence[int] = (),
    missing_ids: Sequence[int] = (),
    order_ids: Sequence[int] = (),
) -> Erased:
    """`edit_ids` are labels that an edit replaced, and `missing_ids` are rows of a restore's list."""
    missing = erase_missing(MissingPackage.objects.filter(pk__in=missing_ids))
    edits = _erase_edits(edit_ids)
    package_ids = erase(ids)
    erased_orders = orders.erase(_orders_of(package_ids), only_finished=True) + orders.erase(order_ids)
    done = Erased(package_ids, edits, missing, erased_orders)
    if any(done):
        Upload.objects.all().delete()
        forget_stray_contacts()
        Erasure.objects.create(actor=actor, package_ids=done.package_ids)
    return done


def _orders_of(package_ids: Sequence[int]) -> list[int]:
    return list(Order.objects.filter(packages__in=package_ids).values_list("pk", flat=True).distinct())


def erase_missing(rows: QuerySet[MissingPackage]) -> int:
    """The reference and the tracking number stay, so the label is still not bought twice."""
    return rows.filter(erased_at=None).update(
        erased_at=clock.now(),
        recipient_fields=ERASED_ADDRESS.to_json(),
        search_name="",
        search_company="",
        label_url="",
    )


def _erase_edits(label_ids: Sequence[int]) -> int:
    """Erase these earlier edits alone. Their packages keep the address that they have now."""
    with transaction.atomic():
        changes = Changes(clock.now())
        customers = _erase_labels(
            changes.lock(finding.replaced_labels().filter(pk__in=label_ids).order_by("pk")), changes
        )
        stale = Contact.objects.filter(key__in=map(contact_key, customers)).select_related("package")
        for contact in stale:  # An edit through the API leaves the address book's entry as it was.
            if contact.package and contact_key(contact.package.recipient) != contact.key:
                contact.delete()
    provider_errors.erase_quotes(customers)
    return len(customers)


def forget_stray_contacts() -> None:
    """Blank the address book entries that lost their package when its address was corrected."""
    Contact.objects.filter(package=None).exclude(**dict.fromkeys(COLUMNS, "")).update(**dict.fromkeys(COLUMNS, ""))


def erase(ids: Sequence[int]) -> list[int]:
    """Returns the ids that were erased. Packages that are still in use are left whole."""
    done: list[int] = []
    for chunk in chunked_for_writing(ids, PACKAGES_PER_TRANSACTION):
        erased, customers = _erase(chunk)
        provider_errors.erase_quotes(customers)
        done += erased
    return done


@transaction.atomic
def _erase(package_ids: Sequence[int]) -> tuple[list[int], list[Address]]:
    changes, packages = Changes(clock.now()), Package.objects.filter(pk__in=package_ids)
    # Labels before packages, as everywhere. Printing holds the package's lock.
    list(Label.objects.filter(pk__in=packages.values("label")).order_by("pk").select_for_update(no_key=True).only("pk"))
    list(packages.order_by("pk").select_for_update(no_key=True).only("pk"))
    found = dict(erasable(packages).values_list("pk", "label"))
    ids, labels = list(found), _lock_with_earlier_edits([pk for pk in found.values() if pk], changes)
    customers = _erase_labels(labels, changes)

    blanks = dict.fromkeys(COLUMNS, "")
    Package.objects.filter(pk__in=ids).update(
        erased_at=changes.now,
        recipient_fields=ERASED_ADDRESS.to_json(),
        items=[],
        metadata={},
        customs=None,
        problems={},
        raw_values={},
        search_text="",
        **blanks,
    )
    PackageWord.objects.filter(owner__in=ids).delete()
    ShipDecision.objects.filter(package__in=ids).update(digest="")
    Contact.objects.filter(package__in=ids).update(package=None, **blanks)
    jobs = PrintJob.objects.filter(pk__in=Printout.objects.filter(package__in=ids).values("job"))
    jobs.update(title=ERASED_ADDRESS.name, pages=[], document=None, last_error="")
    erase_missing(MissingPackage.objects.filter(package_number__in=ids))
    packages_erased.send(Package, package_ids=ids)
    return ids, customers


def _lock_with_earlier_edits(ids: list[int], changes: Changes) -> list[Label]:
    found: list[Label] = []
    while ids:
        labels = changes.lock(Label.objects.filter(pk__in=ids).order_by("pk"))
        found += labels
        ids = [label.replaces_id for label in labels if label.replaces_id]
    return found


def _erase_labels(labels: Sequence[Label], changes: Changes) -> list[Address]:
    """Returns the addresses that they had."""
    customers = []
    for label in labels:
        # Nothing of a damaged shipment is kept, since the address may be anywhere in it.
        shipment = label.readable_shipment or Shipment(
            reference=label.reference, sender=ERASED_ADDRESS, recipient=ERASED_ADDRESS, weight_g=0
        )
        if not label.erased_at:
            customers.append(finding.customer_of(shipment))
        shipment = replace(shipment, customs=None, notes=(), invoice_number="")
        shipment = (
            replace(shipment, sender=ERASED_ADDRESS)
            if shipment.is_return
            else replace(shipment, recipient=ERASED_ADDRESS)
        )
        label.frozen_shipment, label.erased_at, label.last_error = shipment.to_json(), changes.now, ""
        label.draft, label.file_url, label.form_urls, label.has_forms = {}, "", [], False
        label.tracking_url = ""  # Some carriers' links hold the postcode.
    changes.save()
    ids = [label.pk for label in labels]
    for files in (LabelFile, CustomsForm):
        files.objects.filter(label__in=ids).delete()
    Attempt.objects.filter(label__in=ids).exclude(message="").update(message="")
    Event.objects.filter(label__in=ids).exclude(note="").update(note="")
    manifests.erase_for(ids)
    Void.objects.filter(label__in=ids).update(last_error="")
    Tracking.objects.filter(label__in=ids).update(scans=[], last_error="", due_at=None, lease=None)
    return customers
