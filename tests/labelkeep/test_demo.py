import requests

from labelkeep.demo import practice_shop, seed
from labelkeep.embedded_sandbox import embedded_sandbox
from labels.models import Label, Provider
from packages_app.models import Order, Shop
from packages_app.packages.senders import save_sender
from packages_app.shops import syncing
from packages_app.shops.connectors import registry
from tests.support.product import wait_until


def test_the_demo_starts_with_carriers_labels_and_a_drawn_one_and_is_seeded_once(transactional_db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    try:
        seed.create_demo_data()
        seed.create_demo_data()
        wait_until(lambda: not Label.objects.exclude(status="ready").exists())
    finally:
        embedded_sandbox.stop()

    assert Provider.objects.in_use().first().name == "Practice carrier"
    assert Label.objects.count() == len(seed.SAMPLES)
    assert Label.objects.get(drawn=True).provider.kind == "house"


def test_the_practice_shop_fills_the_queue_and_remembers_its_orders_after_a_restart(house, settings, tmp_path):
    def sync():
        shop = Shop.objects.get()
        syncing.sync(shop, registry.connector_for(shop.kind)(shop))

    settings.DATA_DIR = tmp_path
    save_sender(seed.SENDER)
    with practice_shop.running() as server:
        sync()
        for change in ({"cancel": "2001"}, {"place": "1"}):
            page = requests.post(f"{server.url}/orders", change, headers={"Origin": server.url}, timeout=5)
        assert "Cancelled" in page.text
    with practice_shop.running():
        sync()

    assert Order.objects.get(reference="2001").status == "cancelled"
    assert Order.objects.filter(status="open", problem_fields="", box__isnull=False).count() == 8
