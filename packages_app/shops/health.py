"""How each shop is doing. The Orders page, the status page, the alerts and the metrics all read this."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min
from django.utils.translation import gettext as _

from labels.models import RestorePause
from packages_app.models import Shop, ShopSync, TrackingNotice

State = TrackingNotice.State


@dataclass(frozen=True, slots=True)
class Notices:
    count: int = 0
    since: datetime | None = None


@dataclass(frozen=True, slots=True)
class ShopHealth:
    shop: Shop
    sync: ShopSync
    awaits_restore: bool
    waiting: Notices
    refused: Notices

    @property
    def is_paused(self) -> bool:
        return self.shop.paused or self.awaits_restore

    @property
    def is_failing(self) -> bool:
        return bool(self.sync.failing_since) and not self.is_paused

    @property
    def unsent(self) -> int:
        return self.waiting.count + self.refused.count

    @property
    def condition(self) -> tuple[str, str]:
        """A badge's tone and text."""
        if self.shop.paused:
            return "warning", _("Paused")
        if self.awaits_restore:
            return "warning", _("Paused after a restore")
        if self.is_failing:
            return "error", _("Not syncing")
        return ("success", _("Syncing")) if self.sync.succeeded_at else ("warning", _("Not synced yet"))


def of_all_shops() -> list[ShopHealth]:
    syncs = list(ShopSync.objects.select_related("shop").defer("shop__key", "shop__secret").order_by("shop__name"))
    if not syncs:
        return []
    unsent = TrackingNotice.objects.filter(state__in=[State.WAITING, State.REFUSED]).values_list("shop", "state")
    notices = {
        (shop_id, state): Notices(count, since)
        for shop_id, state, count, since in unsent.annotate(Count("pk"), Min("waiting_since"))
    }
    awaits_restore = RestorePause.objects.exists()
    return [
        ShopHealth(
            sync.shop,
            sync,
            awaits_restore,
            waiting=notices.get((sync.shop_id, State.WAITING), Notices()),
            refused=notices.get((sync.shop_id, State.REFUSED), Notices()),
        )
        for sync in syncs
    ]
