"""Packages' papers in a printer's queue: putting them there, taking them out, and saying how they stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from labels.models import Printer, PrintJob
from labels.printing import spool
from packages_app.bench import papers
from packages_app.bench.print_request import PrintOrder
from packages_app.models import Package, Printout, PrintRun

Kind, State = Printout.Kind, PrintJob.State
PER_JOB = 10  # A label printer's memory takes this many at once, and no more are in doubt when it fails.
PER_JOB_ON_SHEETS = 100  # Each job begins a new sheet.
SHOWN = 5


def send(
    kind: str, packages: Sequence[Package], order: PrintOrder, run: PrintRun | None, numbers: Mapping[int, int]
) -> dict[int, PrintJob]:
    """Each package's job, if the bench has a printer. `numbers` are the packages' in the `run`."""
    printer = order.bench.printer
    if printer is None or kind == Kind.FORMS:
        return {}
    size = PER_JOB_ON_SHEETS if order.bench.places else PER_JOB
    groups = [packages[start : start + size] for start in range(0, len(packages), size)]
    jobs: list[PrintJob] = []
    for group in groups:
        job = PrintJob(printer=printer, actor=order.actor, start=1 if jobs else order.start)
        job.title = _title(kind, group, run, numbers)
        if kind != Kind.LABEL:
            job.document = papers.document(kind, group)
        else:
            job.pages = [
                spool.page(
                    each.label_id,
                    papers.caption(run, numbers[each.pk], each.row) if run else "",
                    papers.slip_of(each) if order.slips and papers.has_slip(each) else None,
                )
                for each in group
                if each.label_id
            ]
        jobs.append(job)
    return {each.pk: job for group, job in zip(groups, spool.enqueue(jobs), strict=True) for each in group}


def _title(kind: str, group: Sequence[Package], run: PrintRun | None, numbers: Mapping[int, int]) -> str:
    if run and len(group) > 1:
        words = _("Labels %(first)s to %(last)s of print %(run)s")
        return words % {"first": numbers[group[0].pk], "last": numbers[group[-1].pk], "run": run.pk}
    words = _("%(paper)s for %(name)s and %(more)s more") if len(group) > 1 else _("%(paper)s for %(name)s")
    return words % {"paper": Kind(kind).label, "name": group[0].reference or f"#{group[0].pk}", "more": len(group) - 1}


def cancel(jobs: QuerySet[PrintJob]) -> int:
    """A label that never left for a printer counts as not printed again."""
    with transaction.atomic():
        waiting = list(jobs.filter(state=State.WAITING).values_list("pk", flat=True))
        dropped = spool.drop(PrintJob.objects.filter(pk__in=waiting))
        _count_as_unprinted(waiting)
    return dropped


def note_left_out(job: PrintJob, dropped: PrintJob, label_id: int, **signal: Any) -> None:
    job.printouts.filter(package__label=label_id).update(job=dropped)
    _count_as_unprinted([dropped.pk])


def _count_as_unprinted(job_ids: Sequence[int]) -> None:
    """The packages of these dropped jobs, unless they were printed another time or are loaded."""
    labels = Printout.objects.filter(kind=Kind.LABEL)
    theirs = Package.objects.filter(pk__in=labels.filter(job__in=job_ids).values("package"), loaded_at=None)
    theirs.filter(~Exists(labels.standing().filter(package=OuterRef("pk")))).update(printed_at=None)


def cut_short(job: PrintJob, run: PrintRun, first: int) -> None:
    """Leave a waiting job only its labels from before number `first` of the run."""
    earlier = run.labels.filter(number__lt=first, package__printouts__job=job).select_related("package")
    kept = {each.package: each.number for each in earlier.order_by("number")}
    title = _title(Kind.LABEL, list(kept), run, {package.pk: number for package, number in kept.items()})
    with transaction.atomic():
        if spool.keep_only(job, {package.label_id for package in kept}, title):
            job.printouts.exclude(package__in=kept).delete()


def send_again(job: PrintJob, actor: str) -> None:
    with transaction.atomic():
        if repeat := spool.send_again(job, actor):
            job.printouts.update(job=repeat)


def hold_up(printer: Printer) -> str:
    """Why it is not taking its jobs, if it is not."""
    return printer.jobs.filter(due_at__isnull=False).order_by("pk").values_list("last_error", flat=True).first() or ""


def needs_a_look(printer: Printer) -> bool:
    return bool(hold_up(printer)) or printer.jobs.filter(state=State.UNSURE).exists()


@dataclass(frozen=True, slots=True)
class Delivery:
    printer: Printer
    title: str  # Of the only job, if there is just one.
    total: int
    sent: int
    waiting: int
    why: str
    unsure: list[PrintJob]
    dropped: list[PrintJob]


def delivery_of(printouts: QuerySet[Printout]) -> Delivery | None:
    """None if they all went to a print dialog."""
    jobs = PrintJob.objects.filter(pk__in=printouts.values("job")).defer("document", "pages").order_by("pk")
    if not (last := jobs.select_related("printer").last()):
        return None
    counts = dict(jobs.order_by().values_list("state").annotate(Count("pk")))
    total, waiting = sum(counts.values()), counts.get(State.WAITING, 0) + counts.get(State.SENDING, 0)
    return Delivery(
        last.printer,
        title=last.title if total == 1 else "",
        total=total,
        sent=counts.get(State.SENT, 0),
        waiting=waiting,
        why=hold_up(last.printer) if waiting else "",
        unsure=list(jobs.filter(state=State.UNSURE)[:SHOWN]),
        dropped=list(jobs.filter(state=State.DROPPED)[:SHOWN]),
    )
