"""Preview before money. Every button first saves what was typed, and Buy buys only what was shown."""

import uuid
from collections.abc import Callable
from functools import wraps
from urllib.parse import parse_qsl

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from labels.money import Money
from packages_app.common.idempotency import IdempotencyKey
from packages_app.common.views import actor, page_of
from packages_app.imports import TARGETS, LeftOut, Unreadable, missing_targets
from packages_app.models import Batch, Draft
from packages_app.orders import services
from packages_app.orders.checking import Fate
from packages_app.orders.choices import Choices
from packages_app.orders.forms.preview import SettingsForm, take_mapping, take_preview
from packages_app.orders.plan import Entry, Plan
from packages_app.orders.pricing import Pricing, price
from packages_app.orders.reading import read_draft

MAX_PRODUCTS = MAX_METHODS = 40
COLUMNS_A_PAGE = 100


def _idempotency_key(pk: uuid.UUID) -> IdempotencyKey:
    return IdempotencyKey.of(["draft", pk], None)


def _with_draft(view: Callable[[HttpRequest, Draft, Choices], HttpResponse]) -> Callable[..., HttpResponse]:
    @require_http_methods(["GET", "HEAD", "POST"])
    @never_cache
    @wraps(view)
    def find_draft(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
        draft = Draft.objects.current().filter(pk=pk).first()
        if batch := _idempotency_key(pk).find_existing(Batch):
            return redirect(batch)
        if draft is None:
            messages.info(request, _("That preview was discarded or has expired. Nothing was bought from it."))
            return redirect("orders:upload")
        try:
            return view(request, draft, Choices(**draft.choices))
        except Unreadable as error:
            messages.error(request, str(error))
            return redirect("orders:upload")

    return find_draft


@_with_draft
def preview(request: HttpRequest, draft: Draft, choices: Choices) -> HttpResponse:
    if request.method == "POST":
        take_preview(choices, request.POST)
        choices.save_to(draft)
        if "columns" in request.POST:
            return redirect("orders:columns", draft.pk)
        if "buy" not in request.POST:
            query = parse_qsl(request.POST["go"]) if "go" in request.POST else request.GET
            return redirect(reverse("orders:preview", args=[draft.pk], query=query))

    table, mapping = read_draft(draft, choices)
    if choices.mapping is None and missing_targets(mapping):
        return redirect("orders:columns", draft.pk)
    source = SettingsForm(choices.settings).source()
    if source is None:
        messages.warning(request, _("Labels cannot be made until an admin has added a sender and a provider."))
        return redirect("batches:list")
    plan = Plan(table, mapping, choices, *source)
    return _buy(request, draft, plan) if request.method == "POST" else _show(request, draft, plan)


def _buy(request: HttpRequest, draft: Draft, plan: Plan) -> HttpResponse:
    idempotency_key = _idempotency_key(draft.pk)
    shown = plan.fingerprint()
    if plan.entries and request.POST["buy"] == shown and not (plan.has_unreadable_settings or plan.undecided_methods):
        batch = plan.start(
            title=draft.title,
            actor=actor(request),
            idempotency_key=idempotency_key,
            pricing=Pricing.kept_with(draft, shown),
        )
        draft.delete()
        return redirect(batch)
    if earlier := idempotency_key.find_existing(Batch):  # The first half of a double click made these rows duplicates.
        return redirect(earlier)
    messages.warning(request, _("Nothing was bought yet: the preview has changed. Check it, then buy."))
    return redirect(draft)


def _lines(request: HttpRequest, plan: Plan) -> tuple[str, Page]:
    show = request.GET.get("show", "")
    show = show if show in list(Fate) else ""
    lines: list[Entry | LeftOut] = [entry for entry in plan.problems_first() if show in ("", entry.checked.fate)]
    if show in ("", Fate.SKIP):
        lines += plan.read.left_out
    return show, page_of(request, lines)


def _quotes_on(page: Page, pricing: Pricing | None) -> dict[int, Money]:
    numbers = [line.checked.row.number for line in page if isinstance(line, Entry)]
    return {number: quote for number in numbers if pricing and (quote := pricing.quotes.get(number))}


def _show(request: HttpRequest, draft: Draft, plan: Plan) -> HttpResponse:
    (show, page), shown = _lines(request, plan), plan.fingerprint()
    kept = Pricing.kept_with(draft, shown)
    pricing = kept if kept and kept.is_fresh else None
    quotes = _quotes_on(page, pricing)
    form = SettingsForm(plan.settings)
    if has_rates := services.has_rates(plan.provider, plan.service):
        form.offer_services(plan.provider)
    form.full_clean()
    if plan.default_weight_problem:
        form.add_error("weight", plan.default_weight_problem)
    if plan.read.needs_weight_unit:
        form.add_error("weight_unit", _("The file's weights have no unit. Choose it."))
    products, counts, problems = plan.products(), plan.counts, plan.problems_by_field()
    left_out = counts[Fate.SKIP] + len(plan.read.left_out)
    context = {
        "draft": draft,
        "plan": plan,
        "form": form,
        "shown": shown,
        "has_rates": has_rates,
        "pricing": pricing,
        "methods": [(each, form.options_for_method(each.service)) for each in plan.methods[:MAX_METHODS]],
        "more_methods": len(plan.methods[MAX_METHODS:]),
        "to_buy": counts[Fate.BUY],
        "to_fix": counts[Fate.FIX],
        "repeats": counts[Fate.SKIP],
        "left_out": left_out,
        "tabs": [
            (Fate.FIX, _("To fix"), counts[Fate.FIX], "error"),
            (Fate.BUY, _("To buy"), counts[Fate.BUY], "success"),
            (Fate.SKIP, _("Left out"), left_out, ""),
        ],
        "show": show,
        "page": page,
        "lines": [(line, isinstance(line, Entry) and quotes.get(line.checked.row.number)) for line in page],
        "problems": problems,
        "asks_currency": plan.settings.get("currency") or "customs.currency" in dict(problems),
        "products": products[:MAX_PRODUCTS],
        "more_products": len(products[MAX_PRODUCTS:]),
        "missing": missing_targets(plan.mapping),
        "unused": plan.unused_columns(),
    }
    return render(request, "orders/preview.html", context)


@require_safe
@_with_draft
def expected(request: HttpRequest, draft: Draft, choices: Choices) -> HttpResponse:
    """Fetched by the preview once it is on screen."""
    out_of_date = HttpResponse(status=204, headers={"HX-Refresh": "true"})
    source = SettingsForm(choices.settings).source()
    if source is None:
        return out_of_date
    plan = Plan(*read_draft(draft, choices), choices, *source)
    if (shown := plan.fingerprint()) != request.GET.get("shown"):
        return out_of_date
    pricing = price(draft, plan, shown)
    if request.GET.get("services") == "0" and services.known_services(plan.provider):
        return out_of_date  # The provider's first quotes have just named its services.
    context = {
        "pricing": pricing,
        "has_rates": services.has_rates(plan.provider, plan.service),
        "quotes": _quotes_on(_lines(request, plan)[1], pricing),
    }
    return render(request, "orders/expected.html", context)


@_with_draft
def columns(request: HttpRequest, draft: Draft, choices: Choices) -> HttpResponse:
    if "first_row" in request.POST:
        choices.no_header = request.POST["first_row"] == "order"
    table, mapping = read_draft(draft, choices)
    if request.method == "POST":
        choices.mapping = take_mapping(mapping, request.POST, len(table.headers))
        choices.save_to(draft)
        if "go" not in request.POST:
            return redirect(draft)
        return redirect(reverse("orders:columns", args=[draft.pk], query=parse_qsl(request.POST["go"])))
    listed = [(n, header, table.examples(n), mapping.get(n, "")) for n, header in enumerate(table.headers)]
    listed.sort(key=lambda column: (not column[2], not column[3]))
    context = {
        "draft": draft,
        "table": table,
        "page": Paginator(listed, COLUMNS_A_PAGE).get_page(request.GET.get("page")),
        "targets": [(target, str(caption)) for target, caption in TARGETS.items()],
        "missing": missing_targets(mapping),
    }
    return render(request, "orders/columns.html", context)


@require_POST
def discard(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
    Draft.objects.filter(pk=pk).delete()
    return redirect("batches:list")
