"""Keep each printer's jobs until it takes them. A job that may have printed is never sent again unasked."""

from collections.abc import Container, Iterable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import close_old_connections, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from labels import clock
from labels.jobs.runner import TryAgain, run_due, run_per_destination
from labels.jobs.wake_up import wake_worker
from labels.models import Label, Printer, PrintJob, Status
from labels.printing.links import CONNECT_S, GOODBYE_S, SEND_S, PrinterError, open_link
from labels.shipment import Address

if TYPE_CHECKING:
    from labels.documents import Slip

State = PrintJob.State
LONGEST_BACKOFF_S = 5  # Someone is usually standing at the printer.

# Sent inside the transaction that took `label_id` out of `job`. `dropped` is the ended job that now stands for it.
label_left_out = Signal()


def page(label_id: int, caption: str = "", slip: "Slip | None" = None) -> dict[str, Any]:
    """One of a job's `pages`."""
    return {"label": label_id, "caption": caption, "slip": slip and asdict(slip)}


def enqueue(jobs: Iterable[PrintJob]) -> list[PrintJob]:
    """A label is left out unless it is still ready when its job's turn comes."""
    created = PrintJob.objects.bulk_create(jobs)
    wake_worker()
    return created


def drop(jobs: QuerySet[PrintJob]) -> int:
    """Those that have not begun to leave."""
    return jobs.filter(state=State.WAITING).update(
        lease=None, **_ended(State.DROPPED, gettext_noop("It was cancelled."))
    )


def keep_only(job: PrintJob, label_ids: Container[int | None], title: str) -> bool:
    """False if it has begun to leave. A worker that holds its old pages loses its lease."""
    pages = [each for each in job.pages if each["label"] in label_ids]
    waiting = PrintJob.objects.filter(pk=job.pk, state=State.WAITING)
    return bool(waiting.update(pages=pages, title=title, lease=None, due_at=clock.now()))


def send_test_page(printer: Printer, actor: str) -> None:
    from labels.documents import test_page_pdf

    enqueue([PrintJob(printer=printer, title=_("Test page"), document=test_page_pdf(printer.name), actor=actor)])


def send_again(job: PrintJob, actor: str) -> PrintJob | None:
    """One that may not have printed joins the end of the queue, once. Needs a transaction."""
    if not PrintJob.objects.filter(pk=job.pk, state=State.UNSURE).update(**_ended(State.REPEATED)):
        return None
    same = {name: getattr(job, name) for name in ("printer", "pages", "document", "start", "title")}
    return enqueue([PrintJob(actor=actor, **same)])[0]


def confirm(job: PrintJob) -> None:
    """A person saw that it did print."""
    PrintJob.objects.filter(pk=job.pk, state=State.UNSURE).update(**_ended(State.SENT))


def send_due() -> int:
    earlier = PrintJob.objects.filter(printer=OuterRef("printer"), pk__lt=OuterRef("pk"), due_at__isnull=False)
    heads = PrintJob.objects.filter(~Exists(earlier)).select_related("printer")
    send = partial(
        run_due,
        work=_send,
        timeout_s=lambda job: CONNECT_S + SEND_S + GOODBYE_S,
        max_backoff_s=LONGEST_BACKOFF_S,
    )
    return run_per_destination(heads, "printer", send)


def _send(job: PrintJob) -> dict[str, Any]:
    from labels.documents import BadFile

    if job.state == State.SENDING:
        return _ended(State.UNSURE, gettext_noop("Labelkeep stopped while sending it."))
    pages = _still_good(job)
    if job.pages and not pages:
        return _ended(State.DROPPED, gettext_noop("Its label was voided."))
    try:
        data = _rendered(job, pages)
    except BadFile as error:
        return _send_the_readable(job, pages, str(error))
    has_begun = False
    try:
        with open_link(job.printer) as send:
            if _still_good(job) != pages:  # Connecting may have taken a while.
                raise TryAgain("", at=clock.now())
            has_begun = bool(PrintJob.objects.filter(pk=job.pk, lease=job.lease).update(state=State.SENDING))
            close_old_connections()
            if has_begun:
                send(data)
    except PrinterError as error:
        if not has_begun:
            raise TryAgain(str(error)) from error
        return _ended(State.UNSURE, str(error))
    return _ended(State.SENT)


def _send_the_readable(job: PrintJob, pages: list[dict[str, Any]], why: str) -> dict[str, Any]:
    """Each unreadable label becomes a dropped job of its own, so that the operator is told which and why."""
    problems = {each["label"]: problem for each in pages if (problem := _problem_with(job, each))}
    rest = [each for each in pages if each["label"] not in problems] if problems else []
    fields = {"pages": rest} if rest else _ended(State.DROPPED, why)
    with transaction.atomic():
        if not PrintJob.objects.filter(pk=job.pk, lease=job.lease).update(**fields):
            raise TryAgain("", at=clock.now())
        for label in Label.objects.filter(pk__in=[each["label"] for each in pages if each not in rest]):
            dropped = _dropped_alone(job, label, problems[label.pk]) if rest else job
            label_left_out.send(PrintJob, job=job, dropped=dropped, label_id=label.pk)
    job.pages = rest
    return _send(job) if rest else fields


def _problem_with(job: PrintJob, page: dict[str, Any]) -> str:
    from labels.documents import BadFile

    try:
        _rendered(job, [page])
    except BadFile as error:
        return str(error)
    return ""


def _dropped_alone(job: PrintJob, label: Label, why: str) -> PrintJob:
    title = label.reference or label.tracking_number
    return PrintJob.objects.create(printer=job.printer, title=title, actor=job.actor, **_ended(State.DROPPED, why))


def _still_good(job: PrintJob) -> list[dict[str, Any]]:
    statuses = dict(Label.objects.filter(pk__in=[each["label"] for each in job.pages]).values_list("pk", "status"))
    return [each for each in job.pages if statuses.get(each["label"]) == Status.READY]


def _rendered(job: PrintJob, pages: list[dict[str, Any]]) -> bytes:
    from labels import documents

    printer = job.printer
    pdf = bytes(job.document) if job.document else _labels_pdf(pages)
    if printer.language == Printer.Language.ZPL:
        return documents.to_zpl(pdf, printer.dpi, printer.paper)
    start = job.start if job.start <= documents.labels_per_sheet(printer.paper) else 1  # Its paper may have changed.
    return documents.on_paper(pdf, printer.paper, start=start)


def _labels_pdf(pages: list[dict[str, Any]]) -> bytes:
    from labels.documents import Slip, labels_pdf

    captions = {each["label"]: each["caption"] for each in pages}
    slips = {
        each["label"]: Slip(**slip | {role: Address(**slip[role]) for role in ("sender", "recipient")})
        for each in pages
        if (slip := each["slip"])
    }
    labels = Label.objects.in_bulk(captions)
    return labels_pdf([labels[pk] for pk in captions], captions, slips)


def _ended(state: str, why: str = "") -> dict[str, Any]:
    emptied: dict[str, Any] = {} if state == State.UNSURE else {"document": None, "pages": []}
    return {"state": state, "last_error": why, "ended_at": timezone.now(), "due_at": None} | emptied
