"""Export stored labels as one PDF, or as a PNG."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from itertools import islice
from typing import IO

import pypdfium2
from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext as _

from labels.compiled_queries import compiled
from labels.documents import localization
from labels.documents.carrier_files import draw_form_image, is_pdf
from labels.documents.errors import BadFile
from labels.documents.label import LabelContent, draw_label
from labels.documents.merger import PdfMerger
from labels.documents.normalize import normalize_pdf
from labels.documents.page import HEIGHT
from labels.documents.pdfium import PDFIUM_LOCK, open_locked, open_unlocked
from labels.documents.pictures import picture_pdf
from labels.documents.rendering import PICTURES, PRINTING, Renderer, pixel_size
from labels.documents.slip import draw_slip
from labels.documents.watermark import watermark_pdf
from labels.models import CustomsForm, Label, LabelFile, Logo, Provider
from labels.models.label import Erased
from labels.pages import Slip

_CHUNK_SIZE = 100  # Labels whose files are loaded by one query.


@compiled
def _printed_columns(ids: list[int]) -> QuerySet[Label]:
    printed = ("frozen_shipment", "tracking_number", "carrier", "service", "bought_at", "created_at", "sscc", "test")
    return Label.objects.filter(pk__in=ids).only(*printed, "reference", "drawn", "erased_at", "provider")


@compiled
def _provider_kinds() -> QuerySet[Provider]:
    return Provider.objects.only("kind").order_by()


def load_for_printing(ids: list[int]) -> list[Label]:
    """In this order, with only the columns that `labels_pdf` reads. Loading the rest takes longer than drawing."""
    found = {label.pk: label for label in _printed_columns(ids)}
    providers = {provider.pk: provider for provider in _provider_kinds()}
    for label in found.values():
        label.provider = providers[label.provider_id]
    return [found[pk] for pk in ids]


def labels_pdf(
    labels: Iterable[Label],
    captions: Mapping[int, str] | None = None,
    slips: Mapping[int, Slip] | None = None,
    *,
    renderer: Renderer = PRINTING,
) -> bytes:
    """One PDF, in the order given. `captions` (small print) and `slips` (after their label) are keyed by label id."""
    file = io.BytesIO()
    write_labels(file, labels, captions, slips, renderer=renderer)
    return file.getvalue()


def write_labels(
    file: IO[bytes],
    labels: Iterable[Label],
    captions: Mapping[int, str] | None = None,
    slips: Mapping[int, Slip] | None = None,
    *,
    renderer: Renderer = PRINTING,
) -> None:
    """As `labels_pdf`, into an empty file. Only a few carriers' files are in memory at a time."""
    logo = cache(Logo.current)  # Read once, and only if a label is drawn.
    with closing(PdfMerger(localization.gettext("Labels"), file)) as merger:
        for label, content in _with_files(labels):
            # For a single label, compressing the fonts would take longer than all the rest.
            merger.canvas.setPageCompression(merger.drawn_pages > 0)
            if content is None:
                draw_label(merger.canvas, _label_content(label, captions.get(label.pk, "") if captions else "", logo))
            else:
                with _errors_with_reference(label):
                    pdf = content if is_pdf(content) else picture_pdf(content)
                with _errors_with_reference(label), open_unlocked(pdf) as (document, _page_count):
                    changed = is_pdf(content) and normalize_pdf(document, renderer)
                    with PDFIUM_LOCK:
                        if label.test:
                            watermark_pdf(document)
                        merger.add(document, original=None if changed or label.test else pdf)
            if slips and label.pk in slips:
                draw_slip(merger.canvas, slips[label.pk], logo())
        merger.finish()


def forms_pdf(labels: Iterable[Label]) -> bytes:
    """The customs forms of these labels, in order and at their own size. ValueError if there is none."""
    file = io.BytesIO()
    with closing(PdfMerger(localization.gettext("Customs forms"), file)) as merger:
        for chunk in _chunks(labels):
            forms: dict[int, list[bytes]] = {label.pk: [] for label in chunk}
            for form in CustomsForm.objects.filter(label__in=list(forms)).order_by("pk"):
                forms[form.label_id].append(bytes(form.content))
            for label in chunk:
                for content in forms[label.pk]:
                    with _errors_with_reference(label):
                        _add_form(merger, content)
        merger.finish()
    return file.getvalue()


def joined_pdf(title: str, files: Iterable[bytes]) -> bytes:
    """PDFs and pictures that `check_file` accepts, in order and at their own size."""
    file = io.BytesIO()
    with closing(PdfMerger(title, file)) as merger:
        for content in files:
            _add_form(merger, content)
        merger.finish()
    return file.getvalue()


def _add_form(merger: PdfMerger, content: bytes) -> None:
    if is_pdf(content):
        with open_locked(content) as document:
            merger.add(document, original=content)
    else:
        draw_form_image(merger.canvas, content)


@contextmanager
def _errors_with_reference(label: Label) -> Iterator[None]:
    try:
        yield
    except (BadFile, pypdfium2.PdfiumError) as error:
        reason = str(error) if isinstance(error, BadFile) else _("The PDF is damaged or has no pages.")
        message = _("A file of %(reference)s cannot be printed. %(why)s")
        raise BadFile(message % {"reference": label.reference, "why": reason}) from error


def _chunks(labels: Iterable[Label]) -> Iterator[list[Label]]:
    remaining = iter(labels)
    while chunk := list(islice(remaining, _CHUNK_SIZE)):
        yield chunk


def label_png(label: Label) -> bytes:
    """The first page, 1,218 pixels on its longer side: one pixel for each printer dot of a 4x6 in label."""
    pdf = labels_pdf([label], renderer=PICTURES)
    with open_locked(pdf) as document:
        points = document.get_page_size(0)
    # Subtract a little, because any excess is rounded up to a whole pixel.
    image = PICTURES.render(pdf, pixel_size(points, (HEIGHT - 0.001) / max(points)))
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    return png.getvalue()


def _with_files(labels: Iterable[Label]) -> Iterator[tuple[Label, bytes | None]]:
    for chunk in _chunks(labels):
        prefetch_related_objects([label for label in chunk if label.drawn], "provider")
        ids = [label.pk for label in chunk if not label.drawn]
        files = dict(LabelFile.objects.filter(pk__in=ids).values_list("pk", "content")) if ids else {}
        for label in chunk:
            if label.erased_at:
                raise Erased
            if not label.drawn and label.pk not in files:
                raise BadFile(_("The label for %(reference)s has no file.") % {"reference": label.reference})
            yield label, None if label.drawn else bytes(files[label.pk])


def _label_content(label: Label, caption: str, logo: Callable[[], bytes | None]) -> LabelContent:
    return LabelContent(
        shipment=label.shipment,
        tracking_number=label.tracking_number,
        shipped_on=timezone.localdate(label.bought_at or label.created_at, timezone.get_default_timezone()),
        carrier=label.carrier,
        service=label.service,
        sscc=label.sscc,
        test=label.test,
        house=label.provider.kind == "house",
        logo=logo(),
        caption=caption,
    )
