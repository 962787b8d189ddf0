"""Record papers and queue them at the bench's printer.

A label counts as printed once a printer has it. A browser cannot tell Print from Cancel, so one that went to a print
dialog counts only once someone says that it printed, or it is seen on its box.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from labels.chunking import chunked_for_writing
from labels.models import Label, PrintJob, Status
from labels.models.tracking import UNSCANNED_STAGES
from labels.purchase import actions
from packages_app.bench import jobs
from packages_app.bench.options import PrintOptions
from packages_app.models import Bench, Package, Printout, PrintRun
from packages_app.models.printout import PrintoutQuerySet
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
    earlier = Printout.objects.filter(package__in=ids, kind=kind)
    done = set(earlier.filter(request_key=options.key).values_list("package", flat=True))
    if only_new and kind == Kind.LABEL:
        done.update(each.pk for each in packages if not each.is_to_print)
        done.update(earlier.queued().values_list("package", flat=True))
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
    jobs.replace_earlier(kind, packages, sent)
    is_browser_label = kind == Kind.LABEL and not sent
    asked_of = options.actor if is_browser_label and options.may_be_cancelled else ""
    if kind == Kind.LABEL:  # This print takes the place of one that nobody has answered for.
        Printout.objects.filter(package__in=packages).unanswered().delete()
    shared = {"kind": kind, "run": run, "request_key": options.key, "asked_of": asked_of}
    Printout.objects.bulk_create(Printout(package=each, job=sent.get(each.pk), **shared) for each in packages)
    if is_browser_label and not asked_of:
        _mark_printed(packages, options.actor)


def answer(printouts: PrintoutQuerySet, actor: str, *, did_print: bool) -> int:
    """Settle those that are unanswered, and return how many. The labels that did not print are to print again."""
    count, unanswered = 0, printouts.unanswered()
    for chunk in chunked_for_writing(list(unanswered.values_list("package", flat=True))):
        with transaction.atomic():
            packages = lock_packages(chunk)
            package_ids = dict(unanswered.filter(package__in=chunk).values_list("pk", "package"))
            settled, ids = Printout.objects.filter(pk__in=package_ids), set(package_ids.values())
            if did_print:
                settled.update(asked_of="")
                _mark_printed([each for each in packages if each.pk in ids], actor)
            else:
                settled.delete()
        count += len(ids)
    return count


def record_carrier_scan(label: Label, stage: str, **signal: Any) -> None:
    if stage not in UNSCANNED_STAGES:
        answer(Printout.objects.filter(package__label=label), "", did_print=True)


def record_printed_elsewhere(ids: Sequence[int], actor: str) -> None:
    """Another program printed these labels. A repeat changes nothing."""
    options = PrintOptions(Bench(), actor)
    for chunk in chunked_for_writing(ids):
        with transaction.atomic():
            record(Kind.LABEL, [each for each in printable(Kind.LABEL, chunk, options) if each.is_to_print], options)


def record_sent(job: PrintJob, label_ids: Sequence[int], **signal: Any) -> None:
    if ids := list(Package.objects.filter(label__in=label_ids).values_list("pk", flat=True)):
        _mark_printed(lock_packages(ids), job.actor)


def _mark_printed(packages: list[Package], actor: str) -> None:
    first_printed = [each.pk for each in packages if not each.printed_at]
    Package.objects.filter(pk__in=first_printed).update(printed_at=timezone.now())
    packages_printed.send(Package, package_ids=first_printed)
    for again in (False, True):
        if ids := [each.label_id for each in packages if bool(each.printed_at) == again]:
            actions.note_printed(Label.objects.filter(pk__in=ids).only("pk"), actor, again=again)
