"""The package list's filters (a status, to print, shipped today) and their counts. Every query uses an index."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from labels.models import PrintJob, Status
from packages_app.models import Handover, LoadedBox, Package, Printout
from packages_app.models.package import UNPRINTED, PackageQuerySet

MAX_COUNTED = 50_000  # Counts are capped: if an API client prints its own labels, all packages stay to print.
MAX_STOPPED_SHOWN = 20


class ListFilter(models.TextChoices):
    TO_PRINT = "to_print", _("To print")
    SHIPPED_TODAY = "shipped_today", _("Shipped today")


@dataclass(frozen=True, slots=True)
class CappedCount:
    number: int
    is_exact: bool = True

    def __bool__(self) -> bool:
        return self.number > 0

    def __str__(self) -> str:
        return formats.number_format(self.number, use_l10n=True, force_grouping=True) + ("" if self.is_exact else "+")


@dataclass(frozen=True, slots=True)
class BeingPrinted:
    """Labels that are not printed yet, but that Print leaves out, since they would then come out twice."""

    in_dialog: int
    waiting: int
    unsure: int

    @property
    def total(self) -> int:
        return self.in_dialog + self.waiting + self.unsure


def capped_count(rows: QuerySet[Any]) -> CappedCount:
    number = rows.order_by().values("pk")[: MAX_COUNTED + 1].count()
    return CappedCount(min(number, MAX_COUNTED), is_exact=number <= MAX_COUNTED)


def filter_packages(name: str, *, searching: bool = False) -> QuerySet[Package]:
    """`name` is a `ListFilter`, a status or empty. `searching` keeps the planner on the search's index."""
    packages = Package.objects.all()
    if name == ListFilter.SHIPPED_TODAY:
        boxes = LoadedBox.objects.filter(handover__in=handovers_closed_today())
        return packages.filter(
            Exists(boxes.filter(package=OuterRef("pk"))) if searching else Q(pk__in=boxes.values("package"))
        )
    if name == ListFilter.TO_PRINT:
        packages, name = packages.filter(UNPRINTED, warning=""), Status.READY
    if not name:
        return packages
    return packages.narrow_by_status(name) if searching else packages.filter(status=name)


def ready_to_load(carrier: str = "", *, printed_by: datetime | None = None) -> PackageQuerySet:
    """Printed and on no handover, the earliest print first. Return labels are not loaded, so are left out."""
    printed = Package.objects.filter(status=Status.READY, loaded_at=None, printed_at__lte=printed_by or timezone.now())
    return printed.filter(_for_truck_of(carrier)).order_by("printed_at", "pk")


def count_unanswered(carrier: str) -> int:
    """Boxes that would be ready to load if someone said that their labels came out of the print dialog."""
    asked = Package.objects.filter(pk__in=Printout.objects.unanswered().values("package"))
    return asked.filter(UNPRINTED, _for_truck_of(carrier)).narrow_by_status(Status.READY).count()


def being_printed(packages: PackageQuerySet) -> BeingPrinted:
    """Of those that are to print. Mostly no label is on its way to paper, and then no package is read."""
    labels = Printout.objects.filter(kind=Printout.Kind.LABEL)
    left = packages.filter(UNPRINTED, warning="").narrow_by_status(Status.READY)
    counts = []
    for printouts in (
        labels.unanswered(),
        labels.filter(job__in=PrintJob.objects.filter(due_at__isnull=False)),
        labels.filter(job__in=PrintJob.objects.filter(state=PrintJob.State.UNSURE)),
    ):
        theirs = Q(pk__in=printouts.values("package"))
        counts.append(left.filter(theirs).count() if printouts.exists() else 0)
        left = left.exclude(theirs)
    return BeingPrinted(*counts)


def _for_truck_of(carrier: str) -> Q:
    return Q(is_return=False) & (Q(label__carrier__iexact=carrier) if carrier else Q())


def first_stopped(packages: PackageQuerySet) -> list[Package]:
    """For packages/_stopped.html. Each one that is decided makes room for the next."""
    return list(packages.stopped().order_by("pk")[:MAX_STOPPED_SHOWN])


def handovers_closed_today() -> QuerySet[Handover]:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    return Handover.objects.filter(closed_at__gte=midnight)


def counts_by_filter() -> dict[str, CappedCount]:
    counts = {
        name.value: capped_count(filter_packages(name))
        for name in (ListFilter.TO_PRINT, Status.PENDING, Status.NEEDS_ATTENTION)
    }
    return counts | {
        ListFilter.SHIPPED_TODAY.value: CappedCount(sum(handovers_closed_today().values_list("count", flat=True)))
    }
