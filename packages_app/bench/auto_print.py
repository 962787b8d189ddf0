"""Print automatically after registering, once for each package, at benches that are set up for it."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.http import HttpRequest

from labels.models import Event, Status
from labels.models.label import UNFINISHED
from packages_app.bench import printouts
from packages_app.bench.current import bench_of
from packages_app.bench.options import PrintOptions
from packages_app.models import AutoPrint, Bench, Package, Printout
from packages_app.packages.locking import lock_packages

Kind = Printout.Kind
SESSION_KEY = "auto_print"  # Holds the ids of the packages that the next page prints through the browser's dialog.
FINAL_EVENTS = [Event.Kind.READY, Event.Kind.CANCELLED, Event.Kind.VOIDED]


def after_register(request: HttpRequest, packages: list[Package], **signal: Any) -> None:
    """Safe to repeat. Call it outside any transaction."""
    bench, ids = bench_of(request), [each.pk for each in packages]
    if bench.auto == Bench.Auto.OFF:
        return
    if bench.printer is None:
        request.session[SESSION_KEY] = ids
        return
    AutoPrint.objects.bulk_create((AutoPrint(package_id=pk, bench=bench) for pk in ids), ignore_conflicts=True)
    for pk in ids:
        _print_if_ready(pk)


def print_due() -> None:
    """Print the labels that became ready after their request had ended."""
    due = AutoPrint.objects.filter(is_due=True, package__label__events__kind__in=FINAL_EVENTS)
    for pk in sorted(set(due.values_list("pk", flat=True))):
        _print_if_ready(pk)


def _print_if_ready(pk: int) -> None:
    with transaction.atomic():
        [package] = lock_packages([pk])
        due = AutoPrint.objects.filter(pk=pk, is_due=True)
        auto_print = due.select_related("bench__printer").first()
        if auto_print is None or (auto_print.bench.auto == Bench.Auto.LABEL and package.status in UNFINISHED):
            return
        due.update(is_due=False)
        if auto_print.bench.printer and auto_print.bench.auto != Bench.Auto.OFF:
            options = PrintOptions(auto_print.bench, package.created_by, slips=auto_print.bench.slips)
            for kind in (Kind.LABEL, Kind.TICKET):
                print_unprinted(kind, [pk], options)


def print_unprinted(kind: str, ids: Sequence[int], options: PrintOptions) -> list[Package]:
    """Print the labels or tickets that these packages lack. A box with a ticket gets its label when it is scanned."""
    statuses = [Status.READY] if kind == Kind.LABEL else UNFINISHED
    with transaction.atomic():
        wanted = [each.pk for each in lock_packages(ids) if each.status in statuses]
        tickets = Printout.objects.filter(package__in=wanted, kind=Kind.TICKET).not_dropped()
        ticketed = set(tickets.values_list("package", flat=True))
        return printouts.print_papers(kind, [pk for pk in wanted if pk not in ticketed], options, only_new=True)
