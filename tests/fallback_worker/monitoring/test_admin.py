import pytest
from aiosmtpd.smtp import AuthResult
from django.db import connection
from django.urls import reverse

from fallback_worker.models import Alert, AlertDelivery, Channel, Monitoring
from tests.support.mail import MailServer, self_signed

pytestmark = pytest.mark.django_db(transaction=True)

ADD = "/admin/fallback_worker/channel/add/"
CHAT = {"name": "ops", "kind": "slack", "enabled": "on", "port": 587, "security": "starttls"}
MAIL = CHAT | {"kind": "email", "host": "127.0.0.1", "sender": "a@example.com", "recipients": "b@example.com"}
LOGIN = {"username": "dock", "new_password": "hunter-2"}


def page_of(channel):
    return reverse("admin:fallback_worker_channel_change", args=[channel.pk])


def test_a_webhook_is_tested_stored_encrypted_and_never_shown(admin_client, hook):
    page = admin_client.post(ADD, CHAT | {"new_webhook_url": f"{hook.url}/s3cret?k=1", "_test": 1}, follow=True).text
    assert "a test alert was sent" in page
    assert hook.requests[0].path == "/s3cret?k=1"

    hook.status = 410
    page = admin_client.post(page_of(Channel.objects.get()), CHAT | {"_test": 1}, follow=True).text
    assert "HTTP 410" in page
    with connection.cursor() as cursor:
        cursor.execute("SELECT webhook_url FROM fallback_worker_channel")
        assert "s3cret" not in page + cursor.fetchone()[0]


def test_mail_signs_in_over_tls_and_only_to_a_trusted_server(admin_client, tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    tls = self_signed(pem)

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"hunter-2", handled=False)

    with MailServer(tls_context=tls, authenticator=check, auth_required=True) as server:
        form = MAIL | LOGIN | {"port": server.port, "_test": 1}
        assert "certificate is not trusted" in admin_client.post(ADD, form, follow=True).text

        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        url = page_of(Channel.objects.get())
        assert "was sent" in admin_client.post(url, form | {"new_password": ""}, follow=True).text
        assert "refused the user name" in admin_client.post(url, form | {"new_password": "no"}, follow=True).text
        assert server.subjects == ["Labelkeep: test alert"]


@pytest.mark.parametrize(
    ("form", "field"),
    [
        (CHAT, "new_webhook_url"),
        (CHAT | {"new_webhook_url": "ftp://example.com/x"}, "new_webhook_url"),
        (MAIL | {"recipients": "nobody"}, "recipients"),
        (MAIL | {"host": "smtp.example.com:587"}, "host"),
        (MAIL | LOGIN | {"security": "none"}, "security"),
    ],
)
def test_a_channel_that_cannot_work_is_refused(admin_client, form, field):
    reply = admin_client.post(ADD, form)
    assert field in reply.context["adminform"].form.errors
    assert "hunter-2" not in reply.text


def test_a_stored_password_does_not_follow_to_another_server(admin_client):
    admin_client.post(ADD, MAIL | LOGIN)
    reply = admin_client.post(page_of(Channel.objects.get()), MAIL | {"username": "dock", "host": "localhost"})
    assert "new_password" in reply.context["adminform"].form.errors


def test_the_ping_url_is_kept_until_it_is_removed(admin_client):
    url = admin_client.get("/admin/fallback_worker/monitoring/").url
    form = {"grace_s": 30, "backlog_minutes": 5, "disk_free_mb": 100}
    admin_client.post(url, form | {"new_ping_url": "http://127.0.0.1/s3cret"})
    admin_client.post(url, form)
    assert (Monitoring.load().grace_s, Monitoring.load().ping_url) == (30, "http://127.0.0.1/s3cret")
    assert "s3cret" not in admin_client.get(url).text

    admin_client.post(url, form | {"stop_pinging": "on"})
    assert Monitoring.load().ping_url == ""


def test_alerts_show_who_was_notified_and_a_used_channel_can_be_deleted(admin_client, admin_user):
    now = admin_user.date_joined
    alert = Alert.objects.create(key="disk", title="Disk", since=now, noticed_at=now, raised_at=now)
    channel = Channel.objects.create(name="ops")
    AlertDelivery.objects.create(alert=alert, channel=channel, kind="start", last_error="HTTP 500")
    assert "ops: trying" in admin_client.get("/admin/fallback_worker/alert/").text
    assert "HTTP 500" in admin_client.get(f"/admin/fallback_worker/alert/{alert.pk}/change/").text

    admin_client.post(f"/admin/fallback_worker/channel/{channel.pk}/delete/", {"post": "yes"})
    assert not Channel.objects.exists()


def test_a_test_fails_when_one_recipient_is_refused(admin_client, mail):
    form = MAIL | {"port": mail.port, "recipients": "b@example.com\nunknown@example.com", "_test": 1}

    page = admin_client.post(ADD, form, follow=True).text

    assert "the test failed. The mail server refused unknown@example.com (550)" in page
    assert mail.subjects == ["Labelkeep: test alert"]
