import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from labelkeep.sandbox import Fault
from labels.models import Attempt, Label, Reason, Status, Void
from labels.purchase import actions
from tests.support.labels import fresh, new_label, one_round, run_for

PAGE, SETTLE = "/status/doubts/", "/status/doubts/settle/"


@pytest.fixture
def mute(make_provider, sandbox):
    return make_provider("mute", sandbox, failures_to_open=1000)


@pytest.fixture
def doubt(mute, sandbox, clock):
    def send(label, fault):
        sandbox.script(fault)
        while not fresh(label).awaits_decision:
            run_for(clock, 5, mute, tick_s=5)
        return label

    def make(reference, sold=False):
        return send(new_label(mute, reference), Fault.LOSE_REPLY if sold else Fault.ERROR)

    make.send = send
    return make


def export(client, *rows):
    text = "\n".join(["reference,tracking_number", *map(",".join, rows)])
    return client.post(PAGE, {"export": SimpleUploadedFile("sold.csv", text.encode())})


def tick(client, ticked, numbers=None):
    fields = re.findall(r'name="(number:(\d+):[^"]+)"', client.get(PAGE).text)
    typed = {name: (numbers or {}).get(int(pk), "") for name, pk in fields}
    return client.post(PAGE, typed | {"package": [label.pk for label in ticked]})


def confirm(client, preview, **fields):
    return client.post(SETTLE, {"token": preview.context["token"]} | fields, follow=True)


def named(preview, group):
    return [label.reference for label, _ in preview.context[group]]


def test_an_export_settles_all_and_nothing_is_bought_twice(admin_client, doubt, mute, sandbox, clock):
    sold, unsold, unwanted, twice = doubt("SOLD", True), doubt("UNSOLD"), doubt("UNWANTED", True), doubt("TWICE")
    actions.cancel(unwanted, "ada")
    rows = [(sale.reference, sale.tracking_number) for sale in sandbox.ledger.sales]

    preview = export(admin_client, *rows, ("TWICE", "T1"), ("TWICE", "T2"))
    groups = [named(preview, group) for group in ("bought", "to_buy", "unclear")]
    assert groups == [["SOLD", "UNWANTED"], ["UNSOLD"], ["TWICE"]]
    assert "UNSOLD" in preview.text
    assert fresh(unsold).awaits_decision

    assert "3 labels were settled" in confirm(admin_client, preview, not_sold="on").text
    run_for(clock, 2, mute)
    assert [sale.reference for sale in sandbox.ledger.sales] == ["SOLD", "UNWANTED", "UNSOLD"]
    assert (fresh(sold).tracking_number, sold.reason_code) == (rows[0][1], Reason.FILE_MISSING)
    assert (fresh(unsold).status, fresh(twice).awaits_decision) == (Status.READY, True)
    assert Void.objects.get().purchase_id == str(unwanted.key)


def test_an_incomplete_export_is_named_and_buys_nothing_unasked(admin_client, doubt, mute, clock):
    first = doubt("FIRST")
    new_label(mute, "FINE")
    run_for(clock, 2, mute)
    doubt("LAST")

    preview = export(admin_client, ("LAST", "T1"))
    assert "it lacks 1 label" in preview.text
    assert "1 label was settled" in confirm(admin_client, preview).text
    assert fresh(first).awaits_decision


def test_ticked_labels_are_bought_and_a_typed_number_is_taken_once(admin_client, doubt):
    unsold, sold, repeat, other = (doubt(reference) for reference in "ABCD")

    preview = tick(admin_client, [unsold, sold], {sold.pk: " T1 ", repeat.pk: "T1"})
    confirm(admin_client, preview, not_sold="on")

    assert (fresh(unsold).status, unsold.is_unbought, fresh(sold).tracking_number) == (Status.PENDING, True, "T1")
    assert (fresh(repeat).awaits_decision, fresh(other).awaits_decision) == (True, True)
    assert "used or replaced" in confirm(admin_client, preview, not_sold="on").text


def test_a_finding_never_applies_to_a_later_purchase(admin_client, doubt, mute, sandbox):
    label = doubt("A")
    preview = tick(admin_client, [label])
    actions.decide_not_bought(label, "someone else")
    doubt.send(label, Fault.LOSE_REPLY)

    confirm(admin_client, preview, not_sold="on")

    assert (one_round(mute), fresh(label).awaits_decision, len(sandbox.ledger.sales)) == ([], True, 1)


def test_a_purchase_that_may_still_be_under_way_is_not_bought_again(admin_client, doubt):
    label = doubt("A")
    Attempt.objects.update(ended_at=None, deadline=timezone.now() + timedelta(minutes=1))

    confirm(admin_client, tick(admin_client, [label]), not_sold="on")

    assert fresh(label).awaits_decision


def test_a_bad_export_or_an_empty_choice_is_explained(admin_client, doubt):
    doubt("A")
    wrong = admin_client.post(PAGE, {"export": SimpleUploadedFile("sold.csv", b"name,city\n")})
    assert (wrong.status_code, "must name the columns" in wrong.text) == (422, True)
    assert "Select a label" in tick(admin_client, []).text


def test_more_labels_take_no_more_queries(admin_client, doubt):
    def queries_for(references):
        labels = [doubt(reference) for reference in references]
        with CaptureQueriesContext(connection) as queries:
            preview = tick(admin_client, labels, {label.pk: f"T{label.pk}" for label in labels[::2]})
            admin_client.post(SETTLE, {"token": preview.context["token"], "not_sold": "on"})
        assert not any(fresh(label).awaits_decision for label in labels)
        actions.cancel_unfinished(Label.objects.all(), "")
        return len(queries)

    assert queries_for("ABCDEF") >= queries_for("GHIJKLMN")
