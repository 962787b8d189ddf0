import tomllib
from decimal import Decimal

import pytest

from labelkeep.cli import site_file
from labels.models import Provider
from packages_app.models import Sender
from tests.support.product import SENDER, as_toml

pytestmark = pytest.mark.django_db

ACME = {"name": "acme", "kind": "http", "url": "http://127.0.0.1:9000", "api_key": "secret"}
OTHER = ACME | {"name": "other"}


def configure(*providers, sender=SENDER):
    return site_file.apply(tomllib.loads(as_toml(sender, providers)))


def test_the_first_provider_is_the_default_and_a_fallback_may_be_named_later():
    configure(ACME | {"fallback": "other", "timeout_s": 3, "mirrors": ["http://127.0.0.1:9001"]}, OTHER)

    acme = Provider.objects.in_use().first()
    assert (acme.name, acme.is_default, acme.fallback.name, acme.timeout_s) == ("acme", True, "other", 3)
    assert acme.urls == ["http://127.0.0.1:9000", "http://127.0.0.1:9001"]
    assert Sender.objects.get().address.city == "Austin"


def test_a_setting_that_is_left_out_returns_to_its_default_but_the_key_and_a_pause_stay():
    configure(ACME | {"idempotent": True, "fallback": "other"}, OTHER)
    Provider.objects.update(paused=True)
    before = Provider.objects.get(name="acme")

    changes = configure({"name": "acme", "kind": "http", "url": ACME["url"]}, sender=None)

    after = Provider.objects.get(name="acme")
    assert changes == ["Updated provider acme."]
    assert (after.idempotent, after.fallback, after.paused, after.api_key) == (False, None, True, "secret")
    assert (after.pk, after.account) == (before.pk, before.account)
    assert Provider.objects.filter(name="other").exists()


@pytest.mark.parametrize("same_account", [False, True])
def test_a_new_key_is_a_new_account_unless_the_file_says_otherwise(same_account):
    configure(ACME)
    account = Provider.objects.get().account

    configure(ACME | {"api_key": "rotated", "same_account": same_account})

    assert (Provider.objects.get().account == account) is same_account


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"timeout": 5}, r"provider 'other', unknown key 'timeout' \(did you mean 'timeout_s'"),
        ({"idempotent": "false"}, "idempotent must be true or false"),
        ({"max_concurrency": True}, "max_concurrency must be a whole number"),
        ({"max_concurrency": 1.5}, "max_concurrency must be a whole number"),
        ({"max_concurrency": 0}, "max_concurrency: Ensure this value"),
        ({"api_key": 1234}, "api_key must be text"),
        ({"mirrors": [7]}, "mirrors: Give a list"),
        ({"kind": "pigeon"}, "kind must be one of .*http"),
        ({"url": ""}, "url: .*needs a URL"),
        ({"name": "acme"}, "used twice"),
        ({"name": 3}, "number 2 needs a name"),
        ({"fallback": "nobody"}, "'nobody' is not a provider"),
        ({"fallback": "other"}, "its own fallback"),
        ({"fallback": "acme", "test": True}, "test account and a live one"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(mistake, words):
    with pytest.raises(site_file.InvalidSiteFile, match=words):
        configure(ACME, OTHER | mistake)

    assert not Provider.objects.exists()
    assert not Sender.objects.exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[sender", "not valid TOML"),
        ("", "neither"),
        ("[provider]", "did you mean 'providers'"),
        ("[providers]\nname = 'acme'", "providers must be a list"),
        ("[sender]\npostal_code = 4101", "postal_code must be text in quotes"),
        (as_toml(SENDER | {"postal_code": "ABC"}), r"\[sender\], postal_code"),
        (as_toml(None, [ACME]) + "timeout_s = nan", "timeout_s must be a number"),
    ],
)
def test_a_file_of_the_wrong_shape_is_explained(tmp_path, text, words):
    (tmp_path / "site.toml").write_text(text)

    with pytest.raises(site_file.InvalidSiteFile, match=words):
        site_file.apply(site_file.read(tmp_path / "site.toml"))


def test_caps_are_stored_exactly():
    configure(ACME | {"max_price": 6.1, "max_daily_spend": 200})

    assert Provider.objects.values_list("max_price", "max_daily_spend").get() == (Decimal("6.10"), Decimal(200))


def test_archiving_the_default_needs_a_new_first_provider():
    house = {"name": "house", "kind": "house"}
    configure(ACME, house, OTHER)

    with pytest.raises(site_file.InvalidSiteFile, match="Put the new default first"):
        configure(ACME | {"archived": True}, house, OTHER)
    assert Provider.objects.in_use().first().name == "acme"

    assert "The default provider is now other, not acme." in configure(OTHER, ACME | {"archived": True})
