"""Add packages' papers to a printer's queue, and cancel or repeat those jobs."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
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
            slips = papers.slips_of([each for each in group if options.slips and each.has_slip])
            job.pages = [
                PrintPage(
                    each.label_id,
                    papers.caption(run, numbers[each.pk], each.row) if run else "",
                    slips.get(each),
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
        "name": group[0].reference or group[0].ticket_code,
        "more": len(group) - 1,
    }


def replace_earlier(kind: str, packages: Sequence[Package], new_jobs: Mapping[int, PrintJob]) -> None:
    """Take these locked packages out of older jobs that are waiting or may not have printed.

    Their printouts move to the new jobs, so the earlier print's page follows the reprint.
    """
    earlier = Printout.objects.filter(package__in=packages, kind=kind)
    open_jobs = PrintJob.objects.filter(pk__in=earlier.values("job"), state__in=[State.WAITING, State.UNSURE])
    for job in open_jobs.order_by("pk").select_for_update(no_key=True):
        for package_id in set(earlier.filter(job=job).values_list("package", flat=True)):
            job.printouts.filter(package=package_id).update(job=new_jobs.get(package_id))
        left = job.printouts.select_related("package__sender").order_by("pk")
        if not (rest := list(dict.fromkeys(each.package for each in left))):
            spool.retire(job)
            continue
        job.title = _title(kind, rest, None, {})
        job.pages = [page for page in job.pages if page.label in {each.label_id for each in rest}]
        job.document = None if kind == Kind.LABEL else papers.document(kind, rest)
        spool.shorten(job)


def record_left_out(job: PrintJob, dropped: PrintJob, label_id: int, **signal: Any) -> None:
    job.printouts.filter(package__label=label_id).update(job=dropped)


def forget_unsent(instance: Printer, **signal: Any) -> None:
    """A deleted printer takes its jobs with it, and a printout without a job would count as printed."""
    Printout.objects.filter(job__printer=instance).exclude(job__state=State.SENT).delete()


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
