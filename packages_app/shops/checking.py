"""What a shop's settings must meet before they are saved, from a form or from the site file."""

from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from labels.providers.errors import ProviderError
from packages_app.models import Shop, SyncedOrder
from packages_app.models.order import customer_key
from packages_app.shops.connecting import safe_message
from packages_app.shops.connectors import registry

ORDERS_COMPARED = 3
COMPARISON_TIMEOUT_S = 5


def has_orders(shop: Shop) -> bool:
    return bool(shop.pk) and SyncedOrder.objects.filter(shop=shop).exists()


def check_shop(shop: Shop, *, same_shop: bool = False) -> None:
    """Raises a ValidationError by field. `same_shop` is an admin's word that a new URL leads to the same store."""
    if problems := registry.connector_for(shop.kind).check_settings(shop):
        raise ValidationError(dict(problems))
    for name, url in Shop.objects.exclude(pk=shop.pk).values_list("name", "url"):
        if is_same_place(url, shop.url):
            message = _("“%(name)s” already has this URL. Connecting it again would bring each order in twice.")
            raise ValidationError({"url": message % {"name": name}})
    if not has_orders(shop):
        return
    kind, url = Shop.objects.values_list("kind", "url").get(pk=shop.pk)
    if kind != shop.kind:
        raise ValidationError({"kind": _("It has orders, so its kind cannot change. Connect a new shop instead.")})
    if not is_same_place(url, shop.url) and (problem := _why_not_to_move(shop, same_shop)):
        raise ValidationError({"url": problem})


def is_same_place(url: str, other: str) -> bool:
    return _place(url) == _place(other)


def _place(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.netloc.removeprefix("www."), parts.path.rstrip("/")


def _why_not_to_move(shop: Shop, same_shop: bool) -> str:
    """Orders are known by the store's own ids, which another store uses for other buyers."""
    if not same_shop:
        return _(
            "This shop has orders. If the same store has moved, confirm that (same_shop = true in a site file). "
            "Connect another store as a new shop."
        )
    watched = SyncedOrder.objects.filter(shop=shop, is_watched=True, order__isnull=False, order__erased_at=None)
    known = {
        each.external_id: customer_key(each.order.source_details.recipient)
        for each in watched.select_related("order").order_by("-pk")[:ORDERS_COMPARED]
        if each.order
    }
    if not known:
        return ""
    try:
        read = list(registry.connector_for(shop.kind)(shop, lambda: COMPARISON_TIMEOUT_S).read_orders(list(known)))
    except ProviderError as error:
        return _("Its orders could not be read at the new URL: %(error)s") % {"error": safe_message(error, shop)}
    if any(order.details and customer_key(order.details.recipient) == known.get(order.id) for order in read):
        return ""
    return _("The store at this URL does not have this shop’s open orders. Connect it as a new shop.")
