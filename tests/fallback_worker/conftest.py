from datetime import timedelta

import pytest
from django.utils import timezone

from fallback_worker.models import Heartbeat, Role
from tests.support.mail import MailServer
from tests.support.raw_server import RawServer


@pytest.fixture
def alive(db):
    """A worker and a beat that stay alive however far the clock is moved."""
    for role in Role:
        Heartbeat.objects.create(role=role, host="dock", pid=1, seen_at=timezone.now() + timedelta(days=999))


@pytest.fixture
def mail(transactional_db):
    """Alerts are sent on other threads."""
    with MailServer() as server:
        yield server


@pytest.fixture
def hook():
    with RawServer(lambda request: request.reply(server.status)) as server:
        server.status = 200
        yield server
