import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from fallback_worker import tasks
from fallback_worker.models import Alert, AlertDelivery, Channel, Heartbeat, Monitoring
from fallback_worker.monitoring import watchdog
from fallback_worker.monitoring.alerts import evaluation, sending
from labels.models import Provider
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
