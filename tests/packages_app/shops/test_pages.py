"""Connecting a shop, and what admins and operators then see of it."""

from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.db import connection
from django.test import Client
from django.utils import timezone

from fallback_worker.models import Alert
from fallback_worker.monitoring import problems
from fallback_worker.monitoring.alerts.endings import Ending, ending_of
from labelkeep.db.encrypted_fields import forget_unreadable_secrets
from labels.purchase import restoring
from packages_app.models import Order, Shop, TrackingNotice
from packages_app.shops import syncing
from packages_app.shops.pages import sync_button
from tests.packages_app.shops.stand_ins.woocommerce import WooCommerceStandIn
from tests.packages_app.shops.steps import number, order, printed, sync, tell

pytestmark = pytest.mark.usefixtures("transactional_db", "house")

NEW = "/shops/new/?kind=woocommerce"
NOTICES = "/admin/packages_app/trackingnotice/"


@pytest.fixture
def admin(django_user_model, sender):
    client = Client()
    client.force_login(django_user_model.objects.create_superuser("ada"))
    return client


def typed(stand_in, **changes):
    return {"name": "Mugs", "notify_on": "printed", "poll_s": 60, "settle_s": 60} | stand_in.settings() | changes


def shop_problems():
    return {each.kind: each for each in problems.current() if each.kind in ("shop", "tracking")}


def test_a_shop_is_saved_only_if_its_test_passes_and_its_keys_are_never_shown(admin, woo):
    woo.place()
    assert "Connect a shop" in admin.get("/orders/").text
    assert "Read/Write" in admin.get(NEW).text

    refused = admin.post(NEW, typed(woo, secret="cs_wrong")).text
    assert "The test failed" in refused
    assert "cs_wrong" not in refused
    assert not Shop.objects.exists()

    assert "an address in New York" in admin.post(NEW, typed(woo), follow=True).text
    page = f"/shops/{Shop.objects.get().pk}/"
    assert "_practice" not in admin.get(page).text
    admin.post(page, typed(woo, name="Cups", key="", secret=""))
    assert Shop.objects.values_list("name", "secret").get() == ("Cups", "cs_practice")
    assert LogEntry.objects.count() == 2


def test_operators_cannot_change_shops(operator, woo, connect):
    pk = connect(woo).pk

    for path in (NEW, f"/shops/{pk}/", f"/shops/{pk}/pause/", f"/shops/{pk}/delete/"):
        assert operator.post(path, typed(woo)).status_code == 403
    assert operator.get("/shops/").status_code == 403


def test_a_shop_with_orders_stays_and_moves_only_with_its_own_store(admin, woo, connect):
    page = f"/shops/{connect(woo).pk}/"
    woo.place()
    sync()

    assert "cannot be deleted" in admin.post(page + "delete/", follow=True).text
    with WooCommerceStandIn() as other:
        other.place(street="1 Other St")
        assert "not sent to a new URL" in admin.post(page, typed(other, key="", secret="")).text
        assert "confirm that" in admin.post(page, typed(other)).text
        assert "does not have this shop" in admin.post(page, typed(other, same_shop="on", skip_test="1")).text
        assert Shop.objects.get().url == woo.server.url

        other.store.orders = woo.store.orders
        admin.post(page, typed(other, same_shop="on"))
        assert Shop.objects.get().url == other.server.url


def test_a_shop_with_no_orders_can_be_deleted(admin, woo, connect):
    admin.post(f"/shops/{connect(woo).pk}/delete/")

    assert not Shop.objects.exists()


def test_sync_now_says_what_happened(operator, woo, connect, monkeypatch):
    def press():
        return operator.post("/shops/sync/", follow=True).text

    connect(woo)
    woo.place()
    monkeypatch.setattr(sync_button, "WAIT_S", 0)
    assert "has not started yet" in press()

    monkeypatch.setattr(sync_button, "WAIT_S", 30)
    monkeypatch.setattr(sync_button, "wake_worker", syncing.sync_due)
    assert "store is synced: 1 new order." in press()
    assert "store is synced: no new orders." in press()
    woo.server.api_key = type(woo.server.api_key)("ck_other", "cs_other")
    page = press()
    assert "store could not be synced" in page
    assert "store has not synced since" in page
    restoring.pause()
    assert "must first check the restore" in press()


def test_orders_name_their_shop_and_say_what_became_of_the_tracking(operator, api, woo, connect):
    shop, reference = connect(woo, "Mug Barn"), woo.place()
    sync()
    page = order(reference).get_absolute_url()

    assert '"col-source">Mug Barn<' in operator.get("/orders/", {"source": shop.source}).text
    assert [each["shop"] for each in api.get("/api/v1/orders?shop=Mug Barn").json()["items"]] == ["Mug Barn"]
    assert api.get("/api/v1/orders?shop=other").json()["count"] == 0
    assert f"post.php?post={reference}" in operator.get(page).text
    assert "Will be sent when the label is printed." in operator.get(page).text
    [package] = printed(reference)
    assert "Waiting to be sent." in operator.get(page).text
    tell()
    assert f"{number(package)}, sent on" in operator.get(page).text


def test_an_order_with_no_weight_leads_to_the_weights_step(operator, woo, connect):
    connect(woo)
    woo.store.edit_product(woo.mug, weight="")
    woo.place()
    sync()

    assert Order.objects.get().weight_g is None
    assert "Give the weights" in operator.get("/orders/").text


def test_a_sick_shop_is_reported_everywhere_until_it_is_paused(admin, woo, connect, settings):
    settings.METRICS_TOKEN = "token"
    shop, reference = connect(woo), woo.place()
    sync()
    printed(reference)
    assert not shop_problems()
    woo.server.api_key = type(woo.server.api_key)("ck_other", "cs_other")
    sync(fails=True)
    TrackingNotice.objects.update(waiting_since=timezone.now() - timedelta(hours=1))

    assert "The tracking of 1 order is waiting" in shop_problems()["shop"].advice
    assert "waited over" in shop_problems()["tracking"].title
    assert "Not syncing" in admin.get("/status/").text
    assert "store" in admin.get("/admin/packages_app/shopsync/").text
    metrics = admin.get("/metrics", headers={"Authorization": "Bearer token"}).text
    assert 'labelkeep_shop_failing{shop="store"} 1' in metrics
    assert 'labelkeep_shop_tracking_unsent{shop="store"} 1' in metrics

    admin.post(f"/shops/{shop.pk}/pause/")
    assert list(shop_problems()) == ["tracking"]
    assert ending_of(Alert(key=f"shop:{shop.pk}"), timezone.now()) == Ending.DROPPED


def test_a_refused_notice_is_retried_without_a_repeat_or_marked_as_handled(admin, woo, connect):
    connect(woo)
    reference = woo.place()
    sync()
    [package] = printed(reference)
    tell()
    chosen = {"_selected_action": TrackingNotice.objects.get().pk}
    TrackingNotice.objects.update(state="refused")
    assert "refused the tracking of 1 order" in shop_problems()["tracking"].title
    assert number(package) in admin.get(NOTICES, {"q": reference}).text
    assert number(package) in admin.get(f"{NOTICES}{chosen['_selected_action']}/change/").text

    assert "1 will run now" in admin.post(NOTICES, chosen | {"action": "retry"}, follow=True).text
    tell()
    assert (TrackingNotice.objects.get().state, len(woo.told(reference))) == ("sent", 1)

    TrackingNotice.objects.update(state="refused")
    admin.post(NOTICES, chosen | {"action": "mark_as_handled"})
    assert not shop_problems()


def test_keys_are_encrypted_and_forgotten_with_a_lost_secret_key(woo, connect, settings):
    shop = connect(woo)
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM packages_app_shop")
        assert "_practice" not in str(cursor.fetchall())

    settings.SECRET_KEY = "another"

    assert {f"key of the shop “{shop}”", f"secret of the shop “{shop}”"} <= set(forget_unreadable_secrets())
