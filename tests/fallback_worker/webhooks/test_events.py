import json

import pytest
from django.db import transaction

from fallback_worker.models import WebhookDelivery
from fallback_worker.webhooks import events
from labelkeep.sandbox import Fault
from labels.models import Label
from labels.purchase import actions
from packages_app.batches import actions as batch_actions
from packages_app.orders.resolving.resolver import Defaults
from packages_app.packages import registration
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.shipment_input import ShipmentInput
from tests.packages_app.orders.samples import rows
from tests.packages_app.samples import RECIPIENT, at_once, details, shipment_input
from tests.support.labels import one_round


def told():
    due = WebhookDelivery.objects.filter(state="waiting").order_by("pk")
    return [(each.payload["type"], each.payload["data"].get("reference")) for each in due]


def start_batch(provider, sender, *packages):
    batch = batch_actions.new_batch("olga", defaults=Defaults(provider=provider, sender=sender))
    return batch_actions.import_and_buy(batch, rows(*packages), "api", wait=0)


def test_ready_attention_and_voided_are_each_sent_once_and_without_an_address(endpoint, provider, sandbox):
    package = registration.register(shipment_input("A"))
    sandbox.script(Fault.REFUSED)
    registration.register(shipment_input("B"))
    cancel_or_void(package, "olga")
    cancel_or_void(package, "olga")

    assert told() == [("package.ready", "A"), ("package.needs_attention", "B"), ("package.voided", "A")]
    ready, refused, _ = payloads = list(WebhookDelivery.objects.order_by("pk").values_list("payload", flat=True))
    assert (ready["data"]["id"], [ready["data"]["tracking_number"]]) == (package.pk, sandbox.ledger.numbers_for("A"))
    assert refused["data"]["reason_code"] == "refused"
    assert not any(RECIPIENT[field] in json.dumps(payloads) for field in ("name", "street1", "city"))


def test_house_labels_and_bad_rows_are_sent_though_their_status_never_changes(endpoint, sender, house):
    registration.register(ShipmentInput.from_json(details("A") | {"more_boxes": [{"weight_g": 1}]}))
    batch = start_batch(house, sender, details("B"), details("BAD", postal_code="x"))
    events.release_finished_batches()
    unchanged = {"provider": house, "sender": sender, "allow_duplicate": False, "actor": "olga"}
    registration.correct(batch.packages.get(row=2), shipment_input("BAD"), label_id=None, **unchanged)

    assert sorted(told(), key=str) == [
        ("batch.finished", None),
        ("package.needs_attention", "BAD"),
        *[("package.ready", reference) for reference in ("A", "A", "B", "BAD")],
    ]


def test_each_endpoint_gets_only_what_it_asked_for(make_endpoint, hook, provider):
    make_endpoint("all", hook.url)
    make_endpoint("voids", hook.url, on_ready=False)
    make_endpoint("off", hook.url, enabled=False)

    cancel_or_void(registration.register(shipment_input()), "olga")

    assert sorted(WebhookDelivery.objects.values_list("endpoint__name", "payload__type")) == [
        ("all", "package.ready"),
        ("all", "package.voided"),
        ("voids", "package.voided"),
    ]


def test_a_change_that_is_rolled_back_sends_no_event(endpoint, provider):
    package = registration.register(shipment_input("A"))

    with transaction.atomic():
        actions.cancel(package.label, "olga")
        assert len(told()) == 2
        transaction.set_rollback(True)

    assert told() == [("package.ready", "A")]


def test_without_an_endpoint_a_change_costs_one_query(sender, provider, django_assert_num_queries):
    label = registration.register(shipment_input()).label

    with django_assert_num_queries(1):
        events._labels_changed([label])


@pytest.fixture
def by_hand(monkeypatch):
    """Labels move only when the test moves them."""
    monkeypatch.setattr("labels.purchase.waiting.start", lambda *args: None)
    monkeypatch.setattr("labels.purchase.waiting.start_and_wait", lambda *args: None)


def test_a_batch_whose_last_labels_end_at_once_finishes_once(endpoint, sender, provider, by_hand):
    batch = start_batch(provider, sender, details("A"), details("B"))
    events.release_finished_batches()
    assert told() == []
    labels = list(Label.objects.all())

    def end_one(number):
        actions.cancel(labels[number], "olga")
        events.release_finished_batches()

    at_once(2, end_one)
    at_once(2, lambda number: events.release_finished_batches())

    data = WebhookDelivery.objects.get(state="waiting").payload["data"]
    assert (data["id"], data["total"], data["counts"]["cancelled"]) == (batch.pk, 2, 2)


def test_a_row_that_is_retried_later_does_not_finish_its_batch_again(endpoint, sender, provider, sandbox, by_hand):
    start_batch(provider, sender, details("A"))
    sandbox.script(Fault.REFUSED)
    one_round(provider)
    events.release_finished_batches()

    actions.retry_now(Label.objects.get(), "olga")
    one_round(provider)
    events.release_finished_batches()

    assert sorted(kind for kind, _ in told()) == ["batch.finished", "package.needs_attention", "package.ready"]
