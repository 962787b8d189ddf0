"""The Buy button of the Orders list. It buys only what the page showed."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from packages_app.batches import actions, from_upload
from packages_app.batches.queueing import OrderToBuy
from packages_app.common.idempotency import IdempotencyKey
from packages_app.common.views import actor
from packages_app.models import Batch, OrderStatus
from packages_app.orders.queue.filters import OrderFilters
from packages_app.orders.queue.listing import Listing
from packages_app.orders.queue.quotes import ShownPrices, quote_key, total_key
from packages_app.orders.queue.selection import Selection, list_url, with_selection
from packages_app.validation import Invalid


@with_selection
def buy(request: HttpRequest, selection: Selection) -> HttpResponse:
    versions = selection.versions_to_buy
    key = IdempotencyKey.of([request.POST.get("token"), versions], None)
    still_open = _still_open(versions, OrderFilters(request.GET))
    if earlier := key.find_existing(Batch):  # Looked up last, since a double click's first half closes the orders.
        return redirect(earlier)
    if not still_open:
        gone = _("Nothing was bought: these orders were bought, held or cancelled after the page was shown.")
        messages.warning(request, gone if versions else _("Nothing was bought: none of these orders is ready."))
        return redirect(list_url(request))
    shown = ShownPrices.from_form(request.POST)
    try:
        batch = actions.new_batch(actor(request), title=request.POST.get("title", ""))
    except Invalid as error:
        messages.error(request, " ".join(error.problems.values()))
        return redirect(list_url(request))
    total = total_key(versions)
    batch.expected, batch.highest_shown = shown.totals.get(total, []), shown.highest.get(total, [])
    # The others are passed on too, so that the batch says why it left each out.
    ids = [*still_open, *sorted(versions.keys() - set(still_open))]
    upload = from_upload.find_upload(request.POST.get("upload", ""))
    rows = from_upload.row_numbers(upload) if upload and not OrderFilters(request.GET).sort_by else {}
    wanted = [
        OrderToBuy(pk, rows.get(pk, row), versions[pk], shown.quotes.get(quote_key(pk, versions[pk])))
        for row, pk in enumerate(ids, 1)
    ]
    skipped = from_upload.rows_left_out(upload, set(versions)) if upload and "everything" in request.POST else []
    batch = actions.buy(batch, wanted, skipped=skipped, idempotency_key=key, finish_in_background=True)
    if count := selection.counts.with_problems:
        text = ngettext(
            "%s order has a problem, and stays in the queue.", "%s orders have problems, and stay in the queue.", count
        )
        messages.warning(request, text % count)
    return redirect(batch)


def _still_open(versions: dict[int, int], filters: OrderFilters) -> list[int]:
    """In the list's order, which is then the order of printing."""
    return [pk for pk in Listing(filters, OrderStatus.OPEN.value).read().ids if pk in versions]
