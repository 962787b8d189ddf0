"""Add packages' papers to a printer's queue, and cancel or repeat those jobs."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from labels.chunking import chunked
from labels.models import Label, Printer, PrintJob
from labels.pages import PrintPage
from labels.printing import spool
from packages_app.bench import papers
from packages_app.bench.options import PrintOptions
from packages_app.models import Package, Printout, PrintRun
from packages_app.models.printout import printer_error
from packages_app.packages.locking import lock_packages

Kind, State = Printout.Kind, PrintJob.State
PER_JOB = 10  # Fits a label printer's memory, and limits how many labels are in doubt if a job fails.
PER_JOB_ON_SHEETS = 100  # Each job begins a new sheet.


def send(
    kind: str, packages: Sequence[Package], options: PrintOptions, run: PrintRun | None, numbers: Mapping[int, int]
) -> dict[int, PrintJob]:
    """Queue the papers if the bench has a printer, and return each package's job. `numbers` are places in `run`."""
    printer = options.bench.printer
    if printer is None or kind == Kind.FORMS:
        return {}
    size = PER_JOB_ON_SHEETS if options.bench.places else PER_JOB
    groups = list(chunked(packages, size))
    jobs: list[PrintJob] = []
    for group in groups:
        job = PrintJob(printer=printer, actor=options.actor, start=1 if jobs else options.start)
        job.title = _title(kind, group, run, numbers)
        if kind != Kind.LABEL:
            job.document = papers.document(kind, group)
        else:
            job.pages = [
                PrintPage(
                    each.label_id,
                    papers.caption(run, numbers[each.pk], each.row) if run else "",
                    papers.slip_of(each) if options.slips and each.has_slip else None,
                )
                for each in group
                if each.label_id
            ]
        jobs.append(job)
    return {each.pk: job for group, job in zip(groups, spool.enqueue(jobs), strict=True) for each in group}


def _title(kind: str, group: Sequence[Package], run: PrintRun | None, numbers: Mapping[int, int]) -> str:
    if run and len(group) > 1:
        message = _("Labels %(first)s to %(last)s of print %(run)s")
        return message % {"first": numbers[group[0].pk], "last": numbers[group[-1].pk], "run": run.pk}
    message = _("%(paper)s for %(name)s and %(more)s more") if len(group) > 1 else _("%(paper)s for %(name)s")
    return message % {
        "paper": Kind(kind).label,
        "name": group[0].reference or f"#{group[0].pk}",
        "more": len(group) - 1,
    }


def cancel(jobs: QuerySet[PrintJob]) -> int:
    """A label that never left for a printer counts as not printed again."""
    with transaction.atomic():
        waiting = list(jobs.filter(state=State.WAITING).values_list("pk", flat=True))
        dropped = spool.drop(PrintJob.objects.filter(pk__in=waiting))
        _count_as_unprinted(waiting)
    return dropped


def record_left_out(job: PrintJob, dropped: PrintJob, label_id: int, **signal: Any) -> None:
    job.printouts.filter(package__label=label_id).update(job=dropped)
    _count_as_unprinted([dropped.pk])


@transaction.atomic
def _count_as_unprinted(job_ids: Sequence[int]) -> None:
    """Mark these dropped jobs' packages as not printed, unless they were printed another time or are loaded."""
    labels = Printout.objects.filter(kind=Kind.LABEL)
    packages = Package.objects.filter(pk__in=labels.filter(job__in=job_ids).values("package"), loaded_at=None)
    lock_packages(list(packages.values_list("pk", flat=True)))
    packages.filter(~Exists(labels.not_dropped().filter(package=OuterRef("pk")))).update(printed_at=None)


def cut_short(job: PrintJob, run: PrintRun, first: int) -> None:
    """Remove the labels from number `first` of the run onward from a job that is still waiting."""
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
            for package in Package.objects.stopped().filter(printouts__job=repeat):
                withdraw_stopped(package)


def withdraw_stopped(package: Package, **signal: Any) -> None:
    """Take its label out of the jobs that still wait for their printer."""
    printouts = package.printouts.filter(kind=Kind.LABEL)
    for job in PrintJob.objects.filter(pk__in=printouts.values("job"), state=State.WAITING):
        spool.leave_out(job, Label.objects.get(package=package), gettext_noop("Its order was cancelled or changed."))


def needs_attention(printer: Printer) -> bool:
    return bool(printer_error(printer)) or printer.jobs.filter(state=State.UNSURE).exists()
