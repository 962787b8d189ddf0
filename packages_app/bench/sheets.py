"""Moves a bench on to the first place of its sheet that a print left free."""

from collections.abc import Sequence
from dataclasses import replace

from django.http import HttpRequest

from labels.chunking import chunked
from labels.documents import BadFile, count_pages
from packages_app.bench import papers
from packages_app.bench.jobs import PER_JOB_ON_SHEETS
from packages_app.bench.options import PrintOptions, advance_next_place
from packages_app.models import Package


def use_places(request: HttpRequest, options: PrintOptions, kind: str, packages: Sequence[Package]) -> None:
    if not options.bench.places:
        return
    groups = list(chunked(packages, PER_JOB_ON_SHEETS))
    if options.bench.printer and len(groups) > 1:  # Its last job begins a new sheet.
        groups, options = groups[-1:], replace(options, start=1)
    advance_next_place(request, options, sum(_pages(kind, group, slips=options.slips) for group in groups))


def _pages(kind: str, packages: Sequence[Package], *, slips: bool) -> int:
    """Counted in the document itself, since a slip or a carrier's file may run to several pages."""
    try:
        return count_pages(papers.document(kind, packages, slips=slips))
    except BadFile:  # The print reports it.
        return len(packages)
