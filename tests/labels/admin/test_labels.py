from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import escape

from labels.admin import labels as label_admin
from labels.models import Attempt, Label, Void
from labels.purchase import actions
from labels.purchase.dispatcher import dispatcher

LIST = "/admin/labels/label/"


@pytest.fixture
def labels(provider, sandbox, submit):
    """One ready, and one refused."""
    submit(provider, "READY-1")
    dispatcher.drain()
    sandbox.switches.refuse = True
    submit(provider, "<b>REFUSED-2")
    dispatcher.drain()
    return list(Label.objects.order_by("pk"))


def act(client, action, labels, **more):
    return client.post(LIST, {"action": action, "_selected_action": [each.pk for each in labels]} | more, follow=True)


def statuses():
    return list(Label.objects.order_by("pk").values_list("status", flat=True))


def test_the_pages_show_what_went_wrong_and_each_attempt(admin_client, labels):
    refused = labels[1]
    attempt = refused.attempts.get()

    for path in (LIST, f"{LIST}{refused.pk}/change/", "/admin/labels/attempt/"):
        page = admin_client.get(path).text
        assert escape(attempt.message[:40]) in page
        assert "&lt;b&gt;REFUSED-2" in page
        assert "<b>REFUSED" not in page


def test_labels_are_found_by_reference_number_id_status_and_age(admin_client, labels):
    ready, refused = labels
    Label.objects.update(created_at=timezone.now() - timedelta(hours=2))

    def found(**query):
        return list(admin_client.get(LIST, query).context["cl"].result_list)

    assert found(q="READY-1") == found(q=ready.tracking_number) == found(q=ready.pk) == [ready]
    assert found(status__exact="needs_attention") == found(unfinished_for=60) == [refused]
    assert found(unfinished_for=1440) == found(q="9" * 30) == found(q="²") == []
    assert admin_client.get("/admin/labels/attempt/", {"q": "READY-1"}).context["cl"].result_count == 1


def test_a_longer_list_takes_no_more_queries(admin_client, labels, provider, submit):
    def queries():
        with CaptureQueriesContext(connection) as seen:
            admin_client.get(LIST)
        return len(seen)

    few = queries()
    submit(provider, *map(str, range(30)))

    assert queries() == few


def test_retry_now_buys_a_refused_label_and_leaves_a_ready_one(admin_client, labels, sandbox):
    sandbox.switches.refuse = False

    page = act(admin_client, "retry_now", labels)
    dispatcher.drain()

    assert "1 label left unchanged" in page.text
    assert statuses() == ["ready", "ready"]
    assert len(sandbox.ledger.sales) == 2


def test_cancel_asks_first_and_never_voids_a_ready_label(admin_client, labels):
    assert "This cancels 1 label" in act(admin_client, "cancel", labels).text
    assert statuses() == ["ready", "needs_attention"]

    act(admin_client, "cancel", labels, confirmed="yes")

    assert statuses() == ["ready", "cancelled"]
    assert labels[1].events.latest("pk").actor == "admin"


def test_too_many_labels_at_once_are_refused(admin_client, provider, submit, monkeypatch):
    monkeypatch.setattr(label_admin, "MAX_SELECTED", 1)

    page = act(admin_client, "cancel", submit(provider, "A", "B"), confirmed="yes")

    assert "at most 1" in page.text
    assert statuses() == ["pending", "pending"]


def test_nobody_can_add_edit_or_delete_a_record(admin_client, labels):
    actions.cancel(labels[0], "admin")

    for model in (Label, Attempt, Void):
        base, pk = f"/admin/labels/{model._meta.model_name}", model.objects.first().pk
        assert admin_client.get(f"{base}/").status_code == admin_client.get(f"{base}/{pk}/change/").status_code == 200
        for path in ("add", f"{pk}/change", f"{pk}/delete"):
            assert admin_client.post(f"{base}/{path}/", {"post": "yes"}).status_code == 403


def test_someone_who_may_only_view_cannot_act(labels, viewer):
    act(viewer, "cancel", labels, confirmed="yes")

    assert statuses() == ["ready", "needs_attention"]
    assert "Retry now" not in viewer.get(f"{LIST}{labels[1].pk}/change/").text
