import pytest
from django.test import Client

from labelkeep.sandbox import Fault
from packages_app.models import ApiToken
from packages_app.packages.registration import register
from packages_app.packages.senders import save_sender
from tests.packages_app.postage import carrier, post  # noqa: F401
from tests.packages_app.samples import SENDER, shipment_input


@pytest.fixture
def sender(db):
    return save_sender(SENDER)


@pytest.fixture
def operator(client, django_user_model, sender):
    client.force_login(django_user_model.objects.create_user("olga"))
    return client


@pytest.fixture
def api(sender):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {ApiToken.issue('shop')}"})


@pytest.fixture
def refused(sender, sandbox, provider):
    sandbox.script(Fault.REFUSED)
    return register(shipment_input("REFUSED"), provider=provider)


@pytest.fixture
def in_doubt(sender, sandbox, make_provider):
    sandbox.script(Fault.LOSE_REPLY)
    return register(shipment_input("DOUBT"), provider=make_provider("mute", sandbox))
