"""The demo's shop, run inside `serve`, and the products, boxes and rules that its orders need."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction

from labelkeep.sandbox.woocommerce.storefront import GOODS, DemoShop
from packages_app.models import BoxPreset, Product, Rule, Shop
from packages_app.models.rule import Conditions
from packages_app.shops.connecting import save_shop

_running: list[DemoShop] = []


def url() -> str:
    return _running[0].url if _running else ""


@contextmanager
def running() -> Iterator[DemoShop]:
    """It keeps its port if that is free. Otherwise its shop is moved to the new one."""
    path = settings.DATA_DIR / "practice-shop.json"
    is_new = not path.exists()
    server = DemoShop(path)
    keys = {"key": server.api_key.key, "secret": server.api_key.secret}
    shop = next((each for each in Shop.objects.all() if each.key == keys["key"]), None)
    with ExitStack() as stack:
        try:
            server = stack.enter_context(DemoShop(path, (shop and urlsplit(shop.url).port) or 0))
        except OSError:
            stack.enter_context(server)
        if not shop and is_new:
            _create_catalog()
            shop = Shop(name="Practice shop", kind="woocommerce", test=True, poll_s=3, settle_s=5, **keys)
        if shop:
            shop.url = server.url
            save_shop(shop)
        _running.append(server)
        stack.callback(_running.clear)
        yield server


@transaction.atomic
def _create_catalog() -> None:
    for shelf, (name, sku, kg, _price) in enumerate(GOODS, 1):
        details = {"name": name, "weight_g": int(Decimal(kg) * 1000), "bin": f"A-{shelf:02}"}
        Product.objects.get_or_create(sku=sku, defaults=details)
    for name, (length, width, height), weight_g, conditions in (
        ("Mailer", (250, 180, 60), 30, Conditions(weight_under_g=700)),
        ("Medium box", (320, 240, 180), 210, Conditions(weight_from_g=700)),
    ):
        measures = {"length_mm": length, "width_mm": width, "height_mm": height, "weight_g": weight_g}
        box, _ = BoxPreset.objects.get_or_create(name=name, defaults=measures)
        Rule.objects.create(name=f"{name} by weight", conditions=conditions, box=box)
    for service in ("Ground", "Priority"):
        Rule.objects.create(
            name=f"Buyer chose {service}", conditions=Conditions(shipping_methods=(service,)), service=service
        )
