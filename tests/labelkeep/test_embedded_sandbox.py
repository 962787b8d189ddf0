import socket

import pytest

from labelkeep.embedded_sandbox import embedded_sandbox
from labels.providers.connection import check_connection
from labels.purchase.provider_changes import save_provider


@pytest.fixture
def practice(transactional_db):
    provider = embedded_sandbox.new_provider()
    save_provider(provider)
    yield provider
    embedded_sandbox.stop()


def test_it_moves_to_another_port_as_the_same_account_when_its_own_is_taken(practice):
    url, account, port = practice.url, practice.account, embedded_sandbox.sandbox.port
    embedded_sandbox.stop()

    with socket.create_server(("127.0.0.1", port)):
        embedded_sandbox.resume()

    practice.refresh_from_db()
    assert practice.url != url
    assert practice.account == account
    assert check_connection(practice)[0]


def test_it_does_not_run_for_a_site_that_has_only_other_test_accounts(make_provider, sandbox):
    make_provider("acme", sandbox, test=True)

    embedded_sandbox.resume()

    assert embedded_sandbox.sandbox is None


def test_only_an_admin_may_switch_it_off(practice, client, admin_client, django_user_model):
    client.force_login(django_user_model.objects.create_user("operator"))
    client.post("/practice-carrier/", {"carrier": "off"})
    assert not embedded_sandbox.sandbox.switches.down

    reply = admin_client.post("/practice-carrier/", {"carrier": "off"}, headers={"Referer": "http://elsewhere.test/"})

    assert embedded_sandbox.sandbox.switches.down
    assert reply.url == "/"
