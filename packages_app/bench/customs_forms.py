"""The carriers' customs forms of a print. They go to another printer than its labels, so they are recorded apart."""

from django.db.models import Count, Exists, OuterRef, QuerySet

from labels.chunking import chunked
from labels.models import Label, Status
from packages_app.models import Batch, PrintedLabel, Printout, PrintRun

MAX_PARCELS = 500  # In one PDF, which is made in memory. Each has several pages.


def _needing_forms(printed: QuerySet[PrintedLabel]) -> QuerySet[PrintedLabel]:
    return printed.filter(package__label__has_forms=True, package__status=Status.READY)


def _due(printed: QuerySet[PrintedLabel]) -> QuerySet[PrintedLabel]:
    done = Printout.objects.filter(package=OuterRef("package"), kind=Printout.Kind.FORMS)
    return _needing_forms(printed).filter(~Exists(done))


def due_in_run(run: PrintRun) -> int:
    return _due(run.labels.all()).count()


def due_by_run(batch: Batch) -> list[tuple[int, int]]:
    printed = PrintedLabel.objects.filter(package__batch=batch)
    return list(_due(printed).order_by("run").values_list("run").annotate(Count("pk")))


def parts_of(run: PrintRun) -> list[tuple[int, int]]:
    """The first and last label's number for each PDF of forms."""
    numbers = list(_needing_forms(run.labels.all()).values_list("number", flat=True))
    parts = chunked(numbers, MAX_PARCELS)
    return [(part[0], part[-1]) for part in parts]


def labels_from(run: PrintRun, first: int) -> list[Label]:
    printed = _needing_forms(run.labels.filter(number__gte=first)).select_related("package__label")[:MAX_PARCELS]
    return [each.package.label for each in printed if each.package.label]
