"""Reading orders again just before they are bought. A shop that is slow or down does not stop the purchase."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from labels.chunking import chunked
from labels.providers.errors import NotProcessed, ProviderError
from packages_app.models import Shop, SyncedOrder
from packages_app.shops.connecting import MAY_CALL
from packages_app.shops.connectors import registry
from packages_app.shops.connectors.base import ShopOrder
from packages_app.shops.importing import import_orders
from packages_app.shops.syncing import ORDERS_PER_READ

logger = logging.getLogger(__name__)

DEADLINE_S = 2
MAX_READS_AT_ONCE = 4
FAILED_ROUNDS_WHEN_DOWN = 3


def read_again(order_ids: Sequence[int], **signal: Any) -> None:
    shops = Shop.objects.filter(sync__tries__lt=FAILED_ROUNDS_WHEN_DOWN).in_bulk()
    known = defaultdict[int, dict[str, str]](dict)
    for ids in chunked(order_ids) if shops else ():
        synced = SyncedOrder.objects.filter(MAY_CALL, shop__in=shops)
        for each in (synced.filter(order__in=ids), synced.filter(order__combined_into__in=ids)):
            for shop_id, external_id, digest in each.values_list("shop", "external_id", "digest"):
                known[shop_id][external_id] = digest
    deadline = time.monotonic() + DEADLINE_S
    pools = {shop_id: ThreadPoolExecutor(MAX_READS_AT_ONCE, "labelkeep-shop") for shop_id in known}
    found: dict[int, list[ShopOrder]] = {shop_id: [] for shop_id in known}
    reads = [
        pool.submit(_read, shops[shop_id], ids, deadline, found[shop_id])
        for shop_id, pool in pools.items()
        for ids in chunked(known[shop_id], ORDERS_PER_READ)
    ]
    wait(reads, DEADLINE_S)
    for pool in pools.values():
        pool.shutdown(wait=False, cancel_futures=True)
    for shop_id, orders in found.items():
        import_orders(shops[shop_id], orders.copy(), known[shop_id])


def _read(shop: Shop, ids: Sequence[str], deadline: float, found: list[ShopOrder]) -> None:
    """Each order is added to `found` as it comes, so that it counts even if a later one is too slow."""

    def seconds_left() -> float:
        if (left := deadline - time.monotonic()) <= 0:
            raise NotProcessed("There was no time left to ask the shop.")
        return left

    try:
        for order in registry.connector_for(shop.kind)(shop, seconds_left).read_orders(ids):
            found.append(order)
    except ProviderError as error:
        logger.info("Shop %s could not be read before buying: %s", shop.pk, error.outcome)
    except Exception:
        logger.exception("Shop %s could not be read before buying", shop.pk)
