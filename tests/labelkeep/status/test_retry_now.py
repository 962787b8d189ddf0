"""Wherever a retry is asked for, the answer says what really happens."""

import pytest
from django.urls import reverse

from labelkeep.sandbox import Fault
from labels import clock
from labels.models import Label, Provider
from labels.resilience import permits
from labels.resilience.guards import Guards
from packages_app.models import ApiToken
from packages_app.packages.registration import register
from packages_app.packages.senders import save_sender
from tests.packages_app.samples import SENDER, shipment_input
from tests.support.labels import health_of


@pytest.fixture
def refused(provider, sandbox):
    save_sender(SENDER)
    sandbox.script(Fault.REFUSED)
    return register(shipment_input("A-1"), provider=provider)


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("paused", "until an admin resumes it"),
        ("throttled", "so nothing is tried before"),
        ("unavailable", "labels are tried once it answers"),
    ],
)
def test_a_retry_says_why_nothing_is_tried_yet(admin_client, refused, provider, sandbox, trouble, words):
    if trouble == "paused":
        Provider.objects.update(paused=True)
    elif trouble == "throttled":
        permits.throttle(provider.pk, 600)
    else:
        sandbox.switches.down, guards = True, Guards(health_of(provider), clock.now())
        for _ in range(provider.failures_to_open):
            guards.record_failure("Down.")
        guards.health.save()

    for url, data in [
        (f"{refused.get_absolute_url()}retry/", {}),
        ("/admin/labels/label/", {"action": "retry_now", "_selected_action": refused.label_id}),
        (reverse("status:probe", args=[provider.pk]), {}),
    ]:
        page = admin_client.post(url, data, follow=True).text
        assert (words in page, "will be tried now" in page) == (True, False), url
    token = {"Authorization": f"Bearer {ApiToken.issue('shop')}"}
    answer = admin_client.post(f"/api/v1/packages/{refused.pk}/retry?wait=0", headers=token).json()
    assert (answer["status"], answer["reason_code"]) == ("pending", trouble)


def test_the_pages_of_a_label_with_a_damaged_shipment_open(admin_client, refused):
    Label.objects.update(frozen_shipment={"weight_g": "heavy"})
    url = refused.get_absolute_url()
    for path in (url, reverse("packages:fix", args=[refused.pk]), f"/admin/labels/label/{refused.label_id}/change/"):
        assert admin_client.get(path).status_code == 200, path
