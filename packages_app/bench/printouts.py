"""Record that papers were printed, and queue them at the bench's printer in the same transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import prefetch_related_objects
from django.utils import timezone

from labels.chunking import chunked_for_writing
from labels.models import Label, Status
from labels.purchase import actions
from packages_app.bench import jobs
from packages_app.bench.options import PrintOptions
from packages_app.models import Package, Printout, PrintRun
from packages_app.packages.locking import lock_packages
from packages_app.signals import packages_printed

Kind = Printout.Kind


def print_papers(kind: str, ids: Sequence[int], options: PrintOptions, *, only_new: bool = False) -> list[Package]:
    """Returns the packages that this call printed, which is none for a repeated request."""
    printed: list[Package] = []
    for chunk in chunked_for_writing(ids):
        with transaction.atomic():
            packages = printable(kind, chunk, options, only_new=only_new)
            record(kind, packages, replace(options, start=1) if printed else options)
        printed += packages
    return printed


def printable(kind: str, ids: Sequence[int], options: PrintOptions, *, only_new: bool = False) -> list[Package]:
    """Locks the packages, so that two people cannot both print first. A label with a warning is never printable."""
    packages = [each for each in lock_packages(ids) if not each.erased_at]
    prefetch_related_objects(packages, "sender")
    earlier = Printout.objects.filter(package__in=ids, kind=kind)
    done = set(earlier.filter(request_key=options.key).values_list("package", flat=True))
    if only_new and kind == Kind.LABEL:
        done.update(each.pk for each in packages if not each.is_to_print)
    elif only_new:
        done.update(earlier.not_dropped().values_list("package", flat=True))
    if kind == Kind.LABEL:
        done.update(each.pk for each in packages if each.warning)
    needs_label = kind in (Kind.LABEL, Kind.FORMS)
    return [each for each in packages if each.pk not in done and (each.status == Status.READY or not needs_label)]


def record(
    kind: str,
    packages: list[Package],
    options: PrintOptions,
    run: PrintRun | None = None,
    numbers: Mapping[int, int] | None = None,
) -> None:
    if not packages:
        return
    sent = jobs.send(kind, packages, options, run, numbers or {})
    Printout.objects.bulk_create(
        Printout(package=each, kind=kind, job=sent.get(each.pk), run=run, request_key=options.key) for each in packages
    )
    if kind != Kind.LABEL:
        return
    first_printed = [each.pk for each in packages if not each.printed_at]
    Package.objects.filter(pk__in=first_printed).update(printed_at=timezone.now())
    packages_printed.send(Package, package_ids=first_printed)
    for again in (False, True):
        if ids := [each.label_id for each in packages if bool(each.printed_at) == again]:
            actions.note_printed(Label.objects.filter(pk__in=ids).only("pk"), options.actor, again=again)
