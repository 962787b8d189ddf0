from datetime import timedelta

import pytest
from django.utils import timezone

from fallback_worker.models import Heartbeat, Role
from tests.support.mail import MailServer, self_signed
from tests.support.raw_server import RawServer


@pytest.fixture
def alive(db):
    """A worker and a beat that stay alive however far the clock is moved."""
    for role in Role:
        Heartbeat.objects.create(role=role, host="dock", pid=1, seen_at=timezone.now() + timedelta(days=999))


@pytest.fixture
def mail(transactional_db, tmp_path, monkeypatch):
    """It takes nothing before STARTTLS. Alerts are sent on other threads."""
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "mail.pem"))
    with MailServer(tls_context=self_signed(tmp_path / "mail.pem"), require_starttls=True) as server:
        yield server


@pytest.fixture
def hook():
    with RawServer(lambda request: request.reply(server.status)) as server:
        server.status = 200
        yield server
