"""Printing unasked, once for each package registered at a bench that wants it."""

from collections.abc import Sequence

from django.db import transaction
from django.http import HttpRequest

from labels.models import Event, Status
from packages_app.bench import printouts
from packages_app.bench.choice import bench_of
from packages_app.bench.print_request import PrintOrder
from packages_app.models import AutoPrint, Bench, Package, Printout

Kind = Printout.Kind
FOR_THE_DIALOG = "auto_print"  # In the session: what the next page is to print.
ENDINGS = [Event.Kind.READY, Event.Kind.CANCELLED, Event.Kind.VOIDED]
UNFINISHED = (Status.PENDING, Status.NEEDS_ATTENTION)


def after_register(request: HttpRequest, packages: list[Package]) -> None:
    """Safe to repeat. Call it outside any transaction."""
    bench, ids = bench_of(request), [each.pk for each in packages]
    if bench.auto == Bench.Auto.OFF:
        return
    if bench.printer is None:
        request.session[FOR_THE_DIALOG] = ids
        return
    AutoPrint.objects.bulk_create((AutoPrint(package_id=pk, bench=bench) for pk in ids), ignore_conflicts=True)
    for pk in ids:
        _settle(pk)


def print_due() -> None:
    """For labels that came after their request had ended."""
    due = AutoPrint.objects.filter(is_due=True, package__label__events__kind__in=ENDINGS)
    for pk in sorted(set(due.values_list("pk", flat=True))):
        _settle(pk)


def _settle(pk: int) -> None:
    with transaction.atomic():
        [package] = printouts.locked([pk])
        due = AutoPrint.objects.filter(pk=pk, is_due=True)
        wish = due.select_related("bench__printer").first()
        if wish is None or (wish.bench.auto == Bench.Auto.LABEL and package.status in UNFINISHED):
            return
        due.update(is_due=False)
        if wish.bench.printer and wish.bench.auto != Bench.Auto.OFF:
            order = PrintOrder(wish.bench, package.created_by, slips=wish.bench.slips)
            for kind in (Kind.LABEL, Kind.TICKET):
                claim(kind, [pk], order)


def claim(kind: str, ids: Sequence[int], order: PrintOrder) -> list[Package]:
    """Print the labels, or the tickets, that these packages call for. A ticketed box's label waits for its scan."""
    statuses = [Status.READY] if kind == Kind.LABEL else UNFINISHED
    with transaction.atomic():
        wanted = [each.pk for each in printouts.locked(ids) if each.status in statuses]
        tickets = Printout.objects.filter(package__in=wanted, kind=Kind.TICKET).standing()
        ticketed = set(tickets.values_list("package", flat=True))
        return printouts.print_papers(kind, [pk for pk in wanted if pk not in ticketed], order, only_new=True)
