"""The only writer of handovers. Each change locks its handover, so nothing joins one that is closed."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext as _

from labels.chunking import ROWS_PER_TRANSACTION, chunked, chunked_for_writing, pause_for_other_writers
from labels.manifests import intake as manifests
from labels.models import Label, Status
from packages_app.bench import printouts
from packages_app.models import Handover, LoadedBox, Order, OrderStatus, Package, Printout
from packages_app.models.package import LIVE, PackageQuerySet
from packages_app.orders.updating import copy_status_to_combined
from packages_app.packages import filters
from packages_app.packages.locking import lock_packages, lock_references
from packages_app.signals import packages_shipped

MAX_LOADED_AT_ONCE = filters.MAX_COUNTED


class HandoverRefused(Exception):
    """Its text is for the operator."""


def load(handover: Handover, ids: Sequence[int], actor: str) -> int:
    """Load the packages that are still ready, not stopped and on no handover. Returns how many."""
    with transaction.atomic():
        row = _lock_open(handover)
        ready = [each for each in lock_packages(ids) if each.status == Status.READY]
        free = [each.pk for each in ready if not (each.loaded_at or each.warning)]
        LoadedBox.objects.bulk_create(LoadedBox(handover_id=handover.pk, package_id=pk, loaded_by=actor) for pk in free)
        Package.objects.filter(pk__in=free).update(loaded_at=timezone.now())
        printouts.answer(Printout.objects.filter(package__in=free), actor, did_print=True)
        row.update(count=F("count") + len(free))
    return len(free)


def take_all(handover: Handover, printed_by: datetime, actor: str) -> int:
    """Load every printed box, except those printed after the operator's page was shown."""
    ids = list(
        filters.ready_to_load(handover.carrier, printed_by=printed_by).values_list("pk", flat=True)[:MAX_LOADED_AT_ONCE]
    )
    taken = 0
    for chunk in chunked_for_writing(ids):
        taken += load(handover, chunk, actor)
    return taken


def unload(handover: Handover, ids: Sequence[int]) -> int:
    with transaction.atomic():
        row = _lock_open(handover)
        boxes = LoadedBox.objects.filter(package__in=ids).values_list("package", "handover")
        loaded = [package_id for package_id, handover_id in boxes if handover_id == handover.pk]
        lock_packages(loaded)
        LoadedBox.objects.filter(package__in=loaded).delete()
        Package.objects.filter(pk__in=loaded).update(loaded_at=None)
        row.update(count=F("count") - len(loaded))
    return len(loaded)


def discard(handover: Handover) -> None:
    """Delete an open handover. Its boxes can then be loaded onto another."""
    while True:
        with transaction.atomic():
            row = _lock_open(handover)
            if not unload(handover, list(handover.boxes.values_list("package", flat=True)[:ROWS_PER_TRANSACTION])):
                row.delete()
                return
        pause_for_other_writers()


def close(handover: Handover, actor: str) -> None:
    with transaction.atomic():
        row = _lock_open(handover)
        lock_references(exclusive=True)  # No order changes meanwhile.
        if not handover.boxes.exists():
            raise HandoverRefused(_("Nothing is on this handover yet."))
        if voided_on(handover).exists():
            raise HandoverRefused(_("A box with a voided label is on this handover. Take it off first."))
        if Package.objects.stopped().filter(loaded__handover=handover).exists():
            raise HandoverRefused(_("A stopped box is on this handover. Take it off, or ship it anyway."))
        row.update(closed_at=timezone.now(), closed_by=actor)
        package_ids = sorted(handover.boxes.values_list("package", flat=True))
        for ids in chunked(package_ids):  # Their `shipped_at` has changed.
            lock_packages(ids)
            Package.objects.filter(pk__in=ids).update(updated_at=Now())
        _ship_orders(handover)
        manifests.request_for(handover.pk, Label.objects.filter(pk__in=handover.boxes.values("package__label")))
        packages_shipped.send(Package, package_ids=package_ids)


def _ship_orders(handover: Handover) -> None:
    """An order in several boxes is shipped with the last of them. A box that was replaced is not waited for."""
    is_replaced = Exists(Package.objects.filter(replacement_for=OuterRef("pk"), status__in=LIVE))
    still_here = Package.objects.filter(
        ~is_replaced, order=OuterRef("pk"), status__in=LIVE, loaded__handover__closed_at=None
    )
    on_board = Order.objects.filter(pk__in=handover.boxes.values("package__order"), status=OrderStatus.LABELLED)
    for ids in chunked(list(on_board.filter(~Exists(still_here)).values_list("pk", flat=True))):
        Order.objects.filter(pk__in=ids).update(status=OrderStatus.SHIPPED)
        copy_status_to_combined(ids)


def voided_on(handover: Handover) -> PackageQuerySet:
    """Boxes whose label was voided after they were loaded."""
    return Package.objects.filter(loaded__handover=handover).exclude(status=Status.READY).order_by("loaded__pk")


def _lock_open(handover: Handover) -> QuerySet[Handover]:
    row = Handover.objects.filter(pk=handover.pk, closed_at=None)
    if not row.select_for_update(no_key=True).values_list("pk"):
        if not Handover.objects.filter(pk=handover.pk).exists():
            raise HandoverRefused(_("This handover was discarded."))
        raise HandoverRefused(_("This handover is closed, so it cannot be changed."))
    return row
