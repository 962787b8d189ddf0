"""Many labels printed in numbered order, so that printing can go on after a jam."""

from dataclasses import replace

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from labels.chunking import chunked_for_writing
from labels.models import PrintJob, Status
from labels.printing import spool
from packages_app.bench import papers
from packages_app.bench.options import PrintOptions
from packages_app.bench.printouts import answer, printable, record
from packages_app.bench.sorting import sorted_ids
from packages_app.models import Batch, Package, PrintedLabel, Printout, PrintRun
from packages_app.models.package import UNPRINTED
from packages_app.models.print_run import MAX_PAGES

Kind = Printout.Kind
MAX_CARRIER_PAGES = 2_000  # Lower, since each carrier's file has its own fonts and pictures.


def start_run(
    packages: QuerySet[Package],
    options: PrintOptions,
    *,
    batch: Batch | None = None,
    only_new: bool = False,
    needs_tap: bool = False,
) -> PrintRun | None:
    """Number the ready labels in the chosen order and print them. None if there are none.

    Requests with the same key fill the same run, and each returns only once the run is complete.
    With `needs_tap` they are only numbered, and `print_tapped` prints them.
    """
    ready = packages.filter(UNPRINTED if only_new else Q(), status=Status.READY)
    ids = sorted_ids(ready, options.sort)
    defaults = {"batch": batch, "created_by": options.actor, "with_slips": options.slips, "sort": options.sort}
    for chunk in chunked_for_writing(ids):
        with transaction.atomic():
            runs = PrintRun.objects.select_for_update(no_key=True)
            run = runs.get_or_create(request_key=options.key, defaults=defaults)[0]
            printed = printable(Kind.LABEL, chunk, options, only_new=only_new)
            numbered = set(PrintedLabel.objects.filter(package__in=chunk, run=run).values_list("package", flat=True))
            printed = [each for each in printed if each.pk not in numbered]
            numbers = {each.pk: number for number, each in enumerate(printed, run.count + 1)}
            if not needs_tap:
                record(Kind.LABEL, printed, replace(options, start=1) if run.count else options, run, numbers)
            PrintedLabel.objects.bulk_create(
                PrintedLabel(run=run, number=n, package_id=pk) for pk, n in numbers.items()
            )
            run.count += len(printed)
            run.save(update_fields=["count"])
    return PrintRun.objects.filter(request_key=options.key, count__gt=0).first()


def print_tapped(run: PrintRun, first: int, options: PrintOptions) -> None:
    """Labels that the run has not printed, and that someone else printed while it waited, are left out."""
    since = Printout.objects.filter(package=OuterRef("package"), kind=Kind.LABEL, at__gt=run.created_at)
    waiting = run.labels.filter(number__gte=first).exclude(package__in=run.printouts.values("package"))
    waiting.filter(Exists(since.not_dropped())).delete()
    reprint(run, first, options)


def has_printed_from(run: PrintRun, first: int) -> bool:
    """False before a tablet's tap, and after someone says that the print did not come out."""
    return run.printouts.filter(package__in=run.labels.filter(number__gte=first).values("package")).exists()


def reprint(run: PrintRun, first: int, options: PrintOptions) -> None:
    """Print again from label `first`. Queued jobs for those labels are cancelled, so that none prints twice."""
    numbers = dict(run.labels.filter(number__gte=first).values_list("package", "number"))
    queued = run.printouts.exclude(job=None)
    earlier = queued.exclude(job__in=queued.filter(request_key=options.key).values("job"))
    before = earlier.filter(package__in=run.labels.filter(number__lt=first).values("package"))
    after = PrintJob.objects.filter(pk__in=earlier.exclude(pk__in=before.values("pk")).values("job"))
    spool.drop(after.exclude(pk__in=before.values("job")))
    broke_off = list(
        after.filter(pk__in=before.values("job"), state=PrintJob.State.UNSURE).values_list("pk", flat=True)
    )
    options = replace(options, slips=run.with_slips)
    for chunk in chunked_for_writing(list(numbers)):
        with transaction.atomic():
            record(Kind.LABEL, printable(Kind.LABEL, chunk, options), options, run, numbers)
        options = replace(options, start=1)
    # The operator has said that the labels before `first` came out.
    for job in PrintJob.objects.filter(pk__in=broke_off):
        spool.confirm(job)
    came_out = run.labels.filter(number__lt=first).values("package")
    answer(Printout.objects.filter(run=run, package__in=came_out), options.actor, did_print=True)


def parts_of(run: PrintRun, first: int) -> list[tuple[int, int]]:
    """The first and last number in each of the PDFs that hold the run from label `first` on."""
    has_files = run.count > MAX_CARRIER_PAGES and run.labels.filter(package__label__drawn=False).exists()
    size = MAX_CARRIER_PAGES if has_files else MAX_PAGES
    return [(start, min(start + size - 1, run.count)) for start in range(first, run.count + 1, size)]


def captions_from(run: PrintRun, first: int) -> dict[int, str]:
    """By label id, for the PDF that starts at label `first`, without those voided or stopped since."""
    parts = parts_of(run, first)
    printed = run.labels.filter(number__range=parts[0]) if parts else run.labels.none()
    printed = printed.filter(package__warning="")
    columns = ("package__label", "package__status", "number", "package__row")
    return {
        label_id: papers.caption(run, number, row)
        for label_id, status, number, row in printed.values_list(*columns)
        if status == Status.READY
    }
