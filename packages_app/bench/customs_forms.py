"""The carriers' customs forms of a print. They go to another printer than its labels, so they are recorded apart."""

from labels.chunking import chunked
from labels.models import Label
from packages_app.models import PrintRun

MAX_PARCELS = 500  # In one PDF, which is made in memory. Each has several pages.


def due_in_run(run: PrintRun) -> int:
    return run.labels.with_unprinted_forms().count()


def parts_of(run: PrintRun) -> list[tuple[int, int]]:
    """The first and last label's number for each PDF of forms."""
    numbers = list(run.labels.with_forms().values_list("number", flat=True))
    parts = chunked(numbers, MAX_PARCELS)
    return [(part[0], part[-1]) for part in parts]


def labels_from(run: PrintRun, first: int) -> list[Label]:
    printed = run.labels.filter(number__gte=first).with_forms().select_related("package__label")[:MAX_PARCELS]
    return [each.package.label for each in printed if each.package.label]
