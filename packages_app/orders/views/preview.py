"""An upload's preview and column mapping. Every button first saves what was typed."""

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
from packages_app.common.views import page_of
from packages_app.imports import TARGETS, SkippedOrder, UnreadableFile, missing_targets
from packages_app.models import Batch, Upload
from packages_app.orders import services
from packages_app.orders.checking import RowAction
from packages_app.orders.choices import Choices
from packages_app.orders.forms.preview import SettingsForm, update_choices, updated_mapping
from packages_app.orders.plan import Plan, PreviewRow
from packages_app.orders.pricing import Pricing, price
from packages_app.orders.reading import read_upload

MAX_PRODUCTS = MAX_METHODS = 40
COLUMNS_PER_PAGE = 100


def buy_key(pk: uuid.UUID) -> IdempotencyKey:
    """An upload makes one batch at most. Batches store this key, so its prefix must not change."""
    return IdempotencyKey.of(["draft", pk], None)


def with_upload(view: Callable[[HttpRequest, Upload, Choices], HttpResponse]) -> Callable[..., HttpResponse]:
    @require_http_methods(["GET", "HEAD", "POST"])
    @never_cache
    @wraps(view)
    def find_upload(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
        upload = Upload.objects.current().filter(pk=pk).first()
        if batch := buy_key(pk).find_existing(Batch):
            return redirect(batch)
        if upload is None:
            messages.info(request, _("That preview was discarded or has expired. Nothing was bought from it."))
            return redirect("orders:upload")
        try:
            return view(request, upload, Choices.from_json(upload.choices))
        except UnreadableFile as error:
            messages.error(request, str(error))
            return redirect("orders:upload")

    return find_upload


@with_upload
def preview(request: HttpRequest, upload: Upload, choices: Choices) -> HttpResponse:
    if request.method == "POST":
        update_choices(choices, request.POST)
        choices.save_to(upload)
        if "columns" in request.POST:
            return redirect("orders:columns", upload.pk)
        query = parse_qsl(request.POST["go"]) if "go" in request.POST else request.GET
        return redirect(reverse("orders:preview", args=[upload.pk], query=query))
    plan = plan_or_redirect(request, upload, choices)
    return _show(request, upload, plan) if isinstance(plan, Plan) else plan


def plan_or_redirect(request: HttpRequest, upload: Upload, choices: Choices) -> Plan | HttpResponse:
    table, mapping = read_upload(upload, choices)
    if choices.mapping is None and missing_targets(mapping):
        return redirect("orders:columns", upload.pk)
    source = SettingsForm(choices.settings).source()
    if source is None:
        messages.warning(request, _("Labels cannot be made until an admin has added a sender and a provider."))
        return redirect("batches:list")
    return Plan(table, mapping, choices, *source)


def _lines(request: HttpRequest, plan: Plan) -> tuple[str, Page]:
    show = request.GET.get("show", "")
    show = show if show in list(RowAction) else ""
    lines: list[PreviewRow | SkippedOrder] = [
        entry for entry in plan.problems_first() if show in ("", entry.checked.action)
    ]
    if show in ("", RowAction.SKIP):
        lines += plan.read.skipped
    return show, page_of(request, lines)


def _quotes_on(page: Page, pricing: Pricing | None) -> dict[int, Money]:
    numbers = [line.checked.row.number for line in page if isinstance(line, PreviewRow)]
    return {number: quote for number in numbers if pricing and (quote := pricing.quotes.get(number))}


def _show(request: HttpRequest, upload: Upload, plan: Plan) -> HttpResponse:
    (show, page), shown = _lines(request, plan), plan.fingerprint()
    kept = Pricing.saved_for(upload, shown)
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
    skipped = counts[RowAction.SKIP] + len(plan.read.skipped)
    context = {
        "upload": upload,
        "plan": plan,
        "form": form,
        "shown": shown,
        "has_rates": has_rates,
        "pricing": pricing,
        "methods": [(each, form.options_for_method(each.service)) for each in plan.methods[:MAX_METHODS]],
        "more_methods": len(plan.methods[MAX_METHODS:]),
        "to_buy": counts[RowAction.BUY],
        "to_fix": counts[RowAction.FIX],
        "repeats": counts[RowAction.SKIP],
        "left_out": skipped,
        "tabs": [
            (RowAction.FIX, _("To fix"), counts[RowAction.FIX], "error"),
            (RowAction.BUY, _("To buy"), counts[RowAction.BUY], "success"),
            (RowAction.SKIP, _("Left out"), skipped, ""),
        ],
        "show": show,
        "page": page,
        "lines": [(line, isinstance(line, PreviewRow) and quotes.get(line.checked.row.number)) for line in page],
        "problems": problems,
        "asks_currency": plan.settings.get("currency") or "customs.currency" in dict(problems),
        "products": products[:MAX_PRODUCTS],
        "more_products": len(products[MAX_PRODUCTS:]),
        "missing": missing_targets(plan.mapping),
        "unused": plan.unused_columns(),
    }
    return render(request, "orders/preview.html", context)


@require_safe
@with_upload
def expected(request: HttpRequest, upload: Upload, choices: Choices) -> HttpResponse:
    """Fetched by the preview once it is on screen."""
    out_of_date = HttpResponse(status=204, headers={"HX-Refresh": "true"})
    source = SettingsForm(choices.settings).source()
    if source is None:
        return out_of_date
    plan = Plan(*read_upload(upload, choices), choices, *source)
    if (shown := plan.fingerprint()) != request.GET.get("shown"):
        return out_of_date
    pricing = price(upload, plan, shown)
    if request.GET.get("services") == "0" and services.known_services(plan.provider):
        return out_of_date  # The provider's first quotes have just named its services.
    context = {
        "pricing": pricing,
        "has_rates": services.has_rates(plan.provider, plan.service),
        "quotes": _quotes_on(_lines(request, plan)[1], pricing),
    }
    return render(request, "orders/expected.html", context)


@with_upload
def columns(request: HttpRequest, upload: Upload, choices: Choices) -> HttpResponse:
    if "first_row" in request.POST:
        choices.no_header = request.POST["first_row"] == "order"
    table, mapping = read_upload(upload, choices)
    if request.method == "POST":
        choices.mapping = updated_mapping(mapping, request.POST, len(table.headers))
        choices.save_to(upload)
        if "go" not in request.POST:
            return redirect(upload)
        return redirect(reverse("orders:columns", args=[upload.pk], query=parse_qsl(request.POST["go"])))
    listed = [(n, header, table.examples(n), mapping.get(n, "")) for n, header in enumerate(table.headers)]
    listed.sort(key=lambda column: (not column[2], not column[3]))
    context = {
        "upload": upload,
        "table": table,
        "page": Paginator(listed, COLUMNS_PER_PAGE).get_page(request.GET.get("page")),
        "targets": [(target, str(caption)) for target, caption in TARGETS.items()],
        "missing": missing_targets(mapping),
    }
    return render(request, "orders/columns.html", context)


@require_POST
def discard(request: HttpRequest, pk: uuid.UUID) -> HttpResponse:
    Upload.objects.filter(pk=pk).delete()
    return redirect("batches:list")
