"""Connecting, changing, pausing and deleting a shop. Only admins may."""

from django.contrib import messages
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.auth.decorators import permission_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from packages_app.models import Shop
from packages_app.shops import health
from packages_app.shops.checking import has_orders
from packages_app.shops.connecting import save_shop, sync_now
from packages_app.shops.connectors import registry
from packages_app.shops.pages.forms import ShopForm

admins_only = permission_required("packages_app.change_shop", raise_exception=True)


@require_safe
@never_cache
@admins_only
def shop_list(request: HttpRequest) -> HttpResponse:
    kinds = {kind: registry.connector_for(kind).title for kind in sorted(registry.kinds())}
    return render(request, "shops/list.html", {"shops": health.of_all_shops(), "kinds": kinds})


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@admins_only
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    shop = Shop(kind=request.GET.get("kind", "")) if pk is None else get_object_or_404(Shop, pk=pk)
    if shop.kind not in registry.kinds():
        raise Http404
    stored_name = shop.name
    form = ShopForm(request.POST if request.method == "POST" else None, instance=shop)
    found = form.test_connection() if form.is_valid() and "skip_test" not in request.POST else ""
    if not form.is_valid():
        context = {"form": form, "shop": shop, "name": stored_name, "has_orders": has_orders(shop)}
        context |= {"kind": form.connector.title, "instructions": form.connector.instructions}
        return render(request, "shops/edit.html", context)
    with transaction.atomic():
        # Someone may have paused it during the test.
        shop.paused = Shop.objects.filter(pk=shop.pk, paused=True).exists()
        save_shop(shop)
        _log(request, shop, CHANGE if pk else ADDITION, f"Set {', '.join(form.changed_data) or 'nothing'}.")
    messages.success(request, f"{_('%(name)s is saved.') % {'name': shop.name}} {found}".strip())
    return redirect("shops:list")


@require_POST
@admins_only
def set_paused(request: HttpRequest, pk: int, paused: bool) -> HttpResponse:
    shop = get_object_or_404(Shop, pk=pk)
    with transaction.atomic():
        Shop.objects.filter(pk=pk).update(paused=paused)
        sync_now(shop)
        _log(request, shop, CHANGE, "Paused." if paused else "Resumed.")
    words = _("%(name)s is paused. Nothing is read from it or sent to it.") if paused else _("%(name)s is resumed.")
    messages.success(request, words % {"name": shop.name})
    return redirect("status:overview" if "from_status" in request.POST else "shops:list")


@require_POST
@admins_only
@transaction.atomic
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    shop = get_object_or_404(Shop.objects.select_for_update(), pk=pk)
    if has_orders(shop):
        messages.error(request, _("A shop that has orders cannot be deleted. Pause it instead."))
    else:
        _log(request, shop, DELETION, "")
        shop.delete()
        messages.success(request, _("%(name)s is deleted.") % {"name": shop.name})
    return redirect("shops:list")


def _log(request: HttpRequest, shop: Shop, action: int, text: str) -> None:
    LogEntry.objects.log_actions(str(request.user.pk), [shop], action, text)
