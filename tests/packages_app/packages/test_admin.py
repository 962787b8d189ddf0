import pytest
from django.core.exceptions import ValidationError

from packages_app.models import ApiToken, Sender
from packages_app.packages.registration import register
from packages_app.packages.senders import save_sender
from tests.packages_app.samples import SENDER, shipment_input


def test_saving_the_sender_again_updates_it_and_a_bad_one_names_its_field(sender):
    save_sender(SENDER | {"street1": "1 Elm St"})
    with pytest.raises(ValidationError) as raised:
        save_sender(SENDER | {"name": "山田"})

    assert list(raised.value.message_dict) == ["name"]
    assert Sender.objects.get(is_default=True).address.street1 == "1 Elm St"


def test_a_new_default_sender_replaces_the_old_one(sender, admin_client):
    url = "/admin/packages_app/sender/"
    new = SENDER | {"title": "Annex", "is_default": "on", "street1": "2 Elm St"}
    assert "5840 Oak St" in admin_client.get(f"{url}{sender.pk}/change/").text
    assert "postal_code" in admin_client.post(f"{url}add/", new | {"postal_code": "x"}).context["adminform"].errors

    admin_client.post(f"{url}add/", new)

    assert Sender.objects.get(is_default=True).address.street1 == "2 Elm St"


def test_saving_a_sender_says_what_a_provider_would_refuse(make_provider, sandbox, admin_client):
    make_provider("boxes", sandbox, kind="shippo")
    page = admin_client.post(
        "/admin/packages_app/sender/add/", SENDER | {"title": "Annex", "name": "Acme"}, follow=True
    )
    assert "first and last name for USPS" in page.text


def test_a_new_token_is_shown_once_and_stored_hashed(admin_client):
    secret = admin_client.post("/admin/packages_app/apitoken/add/", {"name": "shop"}).context["secret"]

    token = ApiToken.find(secret)
    assert secret not in str(ApiToken.objects.values().get())
    assert secret not in admin_client.get(f"/admin/packages_app/apitoken/{token.pk}/change/").text


def test_packages_can_be_found_and_read_but_not_changed(sender, house, admin_client):
    package = register(shipment_input())
    url = "/admin/packages_app/package/"

    assert "SO-1" in admin_client.get(url, {"q": "quill"}).text
    assert "Ada Quill" in admin_client.get(f"{url}{package.pk}/change/").text
    for page in ("change", "delete"):
        assert admin_client.post(f"{url}{package.pk}/{page}/").status_code == 403


def test_a_search_says_when_it_lists_only_the_latest(sender, house, admin_client, monkeypatch):
    monkeypatch.setattr("packages_app.packages.admin.packages.MAX_FOUND", 1)
    _first, second = register(shipment_input("SO-1")), register(shipment_input("SO-2"))

    page = admin_client.get("/admin/packages_app/package/", {"q": "quill", "status__exact": "ready"})

    assert list(page.context["cl"].result_list) == [second]
    assert "Only the latest 1 matches" in page.text
