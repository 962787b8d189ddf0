"""A practice WooCommerce shop for the benchmarks: orders go in, and what its buyers were told is counted."""

import random
from collections import defaultdict

from benchmarks.support import package
from labelkeep.sandbox.woocommerce.running import PracticeShop
from tests.support.product import Product

CONNECT = """
from packages_app.models import Shop
from packages_app.shops.connecting import save_shop
save_shop(Shop(name="shop", kind="woocommerce", test=True, **{settings!r}))
"""


def connect(product: Product, shop: PracticeShop, notify_on: str = "bought", **settings: float) -> None:
    """By default the shop is told as soon as a label is bought."""
    keys = {"url": shop.url, "key": shop.api_key.key, "secret": shop.api_key.secret}
    done = product.run_django(CONNECT.format(settings=keys | {"notify_on": notify_on} | settings))
    assert done.returncode == 0, done.stderr


def place_orders(shop: PracticeShop, count: int) -> list[str]:
    """Returns their numbers. Each has a buyer of its own, so that none is held as a possible duplicate.

    They name no shipping method, since someone would have to choose its service.
    """
    store, numbers = shop.store, []
    item = next(iter(store.products), None) or store.add_product("Mug", "MUG", "0.4")
    for _ in range(count):
        to = package("")["recipient"]
        address = {"first_name": to["name"], "address_1": to["street1"], "address_2": f"Apt {len(store.orders) + 1}"}
        address |= {"city": to["city"], "state": to["state"], "postcode": to["postal_code"], "country": to["country"]}
        numbers.append(store.place({item: random.randint(1, 5)}, address, shipping_lines=[])["number"])
    return numbers


def emails_by_order(shop: PracticeShop, kind: str) -> dict[str, list[str]]:
    """The texts that each order's buyer got. `kind` is "note", which has the tracking, or "completed"."""
    texts = defaultdict(list)
    for email in shop.store.emails.copy():
        if email.kind == kind:
            texts[str(email.order_id)].append(email.text)
    return texts
