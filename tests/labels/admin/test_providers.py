import html
import re

import pytest
from django.db import connection

from labels.admin import providers as provider_admin
from labels.models import Provider
from tests.support.raw_server import RawServer
from tests.support.stand_ins import easypost

LIST = "/admin/labels/provider/"


def save(client, path, **changes):
    """Send the form back as a browser would, with some fields changed."""
    form = client.get(path).context["adminform"].form
    values = {field.name: field.value() for field in form} | changes
    return client.post(path, {name: "" if value is None else value for name, value in values.items()})


def page_of(provider):
    return f"{LIST}{provider.pk}/change/"


def test_a_new_provider_is_ready_for_labels(admin_client, transactional_db):
    mirrors = "http://127.0.0.1:9001\r\nhttp://127.0.0.1:9002"
    save(admin_client, f"{LIST}add/", name="acme", kind="http", url="http://labels", new_key="k3y", mirrors=mirrors)

    provider = Provider.objects.get()
    assert (provider.api_key, provider.mirrors, provider.health.circuit) == ("k3y", mirrors.split(), "closed")
    assert "In service" in admin_client.get(LIST).text


def test_the_key_is_never_shown_and_an_empty_field_keeps_it(admin_client, provider, viewer):
    key, account = provider.api_key, provider.account
    refused = save(admin_client, page_of(provider), new_key="typed-key", timeout_s="-1")
    save(admin_client, page_of(provider), timeout_s="9")

    provider.refresh_from_db()
    assert (provider.api_key, provider.account, provider.timeout_s) == (key, account, 9)
    assert "Enter the key again" in refused.text
    for page in (refused, admin_client.get(LIST), admin_client.get(page_of(provider)), viewer.get(page_of(provider))):
        assert page.status_code == 200
        assert key not in page.text
        assert "typed-key" not in page.text


@pytest.mark.parametrize("change", [{"new_key": "rotated"}, {"url": "http://127.0.0.1:9001"}, {"remove_key": True}])
@pytest.mark.parametrize("same_account", [False, True])
def test_a_new_url_or_key_is_a_new_account_unless_ticked(admin_client, provider, change, same_account):
    assert save(admin_client, page_of(provider), same_account=same_account, **change).status_code == 302

    assert (Provider.objects.get().account == provider.account) is same_account


def test_the_pending_count_leads_to_those_labels_with_the_filter_shown(admin_client, provider, submit):
    submit(provider, "SO-1")
    [link] = re.findall(r'href="(/admin/labels/label/[^"]*)">1<', admin_client.get(LIST).text)

    page = admin_client.get(html.unescape(link))

    assert [label.reference for label in page.context["cl"].result_list] == ["SO-1"]
    assert re.search(r'class="selected">\s*<a [^>]*>Pending<', page.text)


def test_a_provider_that_was_used_is_archived_and_never_deleted(admin_client, provider, house, submit):
    submit(provider, "A-1")

    assert admin_client.post(f"{LIST}{provider.pk}/delete/", {"post": "yes"}).status_code == 403
    admin_client.post(f"{LIST}{house.pk}/delete/", {"post": "yes"})
    save(admin_client, page_of(provider), archived=True, kind="house")

    assert list(Provider.objects.values_list("name", "kind", "archived")) == [("acme", "http", True)]


@pytest.mark.parametrize(("down", "level"), [(False, "success"), (True, "error")])
def test_the_connection_is_tested_outside_any_transaction(admin_client, provider, sandbox, monkeypatch, down, level):
    check = provider_admin.check_connection

    def check_outside_a_transaction(provider):
        assert not connection.in_atomic_block
        return check(provider)

    monkeypatch.setattr(provider_admin, "check_connection", check_outside_a_transaction)
    sandbox.switches.down = down

    page = admin_client.post(f"{LIST}{provider.pk}/test/", follow=True)

    assert [message.level_tag for message in page.context["messages"]] == [level]
    assert not sandbox.ledger.sales


def test_someone_who_may_only_view_cannot_test_the_connection(provider, viewer):
    assert viewer.post(f"{LIST}{provider.pk}/test/").status_code == 403


def test_a_carrier_is_added_with_its_kind_and_key_and_tested(admin_client, transactional_db):
    with easypost.Provider() as carrier:
        typed = {"kind": "easypost", "new_key": carrier.api_key, "url": carrier.url, "free": True, "max_price": 20}
        save(admin_client, f"{LIST}add/", _test="1", **typed)

    assert list(Provider.objects.values_list("name", "free", "max_price")) == [("EasyPost", False, 20)]
    page = admin_client.get(LIST).text
    assert "did not reject the key" in page
    assert "Test key" in page


def test_a_provider_in_use_shows_and_saves_only_the_fields_of_its_kind(admin_client, provider, house, submit):
    for used, shown in ((provider, {"buy_path", "max_price"}), (house, {"gs1_prefix"})):
        submit(used, f"A-{used.pk}")
        page = admin_client.get(page_of(used)).text
        assert {name for name in ("buy_path", "max_price", "gs1_prefix") if f'name="{name}"' in page} == shown
        assert save(admin_client, page_of(used), name=f"new {used.pk}").status_code == 302


def test_a_bad_expression_is_named_beside_its_field(admin_client, provider):
    page = save(admin_client, page_of(provider), lookup=False, number_expression="parcel.")
    assert list(page.context["adminform"].form.errors) == ["number_expression"]


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("change", [{"archived": True}, {"is_default": False}])
def test_the_default_steps_down_only_for_a_chosen_successor(
    admin_client, provider, house, make_provider, sandbox, marked, change
):
    other = make_provider("other", sandbox)
    Provider.objects.filter(pk=provider.pk).update(is_default=marked)

    refused = save(admin_client, page_of(provider), **change)
    assert list(refused.context["adminform"].form.errors) == ["new_default"]
    assert "In service" in refused.text
    assert "house labels, which are not postage" in refused.text
    assert "Choose a new default" in admin_client.post(f"{LIST}{provider.pk}/delete/", {"post": "yes"}).text
    assert Provider.objects.in_use().first() == provider

    save(admin_client, page_of(provider), new_default=other.pk, **change)
    assert Provider.objects.get(is_default=True) == other


def test_a_provider_back_from_the_archive_does_not_become_the_default(admin_client, house, provider):
    Provider.objects.filter(pk=house.pk).update(archived=True)
    assert save(admin_client, page_of(house), archived=False).status_code == 302
    assert list(Provider.objects.in_use()) == [provider, house]


@pytest.mark.parametrize(
    ("suffix", "settings", "level"),
    [
        ("", {}, "success"),
        ("/v1", {}, "warning"),
        ("/labels", {}, "warning"),
        ("", {"buy_path": "/labels", "lookup_path": "/labels/{key}"}, "success"),
        ("", {"buy_path": "/label", "lookup_path": "/labels/{key}"}, "warning"),
        ("", {"buy_path": "/labels", "lookup_path": "/label/{key}"}, "warning"),
    ],
)
def test_a_wrong_path_does_not_pass_the_test(admin_client, provider, sandbox, suffix, settings, level):
    Provider.objects.update(url=sandbox.url + suffix, adapter_settings=settings)

    page = admin_client.post(f"{LIST}{provider.pk}/test/", follow=True)

    assert [message.level_tag for message in page.context["messages"]] == [level]
    assert not sandbox.ledger.sales


def test_a_system_that_hides_its_paths_is_saved_and_not_called_wrong(admin_client, provider, transactional_db):
    with RawServer(lambda request: request.reply(404, {"message": "Not found"})) as system:
        saved = save(admin_client, page_of(provider), url=system.url, new_key="k3y", _test="1")
        shown = {message.level_tag: message.message for message in admin_client.get(saved.url).context["messages"]}

    assert "error" not in shown
    assert "could not confirm" in shown["warning"]
    assert Provider.objects.in_use().get().url == system.url
