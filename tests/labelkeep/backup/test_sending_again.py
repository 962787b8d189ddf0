"""What a restore lost is not bought again when its source sends it again, whether or not the list has it."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from fallback_worker.monitoring import problems
from labels.models import Status
from labels.purchase import actions as label_actions
from packages_app.common.idempotency import IdempotencyKey
from packages_app.models import Package
from packages_app.orders import actions
from packages_app.packages.duplicates import Duplicate
from tests.labelkeep.backup.test_catching_up import register, resume, sender, site  # noqa: F401
from tests.labelkeep.backup.test_post_restore import PAGE, restore
from tests.labelkeep.backup.test_restored_orders import LOST, state
from tests.packages_app.orders.samples import buy, order_for
from tests.support.labels import fresh, purchases_sent, run_for

OPEN = ("open", "")


@pytest.fixture
def gap(sender, provider, client, admin_user, monkeypatch):  # noqa: F811
    """Buying has resumed after a restore with no list."""
    monkeypatch.setattr("labels.purchase.waiting.start_and_wait", lambda *args, **options: None)
    resume(restore())
    client.force_login(admin_user)


def complete_the_list(client, export):
    file = SimpleUploadedFile("sold.csv", b"reference,tracking_number\n" + export)
    preview = client.post(f"{PAGE}match/", {"export": file}).text
    client.post(f"{PAGE}match/", {"token": re.search(r'name="token" value="(\w+)"', preview)[1]})
    assert "The list is complete" in client.get(PAGE).text
    client.post(f"{PAGE}complete/", {"is_complete": "on"})


def placed(reference, days):
    return order_for(reference, name=reference, ordered_at=(timezone.now() + timedelta(days=days)).isoformat())


def test_with_no_list_a_package_waits_for_a_person(gap, provider, sandbox, clock):
    packages = [register("A", provider), register("B", provider, allow_duplicate=True)]
    run_for(clock, 2, provider)
    assert [(each.status, each.label.awaits_decision) for each in packages] == [(Status.NEEDS_ATTENTION, True)] * 2
    assert purchases_sent(sandbox) == 0
    assert "restore" in {problem.kind for problem in problems.current()}

    label_actions.decide_not_bought(packages[0].label, "olga")
    run_for(clock, 1, provider)
    assert (fresh(packages[0]).status, purchases_sent(sandbox)) == (Status.READY, 1)


def test_with_no_list_only_an_order_that_is_surely_new_is_open(gap):
    older, undated, in_another_zone, newer = placed("A", -1), order_for("B"), placed("C", 0.2), placed("D", 2)
    assert list(map(state, (older, undated, in_another_zone, newer))) == [LOST, LOST, LOST, OPEN]
    actions.release([older.pk])
    assert state(older) == OPEN


def test_a_complete_list_lets_new_references_through(gap, provider, client):
    complete_the_list(client, b"#0012,T1\n")
    assert "restore" not in {problem.kind for problem in problems.current()}
    assert [register(reference, provider).status for reference in ("NEW", "")] == [Status.PENDING] * 2
    assert list(map(state, (order_for("12"), placed("SHARED-A-BOX", -1), order_for("13")))) == [LOST, LOST, OPEN]


def test_a_sale_with_no_reference_could_be_any_package_that_has_none(gap, provider, client, clock):
    complete_the_list(client, b",T1\n")
    assert (register("", provider).label.awaits_decision, state(order_for("", name="Bo"))) == (True, LOST)
    assert register("NEW", provider).status == Status.PENDING
    clock.shift(timedelta(days=8))
    assert register("", provider).status == Status.PENDING


def test_the_list_has_orders_that_shared_a_box_and_requests_that_allowed_a_duplicate(site, house):  # noqa: F811
    site.back_up()
    lead, other = order_for("A"), order_for("B")
    actions.combine([lead.pk, other.pk])
    buy(lead)
    number = Package.objects.get().label.tracking_number
    options = {"allow_duplicate": True, "idempotency_key": IdempotencyKey.of("first", "C")}
    register("C", house, **options)
    resume(site.restore())

    again = order_for("B")
    assert (state(again), again.reason_note) == (LOST, number)
    with pytest.raises(Duplicate):
        register("C", house, **options)
    on_purpose = register("C", house, allow_duplicate=True, idempotency_key=IdempotencyKey.of("second", "C"))
    assert (on_purpose.status, state(order_for("D"))) == (Status.READY, OPEN)
