import re

from django.db import connection
from standardwebhooks import Webhook

from fallback_worker.models import Endpoint, WebhookDelivery
from fallback_worker.webhooks import sending
from packages_app.packages.registration import register
from tests.packages_app.samples import shipment_input

ENDPOINTS = "/admin/fallback_worker/endpoint/"
DELIVERIES = "/admin/fallback_worker/webhookdelivery/"


def secret_in(response):
    return "".join(re.findall(r"whsec_[^<]+", response.text))


def test_the_secret_is_shown_once_stored_encrypted_and_signs_the_test(transactional_db, admin_client, hook):
    form = {"name": "erp", "url": hook.url, "enabled": "on"}
    first = secret_in(admin_client.post(f"{ENDPOINTS}add/", form))
    page = f"{ENDPOINTS}{Endpoint.objects.get().pk}/change/"
    secret = secret_in(admin_client.post(page, form | {"renew": "on"}))

    tested = admin_client.post(page, form | {"_test": "1"}, follow=True)

    assert "accepted a test event" in tested.text
    assert (secret_in(tested), first != secret) == ("", True)
    assert Webhook(secret).verify(hook.requests[0].body, dict(hook.requests[0].headers))["type"] == "test"
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM fallback_worker_endpoint")
        assert secret not in str(cursor.fetchall())
    hook.status = 500
    assert "HTTP 500" in admin_client.post(page, form | {"_test": "1"}, follow=True).text


def test_only_a_web_address_is_taken(admin_client):
    reply = admin_client.post(f"{ENDPOINTS}add/", {"name": "erp", "url": "not a URL"})

    assert list(reply.context["adminform"].errors) == ["url"]


def test_a_delivery_can_be_read_and_resent_and_goes_with_its_endpoint(admin_client, endpoint, hook, provider):
    register(shipment_input("<b>1</b>"))
    sending.send_due()
    pk = WebhookDelivery.objects.get().pk
    for page in (f"{DELIVERIES}?endpoint__id__exact={endpoint.pk}", f"{DELIVERIES}{pk}/change/"):
        assert "&lt;b&gt;1" in admin_client.get(page).text

    admin_client.post(DELIVERIES, {"action": "resend", "_selected_action": pk})
    sending.send_due()

    first, again = hook.requests
    assert (first.body, first.headers["webhook-id"]) == (again.body, again.headers["webhook-id"])
    assert "erp" in admin_client.get(ENDPOINTS).text
    admin_client.post(f"{ENDPOINTS}{endpoint.pk}/delete/", {"post": "yes"})
    assert not WebhookDelivery.objects.exists()


def test_reloading_the_secrets_page_keeps_the_secret(admin_client):
    form = {"name": "erp", "url": "http://127.0.0.1/hook"}
    for url, fields in ((lambda: "add", form), (lambda: f"{Endpoint.objects.get().pk}/change", form | {"renew": "on"})):
        shown = admin_client.post(f"{ENDPOINTS}{url()}/", fields)

        again = admin_client.post(f"{ENDPOINTS}{url()}/", fields, follow=True)

        assert "no-store" in shown["Cache-Control"]
        assert "already made" in again.text
        assert (secret_in(again), Endpoint.objects.get().secret) == ("", secret_in(shown))
