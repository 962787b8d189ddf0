import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from labels.models import Event
from packages_app.packages import registration
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.senders import save_sender
from packages_app.packages.shipment_input import ShipmentInput
from tests.support.print_dialog import answer
from tests.support.product import RECIPIENT, SENDER
from tests.support.query_plans import plan_of


def found(client, **query):
    page = client.get("/admin/access/activity/", query).text
    return re.findall(r'field-who">(.*?)<.*?field-did">(.*?)<.*?<a [^>]*>(.*?)<', page)[::-1]


def test_an_admin_finds_who_registered_printed_and_voided(admin_client, provider, house):
    save_sender(SENDER)
    box = {"recipient": RECIPIENT, "weight_g": 500}
    bought = registration.register(ShipmentInput.from_json(box | {"reference": "A-1"}), provider=provider, actor="ana")
    registration.register(ShipmentInput.from_json(box | {"reference": "B-2"}), provider=house, actor="API: erp")
    admin_client.post(f"/packages/{bought.pk}/print/", {"what": "label"})
    answer(admin_client)
    cancel_or_void(bought, "bo")

    story = [("ana", "Registered", "A-1"), ("admin", "Printed", "A-1"), ("bo", "Voided", "A-1")]
    assert found(admin_client, q="A-1") == found(admin_client, q=bought.label.tracking_number) == story
    assert found(admin_client, q="erp") == [("API: erp", "Registered", "B-2")]
    assert found(admin_client, q="Bo") == found(admin_client, did="voided") == story[2:]


def test_an_edit_is_one_entry_and_no_cancellation(admin_client, make_provider, sandbox):
    save_sender(SENDER)
    box = {"recipient": RECIPIENT, "weight_g": 500, "reference": "A-1"}
    package = registration.register(
        ShipmentInput.from_json(box), provider=make_provider("acme", sandbox, paused=True), actor="ana", wait=0
    )

    as_it_was = {"label_id": package.label_id, "provider": package.label.provider, "sender": package.sender}
    registration.correct(
        package, ShipmentInput.from_json(box | {"weight_g": 600}), **as_it_was, allow_duplicate=False, actor="bo"
    )

    assert found(admin_client) == [("ana", "Registered", "A-1"), ("bo", "Edited", "A-1")]
    assert found(admin_client, did="edited") == [("bo", "Edited", "A-1")]


def test_the_pages_lead_through_every_record_and_keep_the_search(admin_client, house):
    save_sender(SENDER)
    label = registration.register(
        ShipmentInput.from_json({"recipient": RECIPIENT, "weight_g": 500, "reference": "A-1"}), actor="ana"
    ).label
    Event.objects.bulk_create(Event(label=label, kind="reprinted", actor="bo") for _ in range(100))

    assert [len(found(admin_client, p=page)) for page in (1, 2, 3, 10**30)] == [50, 50, 1, 0]
    first, last = (admin_client.get("/admin/access/activity/", {"q": "bo", "p": page}).text for page in (1, 2))
    assert re.findall(r'href="([^"]*)">(?:Older|. Newer)', first + last) == ["?p=2&amp;q=bo", "?p=1&amp;q=bo"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a small table whole.")
@pytest.mark.parametrize(
    ("query", "step"),
    [
        ({"did": "voided"}, "USING INDEX event_uncommon (kind=?)"),
        ({"did": "edited"}, "(replaces_id>?)"),
        ({"q": "ana"}, "USING INDEX event_actor (actor=?)"),
        ({"q": "A-1"}, "SEARCH labels_event USING INDEX labels_event_label_id"),
        ({"at__gte": "2020-01-01 00:00Z"}, "USING INDEX event_time (at>?)"),
    ],
)
def test_no_filter_reads_every_event(admin_client, house, query, step):
    save_sender(SENDER)
    box = {"recipient": RECIPIENT, "weight_g": 500, "reference": "A-1"}
    registration.register(ShipmentInput.from_json(box), actor="ana")

    with CaptureQueriesContext(connection) as queries:
        admin_client.get("/admin/access/activity/", query)

    plan = plan_of(queries, 'ORDER BY "labels_event"."at" DESC')
    assert step in plan
    assert "SCAN labels_event" not in plan
