"""What an order's page says of its shop: where the order is there, and what became of its tracking."""

from dataclasses import dataclass

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from labels.models import RestorePause
from packages_app.imports import SourceState
from packages_app.models import Order, OrderStatus, Shop, SyncedOrder, TrackingNotice
from packages_app.shops.connectors import registry

State = TrackingNotice.State


@dataclass(frozen=True, slots=True)
class ShopLink:
    shop: Shop
    url: str
    tracking: str
    notice: TrackingNotice | None


def link_of(order: Order) -> ShopLink | None:
    synced = SyncedOrder.objects.select_related("shop__sync", "notice").filter(order=order).first()
    if not synced:
        return None
    shop, notice = synced.shop, getattr(synced, "notice", None)
    url = registry.connector_for(shop.kind)(shop).order_url(synced.external_id) if shop.kind in registry.kinds() else ""
    return ShopLink(shop, url, _tracking(order, shop, notice), notice)


def _tracking(order: Order, shop: Shop, notice: TrackingNotice | None) -> str:
    if notice is None:
        if order.source_state == SourceState.CANCELLED:
            return f"{_('Not sent.')} {_('The order was cancelled in the shop.')}"
        if order.status in (OrderStatus.CANCELLED, OrderStatus.SHIPPED):
            return _("Not sent.")
        return {
            Shop.NotifyOn.BOUGHT: _("Will be sent when the label is bought."),
            Shop.NotifyOn.PRINTED: _("Will be sent when the label is printed."),
            Shop.NotifyOn.SHIPPED: _("Will be sent when its handover is closed."),
        }[Shop.NotifyOn(shop.notify_on)]
    if notice.state == State.WAITING:
        return _why_waiting(shop)
    if notice.state == State.REFUSED:
        return _("The shop refused the last update. Please tell an admin.")
    remark = _(notice.last_error) if notice.last_error else ""  # The worker wrote it, in English.
    if notice.numbers and notice.sent_at:
        sent = {
            "numbers": ", ".join(notice.numbers),
            "time": date_format(timezone.localtime(notice.sent_at), _("M j, Y, H:i")),
        }
        return f"{_('%(numbers)s, sent on %(time)s.') % sent} {remark}".strip()
    return f"{_('Not sent.')} {remark}".strip()


def _why_waiting(shop: Shop) -> str:
    if shop.paused:
        return _("Waiting, because the shop is paused.")
    if RestorePause.objects.exists():
        return _("Waiting until an admin has checked the restore.")
    if shop.sync.failing_since:
        return _("Waiting until the shop can be synced again.")
    return _("Waiting to be sent.")
