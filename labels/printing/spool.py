"""Queue print jobs until their printer accepts them. A job that may have printed is resent only on request."""

import logging
import threading
from collections.abc import Iterable
from functools import partial
from typing import Any

from django.db import DatabaseError, close_old_connections, connection, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from labels import clock
from labels.documents import BadFile, labels_pdf, on_paper, test_page_pdf, to_zpl
from labels.jobs.runner import TryAgain, run_due, run_per_destination
from labels.models import Label, Printer, PrintJob, Status
from labels.pages import PrintPage
from labels.papers import labels_per_sheet
from labels.printing.connections import (
    CLOSE_TIMEOUT_S,
    CONNECT_TIMEOUT_S,
    SEND_TIMEOUT_S,
    PrinterError,
    open_connection,
)

logger = logging.getLogger(__name__)

State = PrintJob.State
LONGEST_BACKOFF_S = 5  # Someone is usually standing at the printer.

# Sent inside the transaction that removed `label_id` from `job`. `dropped` is the job that records its failure.
label_left_out = Signal()

# Sent inside the transaction that records `job` as sent, with the `label_ids` that it held.
job_sent = Signal()


def enqueue(jobs: Iterable[PrintJob]) -> list[PrintJob]:
    """A label is left out unless it is still ready when its job is sent."""
    created = PrintJob.objects.bulk_create(jobs)
    for printer_id in {job.printer_id for job in created}:
        transaction.on_commit(partial(start_sending, printer_id))
    return created


def start_sending(printer_id: int) -> None:
    """Send from this process, on a thread so that nobody waits. The worker's next tick takes whatever is left.

    Only one thread can lease a printer's next job, and the others end at once.
    """

    def send() -> None:
        jobs = _next_jobs().filter(printer=printer_id)
        try:
            while _send_due(jobs, limit=1) and threading.main_thread().is_alive():
                pass  # A process that is stopping finishes the job in hand, and takes no other.
        except DatabaseError as error:
            logger.warning("Print jobs are left to the worker: %s", error)
        finally:
            connection.close()

    threading.Thread(target=send, name="send-print-jobs", daemon=False).start()


def drop(jobs: QuerySet[PrintJob]) -> int:
    """Cancel the jobs that are still waiting, and return how many there were."""
    return jobs.filter(state=State.WAITING).update(
        lease=None, **_final_fields(State.DROPPED, gettext_noop("It was cancelled."))
    )


def shorten(job: PrintJob) -> None:
    """Save what is left of a locked job that is waiting or unsure. A worker that loaded the old one loses its lease."""
    job.lease, job.due_at = None, clock.now() if job.state == State.WAITING else None
    job.save(update_fields=["pages", "document", "title", "lease", "due_at"])


def retire(job: PrintJob) -> None:
    """End a locked job that is waiting or unsure, because all that it holds is being printed anew."""
    PrintJob.objects.filter(pk=job.pk).update(lease=None, **_final_fields(State.REPEATED))


def leave_out(job: PrintJob, label: Label, reason: str) -> None:
    """Take a label out of a job, unless sending has started. Call inside a transaction."""
    others = [page for page in job.pages if page.label != label.pk]
    fields = {"pages": others, "due_at": clock.now()} if others else _final_fields(State.DROPPED, reason)
    if PrintJob.objects.filter(pk=job.pk, state=State.WAITING).update(lease=None, **fields):
        dropped = _create_dropped_job(job, label, reason) if others else job
        label_left_out.send(PrintJob, job=job, dropped=dropped, label_id=label.pk)


def send_test_page(printer: Printer, actor: str) -> None:
    enqueue([PrintJob(printer=printer, title=_("Test page"), document=test_page_pdf(printer.name), actor=actor)])


def send_again(job: PrintJob, actor: str) -> PrintJob | None:
    """Queue a copy of a job that may not have printed, at most once. Call inside a transaction."""
    if not PrintJob.objects.filter(pk=job.pk, state=State.UNSURE).update(**_final_fields(State.REPEATED)):
        return None
    copied = {name: getattr(job, name) for name in ("printer", "pages", "document", "start", "title")}
    return enqueue([PrintJob(actor=actor, **copied)])[0]


def confirm(job: PrintJob) -> None:
    """Record that an operator saw the job print."""
    _record_sent(job, _printable_pages(job), state=State.UNSURE)


@transaction.atomic
def _record_sent(job: PrintJob, pages: list[PrintPage], **unchanged: Any) -> None:
    """The signal comes first, because its receivers lock labels, and those are locked before jobs."""
    job_sent.send(PrintJob, job=job, label_ids=[page.label for page in pages])
    if not PrintJob.objects.filter(pk=job.pk, **unchanged).update(**_final_fields(State.SENT)):
        transaction.set_rollback(True)


def send_due() -> int:
    return run_per_destination(_next_jobs(), "printer", _send_due)


def _next_jobs() -> QuerySet[PrintJob]:
    earlier = PrintJob.objects.filter(printer=OuterRef("printer"), pk__lt=OuterRef("pk"), due_at__isnull=False)
    return PrintJob.objects.filter(~Exists(earlier)).select_related("printer")


def _send_due(jobs: QuerySet[PrintJob], limit: int | None = None) -> int:
    return run_due(
        jobs,
        _send,
        timeout_s=lambda job: CONNECT_TIMEOUT_S + SEND_TIMEOUT_S + CLOSE_TIMEOUT_S,
        max_backoff_s=LONGEST_BACKOFF_S,
        limit=limit,
        give_up=partial(_final_fields, State.DROPPED),  # Otherwise the printer's later jobs would wait forever.
    )


def _send(job: PrintJob) -> dict[str, Any]:
    if job.state == State.SENDING:
        return _final_fields(State.UNSURE, gettext_noop("Labelkeep stopped while sending it."))
    pages = _printable_pages(job)
    if job.pages and not pages:
        return _final_fields(State.DROPPED, gettext_noop("Its label was voided."))
    try:
        data = _render(job, pages)
    except BadFile as error:
        return _send_readable_pages(job, pages, str(error))
    started = False
    try:
        with open_connection(job.printer) as send:
            if _printable_pages(job) != pages:  # Connecting may have taken a while.
                raise TryAgain("", at=clock.now())
            started = bool(PrintJob.objects.filter(pk=job.pk, lease=job.lease).update(state=State.SENDING))
            close_old_connections()
            if started:
                send(data)
    except PrinterError as error:
        if not started:
            raise TryAgain(str(error)) from error
        return _final_fields(State.UNSURE, str(error))
    if started:
        _record_sent(job, pages, lease=job.lease)
    return {}


def _send_readable_pages(job: PrintJob, pages: list[PrintPage], reason: str) -> dict[str, Any]:
    """Each unreadable label becomes a dropped job of its own, so that the operator is told which and why."""
    errors = {page.label: error for page in pages if (error := _render_error(job, page))}
    readable = [page for page in pages if page.label not in errors] if errors else []
    fields = {"pages": readable} if readable else _final_fields(State.DROPPED, reason)
    with transaction.atomic():
        if not PrintJob.objects.filter(pk=job.pk, lease=job.lease).update(**fields):
            raise TryAgain("", at=clock.now())
        for label in Label.objects.filter(pk__in=[page.label for page in pages if page not in readable]):
            dropped = _create_dropped_job(job, label, errors[label.pk]) if readable else job
            label_left_out.send(PrintJob, job=job, dropped=dropped, label_id=label.pk)
    job.pages = readable
    return _send(job) if readable else fields


def _render_error(job: PrintJob, page: PrintPage) -> str:
    try:
        _render(job, [page])
    except BadFile as error:
        return str(error)
    return ""


def _create_dropped_job(job: PrintJob, label: Label, reason: str) -> PrintJob:
    title = label.reference or label.tracking_number
    return PrintJob.objects.create(
        printer=job.printer, title=title, actor=job.actor, **_final_fields(State.DROPPED, reason)
    )


def _printable_pages(job: PrintJob) -> list[PrintPage]:
    statuses = dict(Label.objects.filter(pk__in=[page.label for page in job.pages]).values_list("pk", "status"))
    return [page for page in job.pages if statuses.get(page.label) == Status.READY]


def _render(job: PrintJob, pages: list[PrintPage]) -> bytes:
    printer = job.printer
    pdf = bytes(job.document) if job.document else _labels_pdf(pages)
    if printer.language == Printer.Language.ZPL:
        return to_zpl(pdf, printer.dpi, printer.paper)
    start = job.start if job.start <= labels_per_sheet(printer.paper) else 1  # Its paper may have changed.
    return on_paper(pdf, printer.paper, start=start)


def _labels_pdf(pages: list[PrintPage]) -> bytes:
    captions = {page.label: page.caption for page in pages}
    slips = {page.label: page.slip for page in pages if page.slip}
    labels = Label.objects.in_bulk(captions)
    return labels_pdf([labels[pk] for pk in captions], captions, slips)


def _final_fields(state: str, reason: str = "") -> dict[str, Any]:
    cleared: dict[str, Any] = {} if state == State.UNSURE else {"document": None, "pages": []}
    return {"state": state, "last_error": reason, "ended_at": timezone.now(), "due_at": None} | cleared
