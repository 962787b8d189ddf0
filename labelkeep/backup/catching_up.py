"""Carry over what the replaced database knows about the packages that the backup has."""

from collections.abc import Sequence

from django.db.models.functions import Now

from labelkeep.backup.comparison import ChangedPackage, Comparison
from labels import clock
from labels.chunking import chunked
from labels.models import Label, Status
from labels.purchase import endings
from labels.purchase.endings import Ending
from packages_app.models import Order, Package
from packages_app.shops import outbox

PACKAGES_PER_STEP = 100  # Their files are in memory together.


def catch_up(old: Comparison) -> None:
    """Call once the backup's queued orders are stored, and before its unfinished labels are put in doubt."""
    printed_ids = list(old.printed)
    kept = (changed for changed in old.packages if changed.kept_id or changed.batch_row)
    for chunk in chunked(kept, PACKAGES_PER_STEP):
        by_label: dict[int, tuple[Package, ChangedPackage, Ending]] = {}
        pairs = _pair(chunk)
        Order.objects.filter(pk__in=[package.order_id for package, _ in pairs]).update(follow_up_at=clock.now())
        for package, changed in pairs:
            if package.label is None:
                if changed.listed.status in (Status.CANCELLED, Status.VOIDED):
                    Package.objects.filter(pk=package.pk).update(status=Status.CANCELLED)
            elif (ending := changed.ending) and _is_later(ending, old):
                if not package.label.is_bought:
                    ending = old.with_files(ending, changed.label_id)
                by_label[package.label.pk] = package, changed, ending
            elif changed.listed.status == Status.CANCELLED:  # A queued order, whose batch was cancelled.
                provider = package.label.provider
                cancelled = Ending(status=Status.CANCELLED, provider=provider, provider_name=provider.name)
                by_label[package.label.pk] = package, changed, cancelled
        for label in endings.carry_over({pk: ending for pk, (_, _, ending) in by_label.items()}):
            package, changed, _ = by_label[label.pk]
            _update_package(package, label, changed)
        printed_ids += [package.pk for package, _ in pairs if package.printed_at]
    for pk, printed_at in old.printed.items():
        Package.objects.filter(pk=pk).update(printed_at=printed_at, updated_at=Now())
    outbox.on_packages_printed(printed_ids)  # Their shops may not have been told. A notice looks before it sends.


def _pair(chunk: Sequence[ChangedPackage]) -> list[tuple[Package, ChangedPackage]]:
    packages = Package.objects.select_related("label")
    by_id = packages.in_bulk([changed.kept_id for changed in chunk if changed.kept_id])
    pairs = []
    for changed in chunk:
        if changed.batch_row:
            batch, row, piece = changed.batch_row
            package = packages.filter(batch=batch, row=row, piece=piece).order_by("pk").first()
        else:
            package = by_id.get(changed.kept_id)
        if package:
            pairs.append((package, changed))
    return pairs


def _is_later(ending: Ending, old: Comparison) -> bool:
    """Where the two histories differ, an unfinished label may be staler than the backup's. An outcome is a fact."""
    return old.is_complete or ending.purchase is not None or ending.status == Status.CANCELLED


def _update_package(package: Package, label: Label, changed: ChangedPackage) -> None:
    package.status = label.status
    if not package.is_live:
        package.warning = ""
    if label.is_bought:
        package.printed_at = changed.printed_at
    if changed.ending and (shipment := changed.ending.shipment):
        # Its new reference was checked when it was edited, against packages that may have changed since.
        package.allow_duplicate |= (shipment.reference, shipment.is_return) != (package.reference, package.is_return)
        package.copy_from_shipment(shipment)
    package.save()
