"""Sync now. The worker does the round, and the request waits a moment so that it can say how that went."""

import time
from collections.abc import Sequence

from django.contrib import messages
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from labels import clock
from labels.jobs.wake_up import wake_worker
from packages_app.models import Order, ShopSync
from packages_app.shops import health
from packages_app.shops.health import ShopHealth

WAIT_S = 4
POLL_S = 0.1


@require_POST
def sync_all(request: HttpRequest) -> HttpResponse:
    newest = Order.objects.aggregate(newest=Max("pk", default=0))["newest"]
    shops = health.of_all_shops()
    ended = _sync_and_wait([each.sync.pk for each in shops if not each.is_paused])
    in_use = [each for each in health.of_all_shops() if not each.shop.paused]
    for each in in_use:
        level, text = _outcome(each, has_ended=each.sync.pk in ended, newest=newest)
        messages.add_message(request, level, text)
    if not in_use:
        messages.info(request, _("Nothing was synced: every shop is paused."))
    return redirect("orders:list")


def _sync_and_wait(ids: Sequence[int]) -> set[int]:
    """Returns those whose round ended in time. A round that was already running does not count: it may be stale."""
    deadline, asked, ended = time.monotonic() + WAIT_S, set[int](), set[int]()
    while True:
        for pk, due_at in ShopSync.objects.filter(pk__in=set(ids) - ended, lease=None).values_list("pk", "due_at"):
            now = clock.now()
            if pk in asked:
                if due_at and due_at > now:  # Only the end of a round sets a later time.
                    ended.add(pk)
            elif ShopSync.objects.filter(pk=pk, lease=None).update(due_at=now):
                asked.add(pk)
                wake_worker()
        if len(ended) == len(ids) or time.monotonic() >= deadline:
            return ended
        time.sleep(POLL_S)


def _outcome(shop_health: ShopHealth, *, has_ended: bool, newest: int) -> tuple[int, str]:
    shop, count = shop_health.shop, 0
    if shop_health.awaits_restore:
        level, text = messages.WARNING, _("%(name)s was not synced: an admin must first check the restore.")
    elif not has_ended and shop_health.sync.lease:
        level, text = messages.INFO, _("%(name)s is still syncing. New orders will appear by themselves.")
    elif not has_ended:
        level, text = messages.WARNING, _("The sync of %(name)s has not started yet. If this goes on, tell an admin.")
    elif shop_health.is_failing:
        level, text = messages.WARNING, _("%(name)s could not be synced. Labelkeep keeps trying.")
    elif count := shop.orders().filter(pk__gt=newest).count():
        level = messages.SUCCESS
        text = ngettext("%(name)s is synced: %(count)s new order.", "%(name)s is synced: %(count)s new orders.", count)
    else:
        level, text = messages.SUCCESS, _("%(name)s is synced: no new orders.")
    return level, text % {"name": shop.name, "count": count}
