"""Labels, tickets and slips as documents. Making one records nothing."""

import io
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import IO

from django.db.models import prefetch_related_objects
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _

from labels.chunking import chunked
from labels.documents import (
    Ticket,
    forms_pdf,
    load_for_printing,
    on_paper,
    slips_pdf,
    tickets_pdf,
    write_labels,
    write_on_paper,
)
from labels.items import Item
from labels.models import Label, Logo
from labels.pages import Slip
from packages_app.models import Package, Printout, PrintRun
from packages_app.models.order import gift_message_of

Kind = Printout.Kind
MAX_LABELS_IN_MEMORY = 200
LABELS_PER_PART = 100  # Of a long PDF that is laid out on other paper.
_NEVER_CACHED = {"Cache-Control": "no-store"}  # A label may have been voided since.
# Long PDFs take turns, so that memory does not grow with the number of requests. More at once would end no sooner.
_LONG_PDFS = threading.BoundedSemaphore(2)


def slips_of(packages: Sequence[Package]) -> dict[Package, Slip]:
    prefetch_related_objects(packages, "sender", "order__combined")
    return {package: _slip_of(package) for package in packages}


def _slip_of(package: Package) -> Slip:
    items = package.items or [
        Item(sku=line.sku, description=line.description, quantity=line.quantity)
        for line in (package.customs.lines if package.customs else ())
    ]
    order = package.order
    return Slip(
        package.reference,
        package.pk,
        package.sender.address,
        package.recipient,
        items,
        package.piece,
        package.pieces,
        code=order.code if order and package.pieces == 1 else package.ticket_code,
        gift_message=gift_message_of((order, *order.combined.all())) if order else "",
        footer=package.sender.slip_footer,
    )


def caption(run: PrintRun, number: int, row: int | None) -> str:
    message = _("Label %(number)s, print %(run)s, row %(row)s") if row else _("Label %(number)s, print %(run)s")
    return message % {"number": number, "run": run.pk, "row": row}


def document(kind: str, packages: Sequence[Package], *, slips: bool = False) -> bytes:
    """A PDF of 4x6 inch pages."""
    if kind == Kind.TICKET:
        return tickets_pdf(Ticket(each.pk, each.ticket_code, each.reference, each.recipient) for each in packages)
    if kind == Kind.SLIP:
        return slips_pdf(slips_of(packages).values(), Logo.current())
    return labels_document({each.label_id: "" for each in packages if each.label_id}, slips=slips)


def labels_document(captions: Mapping[int, str], *, slips: bool = False) -> bytes:
    """`captions` maps each label's id to its caption, in print order."""
    return _labels_pdf(_without_erased(captions), captions, slips)


def labels_response(
    captions: Mapping[int, str], name: str, paper: str, start: int = 1, *, slips: bool = False
) -> HttpResponseBase:
    """`labels_document` on this paper. A long one is made in a temporary file, and sent from there."""
    if len(captions) <= MAX_LABELS_IN_MEMORY:
        return pdf_response(labels_document(captions, slips=slips), name, paper, start)
    with _LONG_PDFS, ExitStack() as unless_sent:
        file, ids = unless_sent.enter_context(tempfile.TemporaryFile()), _without_erased(captions)
        if paper == "4x6":
            _write_labels(file, ids, captions, slips)
        else:
            parts = (_labels_pdf(part, captions, slips) for part in chunked(ids, LABELS_PER_PART))
            write_on_paper(file, parts, paper, start=start)
        file.seek(0)
        unless_sent.pop_all()  # The response closes it.
    return FileResponse(file, content_type="application/pdf", filename=name, headers=_NEVER_CACHED)


def _without_erased(label_ids: Iterable[int]) -> list[int]:
    """If all are erased they are kept, so that printing them raises `Erased`."""
    ids = list(label_ids)
    erased = {pk for chunk in chunked(ids) for pk in _erased(chunk)} if len(ids) > 1 else set()
    return [pk for pk in ids if pk not in erased] or ids


def _labels_pdf(ids: list[int], captions: Mapping[int, str], slips: bool) -> bytes:
    file = io.BytesIO()
    _write_labels(file, ids, captions, slips)
    return file.getvalue()


def _write_labels(file: IO[bytes], ids: list[int], captions: Mapping[int, str], slips: bool) -> None:
    chunks = list(chunked(ids))
    with_slips = {
        package.label_id: slip
        for chunk in (chunks if slips else [])
        for package, slip in slips_of(list(Package.objects.filter(label__in=chunk))).items()
        if package.label_id and package.has_slip
    }
    write_labels(file, chain.from_iterable(map(load_for_printing, chunks)), captions, with_slips)


def _erased(ids: list[int]) -> Iterable[int]:
    return Label.objects.filter(pk__in=ids, erased_at__isnull=False).values_list("pk", flat=True)


def forms_response(labels: Iterable[Label], name: str) -> HttpResponse:
    return file_response(forms_pdf(labels), name)


def pdf_response(pdf: bytes, name: str, paper: str, start: int = 1) -> HttpResponse:
    return file_response(on_paper(pdf, paper, start=start), name)


def file_response(content: bytes, name: str, content_type: str = "application/pdf") -> HttpResponse:
    headers = {"Content-Disposition": f'inline; filename="{name}"'} | _NEVER_CACHED
    return HttpResponse(content, content_type=content_type, headers=headers)
