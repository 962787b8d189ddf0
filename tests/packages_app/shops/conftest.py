import pytest

from packages_app.models import Shop
from packages_app.shops.connecting import save_shop
from packages_app.shops.connectors.woocommerce import catalog
from tests.packages_app.shops.stand_ins.shopify import ShopifyStandIn
from tests.packages_app.shops.stand_ins.woocommerce import WooCommerceStandIn

STAND_INS = {"woocommerce": WooCommerceStandIn, "shopify": ShopifyStandIn}


@pytest.fixture(autouse=True)
def _no_product_is_remembered(monkeypatch):
    monkeypatch.setattr(catalog, "_memories", {})


@pytest.fixture(params=STAND_INS)
def stand_in(request):
    with STAND_INS[request.param]() as running:
        yield running


@pytest.fixture
def woo():
    with WooCommerceStandIn() as running:
        yield running


@pytest.fixture
def connect(sender):
    def connect(stand_in, name="store", **settings):
        shop = Shop(name=name, **stand_in.settings() | settings)
        save_shop(shop)
        return shop

    return connect
