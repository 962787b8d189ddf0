"""The pick list of a selection or a batch, and printing it and its orders' packing slips."""

import uuid
from collections.abc import Sequence

from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from labels.chunking import chunked
from labels.documents import count_pages
from labels.models import Printer, PrintJob
from labels.printing import spool
from packages_app.bench import jobs, papers
from packages_app.bench.options import PrintOptions, advance_next_place
from packages_app.bench.picking import lists
from packages_app.bench.picking.lists import Picking
from packages_app.bench.views.files import is_from_print_script
from packages_app.models import Batch, OrderPrintout, OrderStatus, PickList
from packages_app.models.package import LIVE
from packages_app.orders.queue.selection import Selection, list_url, with_selection
from packages_app.orders.resolving.resolver import ResolvedOrder

Part = tuple[Sequence[ResolvedOrder], bytes]  # One print job's orders and document.


@with_selection
def for_selection(request: HttpRequest, selection: Selection) -> HttpResponse:
    return _open(request, selection.ids, list_url(request))


@require_POST
def for_batch(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    packages = batch.packages.filter(status__in=LIVE, order__isnull=False).order_by("row")
    ids = [*packages.values_list("order", flat=True), *batch.queued_orders.order_by("row").values_list("pk", flat=True)]
    return _open(request, ids, batch.get_absolute_url())


def _open(request: HttpRequest, ids: Sequence[int], back: str) -> HttpResponse:
    if len(set(ids)) > lists.MAX_ORDERS:
        text = _("A pick list holds up to %(limit)s orders. Select fewer on the Orders list.")
        messages.error(request, text % {"limit": lists.MAX_ORDERS})
        return redirect(back)
    return redirect(lists.save_selection(ids))


@require_safe
def detail(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
    picking = Picking.of(get_object_or_404(PickList, pk=pk))
    lines = picking.lines()
    context = {
        "key": pk,
        "picking": picking,
        "lines": lines,
        "units": sum(line.quantity for line in lines),
        "held": picking.count(OrderStatus.ON_HOLD),
        "shipped": picking.count(OrderStatus.SHIPPED),
        "without_items": sum(not each.items for each in picking.orders),
    }
    return render(request, "bench/pick_list.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def document(request: HttpRequest, pk: uuid.UUID, *, slips: bool) -> HttpResponse:
    """A GET gives the PDF. A POST prints it at the bench."""
    pick_list, options = get_object_or_404(PickList, pk=pk), PrintOptions.of(request)
    picking, printer = Picking.of(pick_list), options.bench.printer
    if not picking.orders:
        return redirect(pick_list)
    if request.method != "POST":
        [(_orders, pdf)] = _parts(picking, slips=slips)
        name = "packing-slips.pdf" if slips else "pick-list.pdf"
        return papers.pdf_response(pdf, name, options.bench.paper, options.start)
    if printer and not is_from_print_script(request):
        parts = _parts(picking, slips=slips, per_job=lists.MAX_ORDERS if options.bench.places else jobs.PER_JOB)
        if _queue(parts, _("Packing slips") if slips else _("Pick list"), printer, options):
            _use_places(request, options, parts)
        messages.info(request, _("Added to the queue of %(printer)s.") % {"printer": printer})
        return redirect(pick_list)
    if options.bench.places:
        _use_places(request, options, _parts(picking, slips=slips))
    if is_from_print_script(request):
        return HttpResponse(status=204)
    return redirect(f"{request.path}?{urlencode(options.query)}")


def _parts(picking: Picking, *, slips: bool, per_job: int = lists.MAX_ORDERS) -> list[Part]:
    if not slips:
        return [(picking.orders, lists.list_document(picking))]
    return [(group, lists.slips_document(group)) for group in chunked(picking.orders, per_job)]


def _use_places(request: HttpRequest, options: PrintOptions, parts: list[Part]) -> None:
    if options.bench.places:
        advance_next_place(request, options, sum(count_pages(pdf) for _orders, pdf in parts))


def _queue(parts: list[Part], title: str, printer: Printer, options: PrintOptions) -> bool:
    """False for the second request of a double click."""
    try:
        with transaction.atomic():
            queued = spool.enqueue(
                PrintJob(printer=printer, title=title, document=pdf, start=options.start, actor=options.actor)
                for _orders, pdf in parts
            )
            OrderPrintout.objects.bulk_create(
                OrderPrintout(order=order, job=job, request_key=options.key)
                for (orders, _pdf), job in zip(parts, queued, strict=True)
                for each in orders
                for order in (each.order, *each.combined)
            )
    except IntegrityError:
        return False
    return True
