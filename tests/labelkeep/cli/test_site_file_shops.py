import pytest

from labelkeep.cli import site_file
from packages_app.models import Shop

pytestmark = pytest.mark.django_db

PLACE = {"name": "store", "kind": "woocommerce", "url": "http://127.0.0.1:9000"}
STORE = PLACE | {"key": "ck_1", "secret": "cs_1"}


def configure(*shops):
    return site_file.apply({"shops": list(shops)})


def test_a_shop_is_due_at_once_and_keeps_its_keys_and_a_pause():
    assert configure(STORE | {"poll_s": 1, "notify_on": "bought"}) == ["Created shop store."]
    assert Shop.objects.get().sync.due_at
    Shop.objects.update(paused=True)

    assert configure(PLACE) == ["Updated shop store."]

    shop = Shop.objects.get()
    assert (shop.key, shop.secret, shop.paused, shop.poll_s, shop.notify_on) == ("ck_1", "cs_1", True, 60, "printed")


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"poll": 5}, "did you mean 'poll_s'"),
        ({"poll_s": 0}, "poll_s: Ensure"),
        ({"notify_on": "never"}, "notify_on: Value"),
        ({"kind": "bazaar"}, "kind must be one of .*woocommerce"),
        ({"key": "x"}, "key: .*ck_"),
        ({"name": "store"}, "used twice"),
        ({"url": "https://127.0.0.1:9000/"}, "each order in twice"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(mistake, words):
    with pytest.raises(site_file.InvalidSiteFile, match=words):
        configure(STORE, STORE | {"name": "other", "url": "http://127.0.0.1:9001"} | mistake)

    assert not Shop.objects.exists()
