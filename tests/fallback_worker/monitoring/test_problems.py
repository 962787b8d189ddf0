import pytest
from django.db import connection
from django.utils import timezone

from fallback_worker.models import Monitoring
from fallback_worker.monitoring import problems
from labels.models import Health, Label, Provider, Void
from labels.purchase.dispatcher import Dispatcher
from tests.support.labels import health_of, new_label, new_labels, run_for

pytestmark = pytest.mark.usefixtures("alive")


def kinds():
    return [problem.kind for problem in problems.current()]


def test_an_outage_is_found_until_a_purchase_goes_through(provider, sandbox, clock):
    new_labels(provider, 6)
    assert kinds() == []
    sandbox.switches.down = True
    run_for(clock, 10, provider)
    (problem,) = problems.current()
    assert (problem.title, problem.since) == ("acme is down", health_of(provider).down_since)
    assert "6 labels are waiting" in problem.advice

    clock.shift(900)
    assert kinds() == ["circuit", "backlog"]
    Health.objects.update(probe_at=None, circuit="half-open")  # A probe has passed, and the trial is still to come.
    assert kinds() == ["circuit", "backlog"]

    sandbox.switches.down = False
    run_for(clock, 5, provider)
    assert kinds() == []


def test_an_outage_ends_when_the_provider_is_back_and_no_label_comes_along(provider, sandbox, clock):
    new_labels(provider, 6)
    sandbox.switches.down = True
    run_for(clock, 10, provider)
    Label.objects.update(status="cancelled", step="new", next_attempt_at=None)
    clock.shift(3600)
    assert kinds() == ["circuit"]
    assert "move the pending labels" not in problems.current()[0].advice

    sandbox.switches.down = False
    run_for(clock, 2, provider)

    assert health_of(provider).down_since
    assert kinds() == []


def test_a_failed_probe_keeps_an_outage_open_for_a_while_though_its_label_has_left(provider, sandbox, clock):
    Health.objects.update(down_since=timezone.now(), circuit="half-open")
    new_label(provider)
    sandbox.switches.down = True
    run_for(clock, 1, provider)
    Label.objects.update(status="cancelled", step="new", next_attempt_at=None)
    Health.objects.update(probe_at=None, circuit="half-open")

    assert kinds() == ["circuit"]
    clock.shift(301)
    assert kinds() == []


def test_an_account_problem_does_not_quote_the_providers_error(make_provider, sandbox, clock):
    provider = make_provider("acme", sandbox, api_key="wrong")
    new_label(provider)
    run_for(clock, 1, provider)

    (problem,) = problems.current()
    assert problem.key == f"account:{provider.pk}"
    assert health_of(provider).last_error not in problem.title + problem.advice


def test_a_pause_is_a_problem_only_with_labels_waiting(provider, clock):
    Provider.objects.update(paused=True)
    assert kinds() == []
    new_label(provider)
    clock.shift(3600)
    assert kinds() == ["paused"]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="Only the disk of an SQLite database is watched.")
def test_the_admins_thresholds_are_used(provider, clock):
    new_label(provider)
    clock.shift(61)
    assert kinds() == []
    Monitoring.objects.create(backlog_minutes=1, disk_free_mb=2**31 - 1)
    assert kinds() == ["disk", "backlog"]


def test_work_for_a_person_is_found_with_a_page_that_lists_it(provider, clock, admin_client):
    label = new_label(provider, "STUCK-1")
    Label.objects.update(status="needs_attention", reason_code="refused", next_attempt_at=None)
    Void.objects.create(label=label, provider=provider, account=provider.account, state="by_hand", spare=True)

    assert kinds() == ["attention", "voids", "spares"]
    assert [problem.url for problem in problems.current()] == ["/status/#attention", *["/status/#voids"] * 2]
    page = admin_client.get("/status/").text
    assert all(words in page for words in ('id="attention"', 'id="voids"', "STUCK-1"))
    clock.shift(4 * 86_400)
    assert kinds() == ["attention", "voids"]
    Void.objects.update(state="done")
    assert kinds() == ["attention"]


def test_a_price_to_approve_is_named_and_a_refund_under_way_is_not_a_problem(provider):
    label = new_label(provider)
    Label.objects.update(status="needs_attention", reason_code="price", next_attempt_at=None)
    Void.objects.create(label=label, provider=provider, account=provider.account, state="refunding")

    (problem,) = problems.current()
    assert "1 waits for its price to be approved" in problem.advice


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a small table whole.")
def test_voids_are_found_without_reading_them_all():
    assert "void_by_hand" in Void.objects.filter(state="by_hand").explain()
    assert "void_spare" in problems.voids.recent_spares(timezone.now()).explain()


def test_the_number_of_queries_does_not_grow(make_provider, sandbox, clock, django_assert_max_num_queries):
    for number in range(10):
        new_label(make_provider(f"p{number}", sandbox), f"R-{number}")
    with django_assert_max_num_queries(17):
        problems.current()


def test_a_dispatch_cycle_that_keeps_crashing_is_found(provider, monkeypatch):
    new_label(provider)
    monkeypatch.setattr("labels.purchase.dispatcher.record_and_claim", lambda *args, **options: 1 / 0)
    for _ in range(2):
        Dispatcher().drain()

    assert kinds() == ["crash"]
