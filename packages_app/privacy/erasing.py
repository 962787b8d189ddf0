"""Remove a package's recipient from everywhere that it is kept. Its reference, number, price and history stay."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from labels import clock
from labels.chunking import chunked_for_writing
from labels.models import Attempt, CustomsForm, Event, Label, LabelFile, PrintJob, Status, Tracking, Void
from labels.purchase.changes import Changes
from labels.shipment import Address
from packages_app.models import Contact, Package, Printout, Upload
from packages_app.models.package import search_key
from packages_app.packages.autofill.address_book import COLUMNS
from packages_app.privacy.models import Erasure

PACKAGES_PER_TRANSACTION = 200
ERASED_ADDRESS = Address(name="(erased)")
UNFINISHED_JOB_STATES = [PrintJob.State.WAITING, PrintJob.State.SENDING, PrintJob.State.UNSURE]


def erasable(packages: QuerySet[Package]) -> QuerySet[Package]:
    is_printed = Q(status=Status.READY) & (Q(printed_at__isnull=False) | Q(loaded_at__isnull=False))
    return packages.filter(
        is_printed | Q(status__in=[Status.CANCELLED, Status.VOIDED]),
        ~Exists(Printout.objects.filter(package=OuterRef("pk"), job__state__in=UNFINISHED_JOB_STATES)),
        ~Exists(Void.objects.filter(label=OuterRef("label"), state=Void.State.WAITING)),
        erased_at=None,
    )


def of_recipient(who: str) -> QuerySet[Package]:
    key = search_key(who)
    return Package.objects.filter(Q(search_name=key) | Q(search_company=key)) if key else Package.objects.none()


def erase_recipient(ids: Sequence[int], actor: str) -> list[int]:
    if done := erase(ids):
        Upload.objects.all().delete()
        forget_stray_contacts()
        Erasure.objects.create(actor=actor, package_ids=done)
    return done


def forget_stray_contacts() -> None:
    """Blank the address book entries that lost their package when its address was corrected."""
    Contact.objects.filter(package=None).exclude(**dict.fromkeys(COLUMNS, "")).update(**dict.fromkeys(COLUMNS, ""))


def erase(ids: Sequence[int]) -> list[int]:
    """Returns the ids that were erased. Packages that are still in use are left whole."""
    done: list[int] = []
    for chunk in chunked_for_writing(ids, PACKAGES_PER_TRANSACTION):
        done += _erase(chunk)
    return done


@transaction.atomic
def _erase(package_ids: Sequence[int]) -> list[int]:
    changes, packages = Changes(clock.now()), Package.objects.filter(pk__in=package_ids)
    # Labels before packages, as everywhere. Printing holds the package's lock.
    list(Label.objects.filter(pk__in=packages.values("label")).order_by("pk").select_for_update(no_key=True).only("pk"))
    list(packages.order_by("pk").select_for_update(no_key=True).only("pk"))
    found = dict(erasable(packages).values_list("pk", "label"))
    ids, label_ids = list(found), _erase_labels([pk for pk in found.values() if pk], changes)

    blanks = dict.fromkeys(COLUMNS, "")
    Package.objects.filter(pk__in=ids).update(
        erased_at=changes.now,
        recipient_fields=ERASED_ADDRESS.to_json(),
        items=[],
        customs=None,
        problems={},
        raw_values={},
        **blanks,
    )
    Contact.objects.filter(package__in=ids).update(package=None, **blanks)
    jobs = PrintJob.objects.filter(pk__in=Printout.objects.filter(package__in=ids).values("job"))
    jobs.update(title=ERASED_ADDRESS.name, pages=[], document=None, last_error="")
    for files in (LabelFile, CustomsForm):
        files.objects.filter(label__in=label_ids).delete()
    Attempt.objects.filter(label__in=label_ids).exclude(message="").update(message="")
    Event.objects.filter(label__in=label_ids).exclude(note="").update(note="")
    Void.objects.filter(label__in=label_ids).update(last_error="")
    Tracking.objects.filter(label__in=label_ids).update(scans=[], last_error="", due_at=None, lease=None)
    return ids


def _erase_labels(ids: list[int], changes: Changes) -> list[int]:
    """Erase these labels, and the earlier ones that edits replaced."""
    done = []
    while ids:
        labels = changes.lock(Label.objects.filter(pk__in=ids).order_by("pk"))
        for label in labels:
            shipment = replace(label.shipment, customs=None, notes=(), invoice_number="")
            shipment = (
                replace(shipment, sender=ERASED_ADDRESS)
                if shipment.is_return
                else replace(shipment, recipient=ERASED_ADDRESS)
            )
            label.frozen_shipment, label.erased_at, label.last_error = shipment.to_json(), changes.now, ""
            label.draft, label.file_url, label.form_urls, label.has_forms = {}, "", [], False
        done += ids
        ids = [label.replaces_id for label in labels if label.replaces_id]
    changes.save()
    return done
