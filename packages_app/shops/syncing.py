"""A shop's rounds. Each reads every open order and compares its contents, since stamps and pages both miss changes."""

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet

from labels import clock
from labels.chunking import chunked
from labels.jobs.runner import TryAgain, run_due, run_per_destination
from labels.providers.errors import ProviderError
from packages_app.imports import SourceState
from packages_app.models import OrderStatus, Shop, ShopSync, SyncedOrder
from packages_app.orders.following.follow_ups import LEFT_THE_BUILDING
from packages_app.orders.statuses import ENDED_STATES
from packages_app.shops.connecting import MAY_CALL, Paused, asked_to_wait_until, connector_for_job, safe_message
from packages_app.shops.connectors.base import TIMEOUT_S, Connector
from packages_app.shops.importing import digests_of, import_orders
from packages_app.validation import Invalid

ORDERS_PER_READ = 50
MAX_BACKOFF_S = 120
CATCH_UP_EVERY_S = 30


def jobs() -> QuerySet[ShopSync]:
    return ShopSync.objects.filter(MAY_CALL).select_related("shop")


def sync_due() -> int:
    """Each shop has a thread of its own, so a sick one delays no other."""

    def run(own: QuerySet[ShopSync]) -> int:
        return run_due(own, _run_round, timeout_s=lambda _job: TIMEOUT_S, max_backoff_s=MAX_BACKOFF_S, limit=1)

    return run_per_destination(jobs(), "shop", run)


def _run_round(job: ShopSync) -> dict[str, Any]:
    try:
        sync(job.shop, connector_for_job(job))
    except Paused:  # No failure of the shop. The round starts again as soon as it is resumed.
        return {"due_at": clock.now(), "tries": job.tries, "last_error": job.last_error}
    except Exception as error:
        ShopSync.objects.filter(pk=job.pk, failing_since=None).update(failing_since=clock.now())
        if isinstance(error, ProviderError):
            raise TryAgain(safe_message(error, job.shop), asked_to_wait_until(error)) from error
        if isinstance(error, Invalid):  # There is no sender or provider yet.
            raise TryAgain(" ".join(error.problems.values())) from error
        raise
    now = clock.now()
    return {"due_at": now + timedelta(seconds=job.shop.poll_s), "tries": 0, "succeeded_at": now, "failing_since": None}


def sync(shop: Shop, connector: Connector) -> None:
    known = _watched(shop)
    unlisted, caught_up_at = set(known), time.monotonic()
    for page in connector.open_orders():
        import_orders(shop, page, known)
        unlisted -= {order.id for order in page}
        if time.monotonic() - caught_up_at >= CATCH_UP_EVERY_S:
            _catch_up(shop, connector)
            caught_up_at = time.monotonic()
    # An order that is missing from the list may only have slipped between two pages.
    for ids in chunked(sorted(unlisted), ORDERS_PER_READ):
        import_orders(shop, list(connector.read_orders(ids)), known)
        _stop_watching_finished(shop, ids)


def _watched(shop: Shop) -> dict[str, str]:
    return digests_of(SyncedOrder.objects.filter(shop=shop, is_watched=True))


def _catch_up(shop: Shop, connector: Connector) -> None:
    """A rate limit can make a round take many minutes, and a new order or a cancellation should not wait for it."""
    known = _watched(shop)
    changes = [order for order in connector.recent_changes() if order.id in known or order.state not in ENDED_STATES]
    import_orders(shop, changes, known)
    # The shop answers, so its tracking and the reads before buying need not wait for the round to end either.
    ShopSync.objects.filter(shop=shop, failing_since__isnull=False, tries__gt=0).update(tries=0)


def _stop_watching_finished(shop: Shop, unlisted: Sequence[str]) -> None:
    """A plug-in's own status may be an order's last. If the shop lists the order again, it is read again."""
    finished = SyncedOrder.objects.filter(
        Q(order__status__in=(OrderStatus.SHIPPED, OrderStatus.CANCELLED))
        | Q(notice__sent_at__lt=clock.now() - LEFT_THE_BUILDING),
        shop=shop,
        external_id__in=unlisted,
        is_watched=True,
        order__source_state__in=(SourceState.HELD, SourceState.UNPAID),
    )
    if finished.exists():
        finished.update(is_watched=False)
