"""What happens to a package after its label is ready."""

from dataclasses import replace

from fallback_worker.models import WebhookDelivery
from labels import tracking
from labels.models import Tracking, TrackingStage
from labels.providers.base import TrackingInfo
from labels.providers.http.adapter import HttpAdapter
from packages_app.handovers import loading
from packages_app.models import Handover
from packages_app.orders.following.follow_ups import _set_warning
from packages_app.packages import registration
from packages_app.privacy import erasing
from tests.packages_app.samples import shipment_input


def test_each_is_sent_once_and_only_to_those_who_chose_it(make_endpoint, hook, provider, monkeypatch):
    make_endpoint("old", hook.url, on_ready=False)
    chosen = dict.fromkeys(("on_shipped", "on_delivered", "on_delivery_problem", "on_warning"), True)
    make_endpoint("new", hook.url, on_ready=False, **chosen)
    package = registration.register(replace(shipment_input(), metadata={"erp": "8841"}))
    for warning in ("changed_after_label", "changed_after_label", ""):
        _set_warning(package, warning)
    truck = Handover.objects.create(name="Noon")
    loading.load(truck, [package.pk], "olga")
    loading.close(truck, "olga")
    for stage in (TrackingStage.IN_TRANSIT, TrackingStage.PROBLEM, TrackingStage.PROBLEM, TrackingStage.DELIVERED):
        monkeypatch.setattr(HttpAdapter, "track", lambda *args, stage=stage: TrackingInfo(stage=stage, scans=()))
        Tracking.objects.update(due_at=package.created_at)
        assert tracking.refresh_due() == 1

    sent = WebhookDelivery.objects.order_by("pk")
    assert [(each.endpoint.name, each.payload["type"], each.payload["data"]["metadata"]) for each in sent] == [
        ("new", f"package.{event}", {"erp": "8841"})
        for event in ("warning", "shipped", "delivery_problem", "delivered")
    ]
    erasing.erase([package.pk])
    assert [each.payload["data"]["metadata"] for each in sent.all()] == [{}] * 4
