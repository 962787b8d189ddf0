import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.db import connection
from django.utils import timezone

from fallback_worker import tasks
from fallback_worker.app import app
from fallback_worker.models import Alert, AlertDelivery, Channel, Endpoint, Heartbeat, Monitoring
from fallback_worker.monitoring import problems, watchdog
from fallback_worker.monitoring.alerts import evaluation, sending
from labels.jobs.runner import run_due
from labels.models import Health, Label, Provider, Void
from labels.providers.errors import Queued
from labels.purchase import voids
from tests.support.labels import new_label

START = "Labelkeep: acme is paused with labels waiting"
END = "Labelkeep, resolved: acme is paused with labels waiting"


def watch():
    evaluation.evaluate()
    sending.send_due()


@pytest.fixture
def live(alive, provider, clock):
    """`live(seconds, trouble)` lets that time pass, with or without trouble."""
    new_label(provider)
    Monitoring.objects.create(backlog_minutes=9999, site_url="https://labels.example.com/")

    def run(seconds, trouble, watch=watch, step=10):
        Provider.objects.update(paused=trouble)
        for _ in range(seconds // step):
            watch()
            clock.shift(step)

    return run


def test_a_flapping_problem_fires_once_and_resolves_once(live, mail, provider):
    mail.channel()
    for _ in range(3):
        live(100, True)
        live(30, False)
    assert mail.subjects == [START]
    assert f"https://labels.example.com/status/#provider-{provider.pk}" in mail.inbox[0].get_content()

    live(100, False)
    assert mail.subjects == [START, END]
    live(100, True)
    assert mail.subjects == [START, END, START]


def test_a_problem_shorter_than_the_grace_period_sends_nothing(live, mail):
    mail.channel()
    for _ in range(3):
        live(50, True)
        live(10, False)
    assert (mail.subjects, Alert.objects.count()) == ([], 0)


def test_concurrent_evaluations_send_each_message_once(live, mail):
    mail.channel()
    together = threading.Barrier(4)

    def one(_):
        together.wait(10)
        watch()
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        for trouble in (True, False):
            live(120, trouble, lambda: list(pool.map(one, range(4))), step=40)
    assert mail.subjects == [START, END]


def test_a_broken_channel_delays_no_other_and_catches_up_in_order(live, mail, hook):
    mail.channel()
    Channel.objects.create(name="chat", kind="slack", webhook_url=hook.url)
    mail.answer = "451 Later"
    live(100, True)
    live(100, False)
    assert len(hook.requests) == 2
    assert "451" in AlertDelivery.objects.get(channel__name="mail", kind="start").last_error

    mail.answer = "250 OK"
    live(600, False, step=100)
    assert mail.subjects == [START, END]


def test_a_message_is_given_up_after_a_day(live, hook):
    Channel.objects.create(name="chat", kind="slack", webhook_url=hook.url)
    hook.status = 404
    live(4 * 86_400, True, step=86_400)
    assert AlertDelivery.objects.values_list("due_at", "sent_at", "last_error").get() == (
        None,
        None,
        "The URL answered with HTTP 404.",
    )


def test_a_name_stays_text_in_mail_and_in_every_chat(live, mail, hook):
    mail.channel()
    for kind in set(Channel.Kind.values) - {"email"}:
        Channel.objects.create(name=kind, kind=kind, webhook_url=f"{hook.url}/{kind}")
    Provider.objects.update(name="É\r\nBcc: x@example.com <!channel> @all [a](b)")
    live(80, True)

    assert mail.inbox[0]["Bcc"] is None
    assert mail.subjects[0].startswith("Labelkeep: É Bcc: x@example.com <!channel>")
    bodies = {request.path[1:]: json.loads(request.body) for request in hook.requests}
    assert "&lt;!channel&gt;" in bodies["slack"]["text"]
    assert "‹!channel›" in bodies["google_chat"]["text"]
    assert "@\u200ball \\[a\\](b)" in bodies["mattermost"]["text"]
    assert bodies["discord"] == {"content": bodies["mattermost"]["text"], "allowed_mentions": {"parse": []}}
    run = bodies["teams"]["attachments"][0]["content"]["body"][0]["inlines"][0]
    assert (run["type"], run["text"]) == ("TextRun", mail.subjects[0])


def test_a_web_process_leaves_alerts_to_the_worker_until_that_is_silent(live, mail):
    mail.channel()
    live(100, True, watchdog.alert_if_worker_is_silent)
    assert mail.subjects == []

    Heartbeat.objects.filter(role="worker").delete()
    live(100, False, watchdog.alert_if_worker_is_silent)
    assert mail.subjects == ["Labelkeep: The worker is silent"]


def test_the_outside_monitor_is_pinged_only_while_the_label_tick_works(transactional_db, hook, monkeypatch):
    Monitoring.objects.create(ping_url=f"{hook.url}/ping")
    with monkeypatch.context() as broken:
        broken.setattr(tasks.dispatcher, "drain", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            tasks.advance_labels()
    tasks.ping_monitor()
    assert hook.requests == []

    tasks.advance_labels()
    tasks.ping_monitor()
    assert [request.path for request in hook.requests] == ["/ping"]
    assert Monitoring.load().pinged_at


@pytest.fixture
def settle(alive, mail, clock):
    """Lets the grace period pass, and returns the subjects that arrived meanwhile."""
    mail.channel()

    def run():
        before = len(mail.inbox)
        for _ in range(2):
            watch()
            clock.shift(61)
        return mail.subjects[before:]

    return run


def test_pausing_a_dead_provider_does_not_resolve_its_alert(settle, provider):
    Health.objects.update(down_since=timezone.now(), probe_at=timezone.now(), circuit="open")
    assert settle() == ["Labelkeep: acme is down"]

    for paused in (True, False):
        Provider.objects.update(paused=paused)
        assert settle() == []

    Health.objects.update(down_since=None, probe_at=None, circuit="closed")
    assert settle() == ["Labelkeep, resolved: acme is down"]


def test_pausing_a_provider_does_not_resolve_its_backlog(settle, provider):
    new_label(provider)
    Label.objects.update(waiting_since=timezone.now() - timedelta(hours=1))
    assert len(settle()) == 1

    Provider.objects.update(paused=True)
    assert settle() == [START]


def test_what_is_taken_out_of_use_is_not_announced_as_resolved(settle, provider):
    Health.objects.update(down_since=timezone.now(), probe_at=timezone.now(), circuit="open")
    Endpoint.objects.create(name="erp", enabled=False, failing_since=timezone.now())  # As a 410 leaves it.
    assert settle() == ["Labelkeep: acme is down", "Labelkeep: Webhooks to erp are failing"]

    Provider.objects.update(archived=True, is_default=False)
    Endpoint.objects.update(failing_since=None)

    assert settle() == []
    assert not Alert.objects.filter(is_open=True).exists()


def test_a_dead_worker_among_several_raises_an_alert_until_it_is_replaced(settle):
    dead = Heartbeat.objects.create(role="worker", host="shed", pid=7, seen_at=timezone.now() - timedelta(minutes=1))
    assert settle() == ["Labelkeep: The worker shed:7 is silent"]

    Heartbeat.objects.filter(role="worker").update(seen_at=dead.seen_at)
    assert settle() == ["Labelkeep: The worker is silent"]

    dead.delete()
    assert settle() == ["Labelkeep, resolved: The worker shed:7 is silent"]


@pytest.mark.parametrize(("state", "days"), [("waiting", 1), ("refunding", 30)])
def test_a_refund_that_never_ends_raises_an_alert(settle, provider, clock, state, days):
    Void.objects.create(label=new_label(provider), provider=provider, account=provider.account, state=state)
    Label.objects.update(status="cancelled", next_attempt_at=None)
    clock.shift(days * 86_400 - 600)
    assert settle() == []

    clock.shift(600)
    assert settle() == ["Labelkeep: 1 refund is overdue"]


def test_a_task_that_keeps_crashing_raises_an_alert_without_the_errors_text(settle, mail, clock, monkeypatch):
    monkeypatch.setattr(tasks.dispatcher, "drain", lambda: {}["12 Elm Street"])
    for expected in ([], [f"Labelkeep: Labelkeep crashes in the task {tasks.advance_labels.name}"]):
        with pytest.raises(KeyError):
            app.tasks[tasks.advance_labels.name]()
        assert settle() == expected
    assert "KeyError" in mail.inbox[0].get_content()
    assert "Elm" not in mail.inbox[0].get_content()

    clock.shift(2 * 3600)
    assert settle()[0].startswith("Labelkeep, resolved")


def test_a_check_that_crashes_raises_an_alert_and_resolves_no_other(settle, provider, monkeypatch):
    new_label(provider)
    Provider.objects.update(paused=True)
    assert settle() == [START]

    monkeypatch.setattr(problems.providers, "backlogs", lambda: 1 / 0)
    assert settle() == ["Labelkeep: A check for problems crashes"]


def test_a_refused_recipient_is_recorded_and_the_others_are_told_once(live, mail):
    mail.channel(recipients=["admin@example.com", "unknown@example.com"])
    live(600, True, step=100)

    assert mail.subjects == [START]
    assert "unknown@example.com (550)" in AlertDelivery.objects.get().last_error


def test_a_recipient_that_is_refused_for_now_gets_the_alert_later_and_alone(live, mail):
    mail.channel(recipients=["admin@example.com", "busy@example.com", "unknown@example.com"])
    mail.busy = {"busy@example.com"}
    live(600, True, step=100)
    mail.busy = set()
    live(600, True, step=100)

    assert mail.envelopes == [["admin@example.com"], ["busy@example.com"]]
    assert AlertDelivery.objects.values_list("refused", "due_at").get() == ({"unknown@example.com": 550}, None)


def test_a_recipient_that_stays_busy_does_not_hold_back_the_end_of_an_alert(live, mail):
    mail.channel(recipients=["admin@example.com", "busy@example.com"])
    mail.busy = {"busy@example.com"}
    live(600, True, step=100)
    live(900, False, step=100)
    mail.busy = set()
    live(600, False, step=100)

    assert mail.subjects == [START, END, END]


def test_a_refund_that_is_never_paid_is_handed_to_a_person(settle, provider, clock, monkeypatch):
    monkeypatch.setattr(voids, "connect", lambda *args: Mock(**{"void.side_effect": Queued("Submitted.")}))
    Void.objects.create(label=new_label(provider), provider=provider, account=provider.account)
    Label.objects.update(status="cancelled", next_attempt_at=None)
    for days, subject in ((31, "1 refund is overdue"), (15, "1 label must be voided by hand")):
        clock.shift(days * 86_400)
        voids.send_due()
        assert settle() == [f"Labelkeep: {subject}"]


def test_a_job_that_keeps_crashing_raises_an_alert(settle, provider, clock):
    Void.objects.create(label=new_label(provider), provider=provider, account=provider.account)
    for _ in range(2):
        run_due(Void.objects.all(), lambda void: 1 / 0, timeout_s=lambda void: 1, limit=1)
        clock.shift(10)

    assert settle() == ["Labelkeep: Labelkeep crashes in Void jobs"]
