"""The steps' pages. With `?upload=`, they are about that upload's orders and lead on to its preview."""

import uuid
from contextlib import suppress

from django.db.models import Max
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from labels.models import Provider
from labels.pricing.services import known_services
from packages_app.models import Order, Upload
from packages_app.orders.resolving import services
from packages_app.orders.steps import methods, weights
from packages_app.orders.steps.forms import ServicesForm, WeightsForm
from packages_app.orders.steps.scope import MAX_EXAMINED, queued, refresh_queue, with_problem

MAX_PRODUCTS = 100
MAX_METHODS = 200
PROBED = 50  # Enough orders to tell whether a step has anything to ask.


def open_steps(upload: Upload | None) -> dict[str, str]:
    """The address of each step that has something to ask, in order."""
    orders, query = queued(upload), {"upload": upload.pk} if upload else {}
    asks = {"weights": weights.unweighed(orders, PROBED), "services": methods.without_service(orders, PROBED)}
    return {step: reverse(f"orders:{step}", query=query) for step, found in asks.items() if next(found, None)}


def next_url(upload: Upload | None, *, skip: str = "") -> str:
    return next((url for step, url in open_steps(upload).items() if step != skip), _list_url(upload))


def _list_url(upload: Upload | None) -> str:
    return upload.get_absolute_url() if upload else reverse("orders:list")


def _upload_of(request: HttpRequest) -> Upload | None:
    if "upload" not in request.GET:
        return None
    with suppress(ValueError):
        return get_object_or_404(Upload.objects.current().only("title"), pk=uuid.UUID(request.GET["upload"]))
    raise Http404


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def weights_step(request: HttpRequest) -> HttpResponse:
    upload = _upload_of(request)
    orders = queued(upload)
    unweighed = list(weights.unweighed(orders))
    products = weights.products_in(unweighed)
    # A colleague's import may have changed the list since the page was shown, and what was typed must still count.
    listed = {product.sku for product in products[:MAX_PRODUCTS]}
    sent = {name.removeprefix("sku-") for name in request.POST if name.startswith("sku-") and name.isprintable()}
    shown = products[:MAX_PRODUCTS] + [weights.UnweighedProduct(sku, "") for sku in sorted(sent - listed - {""})]
    form = WeightsForm(request.POST or None, shown, Order.objects.aggregate(last=Max("pk"))["last"] or 0)
    if form.is_valid():
        if by_sku := form.grams_by_sku():
            weights.weigh_products(by_sku, orders)
        if grams := form.cleaned_data["rest"]:  # Only for the orders that were there when the page was shown.
            weights.weigh_the_rest(grams, orders.filter(pk__lte=form.cleaned_data["last_order"]))
        has_more = by_sku and (len(products) > MAX_PRODUCTS or len(unweighed) == MAX_EXAMINED)
        return redirect(next_url(upload, skip="" if has_more else "weights"))
    onward = next_url(upload, skip="weights")
    if not unweighed and not form.is_bound:
        return redirect(onward)
    context = {
        "upload": upload,
        "form": form,
        "count": len(unweighed) if len(unweighed) < MAX_EXAMINED else orders.filter(weight_g=None).count(),
        "more_products": len(products[MAX_PRODUCTS:]),
        "onward": onward,
    }
    return render(request, "orders/steps/weights.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def services_step(request: HttpRequest) -> HttpResponse:
    upload = _upload_of(request)
    orders = queued(upload)
    form = ServicesForm(request.POST or None, methods.undecided(orders)[:MAX_METHODS] + methods.decided()[:MAX_METHODS])
    if form.is_valid():
        for method, service in (changes := form.changes()):
            services.remember(method.provider, {method.name: service})
        if changes:
            refresh_queue(first=with_problem(orders, "service"))
        return redirect(_list_url(upload))
    undecided = form.rows(decided=False)
    context = {
        "upload": upload,
        "undecided": undecided,
        "decided": form.rows(decided=True),
        "names_providers": len(form.known) > 1,
        "to_ask": {method.provider: form.known[method.provider] for method, _field in undecided},
        "onward": _list_url(upload),
    }
    return render(request, "orders/steps/services.html", context)


@require_safe
def more_services(request: HttpRequest, provider_id: int) -> HttpResponse:
    """Fetched once the step is on screen, so that a slow provider holds nothing up. It only adds options."""
    provider = get_object_or_404(Provider.objects.in_use(), pk=provider_id)
    methods.learn_services(provider, queued(_upload_of(request)))
    names = [name for name in known_services(provider) if name not in request.GET.getlist("known")]
    return render(request, "orders/steps/more_services.html", {"provider": provider, "names": names})
