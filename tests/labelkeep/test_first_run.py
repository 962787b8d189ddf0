import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from labelkeep.embedded_sandbox import embedded_sandbox
from labelkeep.first_run import link
from labelkeep.first_run.forms import AdminForm
from labels.models import Provider
from packages_app.models import Sender
from packages_app.packages.senders import save_sender
from tests.support.product import SENDER
from tests.support.stand_ins import easypost

ACCOUNT = {"username": "maria", "password1": "dock door seven", "password2": "dock door seven"}
ANSWERS = ACCOUNT | SENDER | {"labels-source": "house"}


@pytest.fixture
def path(transactional_db):
    yield link.get_or_create_path()
    embedded_sandbox.stop()


def test_set_up_makes_a_signed_in_admin_a_sender_and_a_provider(client, path):
    page = client.post(path, ANSWERS | {"labels-url": "typed, then another source was chosen"}, follow=True)

    assert "Labelkeep is set up" in page.text
    assert page.context["user"].is_superuser
    assert Sender.objects.get().address.city == "Austin"
    assert (Provider.objects.get().kind, Provider.objects.get().url) == ("house", "")


def test_the_link_is_the_same_until_it_is_used_and_then_stays_dead(client, path):
    assert link.get_or_create_path() == path
    client.post(path, ANSWERS)
    assert link.get_or_create_path() == ""
    User.objects.all().delete()

    assert Client().post(path, ANSWERS).url == "/sign-in/"
    assert not User.objects.exists()


def test_a_visitor_without_the_link_is_told_where_to_find_it(client, path):
    for page in (client.get("/", follow=True), client.post("/set-up/güess/", ANSWERS, follow=True)):
        assert "printed in the terminal" in page.text
        assert path not in page.text
    assert not User.objects.exists()


def test_two_racing_submissions_make_one_admin(path, monkeypatch):
    both_are_checked = threading.Barrier(2)
    is_valid = AdminForm.is_valid

    def wait_for_the_other(form):
        both_are_checked.wait(10)
        return is_valid(form)

    def submit(name):
        try:
            return Client().post(path, ANSWERS | {"username": name, "labels-source": "practice"}).url
        finally:
            connection.close()

    monkeypatch.setattr(AdminForm, "is_valid", wait_for_the_other)
    with ThreadPoolExecutor() as pool:
        destinations = list(pool.map(submit, ["maria", "jo"]))

    assert destinations.count("/sign-in/") == 1
    assert User.objects.count() == Provider.objects.count() == 1


def test_only_the_account_is_asked_for_after_configure(client, path, house):
    save_sender(SENDER)

    assert "Already set: own." in client.get(path).text
    client.post(path, ACCOUNT)

    assert User.objects.get().is_superuser
    assert Provider.objects.get() == house


@pytest.mark.parametrize(("key", "greeting"), [("sandbox-key", "Register your first"), ("wrong", "did not answer")])
def test_a_label_system_keeps_its_settings_and_is_tried_at_once(client, path, sandbox, key, greeting):
    system = {
        "labels-source": "http",
        "labels-name": "Acme",
        "labels-url": sandbox.url,
        "labels-api_key": key,
        "labels-lookup": "on",
    }

    page = client.post(path, ANSWERS | system, follow=True)

    provider = Provider.objects.get()
    assert (provider.api_key, provider.lookup, provider.idempotent, provider.free) == (key, True, False, False)
    assert greeting in page.text


@pytest.mark.parametrize(
    ("mistake", "form", "field"),
    [
        ({"password1": "password", "password2": "password"}, "account", "password2"),
        ({"postal_code": "7"}, "sender", "postal_code"),
        ({"name": "\N{PACKAGE}"}, "sender", "name"),
        ({"labels-source": ""}, "source", "source"),
        ({"labels-source": "carrier"}, "source", "carrier_kind"),
        ({"labels-source": "carrier", "labels-carrier_kind": "easypost"}, "source", "carrier_api_key"),
        ({"labels-gs1_prefix": "12x"}, "source", "gs1_prefix"),
        ({"labels-source": "http", "labels-name": "Acme"}, "source", "url"),
        ({"labels-source": "http", "labels-url": "http://127.0.0.1:9000"}, "source", "name"),
    ],
)
def test_an_error_is_shown_beside_its_field_and_keeps_the_link(client, path, mistake, form, field):
    page = client.post(path, ANSWERS | mistake)

    assert list(page.context[form].errors) == [field]
    assert "5840 Oak St" in page.text
    assert not User.objects.exists()
    assert link.get_or_create_path() == path


def test_a_carriers_key_is_tested_and_a_test_key_is_named(client, path):
    with easypost.Provider() as carrier:
        account = {"kind": "easypost", "api_key": carrier.api_key, "url": carrier.url}
        answers = {f"labels-carrier_{name}": value for name, value in account.items()}
        page = client.post(path, ANSWERS | answers | {"labels-source": "carrier"}, follow=True)

    assert list(Provider.objects.values_list("name", "test", "is_default")) == [("EasyPost", True, True)]
    assert carrier.requests
    assert "That is a test key" in page.text
