"""What stands beside Buy. The counts come first, since they wait for no provider; the prices follow."""

from contextlib import suppress

from django.core.exceptions import BadRequest
from django.core.signing import BadSignature
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from packages_app.common.fields import whole_number
from packages_app.common.views import PAGE_SIZE
from packages_app.orders.queue.choices import Choices
from packages_app.orders.queue.pricing import price
from packages_app.orders.queue.selection import Selection
from packages_app.validation import Invalid

MAX_ROUNDS = 8  # A page that is left open stops asking.


@require_POST
def counts(request: HttpRequest) -> HttpResponse:
    listed, selected = _read(request)
    context = {"counts": (selected or listed).counts, "selected": len(selected), "all_counts": listed.counts}
    return render(request, "orders/queue/_counts.html", context)


@require_POST
def prices(request: HttpRequest) -> HttpResponse:
    listed, selected = _read(request)
    on_page = [pk for pk in map(whole_number, request.POST.getlist("on_page")[:PAGE_SIZE]) if pk]
    with suppress(Invalid):  # No provider or sender is left. Buy says so.
        pricing = price(listed, (selected or listed).versions_to_buy, on_page)
        number = whole_number(request.GET.get("round", "")) or 1
        context = {
            "pricing": pricing,
            # A provider is asked only so much in a minute.
            "next_round": number + 1 if pricing.has_rates and pricing.estimated and number < MAX_ROUNDS else None,
            "choices": Choices.load() if "service" in request.POST else None,  # The page had no services to list.
        }
        return render(request, "orders/queue/_prices.html", context)
    return HttpResponse("")


def _read(request: HttpRequest) -> tuple[Selection, Selection]:
    try:
        listed = Selection.from_tokens(request.POST.getlist("shown"))
    except BadSignature as error:
        raise BadRequest from error
    return listed, listed.ticked_in(request.POST)
