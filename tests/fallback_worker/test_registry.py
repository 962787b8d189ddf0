import threading

from django.utils import timezone

from fallback_worker import tasks
from fallback_worker.app import PERIODS_S, TICK_TASKS, app
from fallback_worker.models import Endpoint, WebhookDelivery
from labelkeep.backup.tasks import back_up


def test_a_task_that_is_still_running_skips_its_repeats(monkeypatch, transactional_db):
    runs, started, finish = [], threading.Event(), threading.Event()

    def slow_provider():
        runs.append(1)
        started.set()
        finish.wait(10)

    monkeypatch.setattr(tasks.voids, "send_due", slow_provider)
    first = threading.Thread(target=tasks.send_voids)
    first.start()
    started.wait(10)

    tasks.send_voids()
    assert len(runs) == 1

    finish.set()
    first.join()
    tasks.send_voids()
    assert len(runs) == 2


def test_a_task_of_an_upper_layer_is_scheduled_at_its_own_period():
    assert app.conf.beat_schedule[back_up.name]["schedule"] == 60
    assert back_up.name in app.tasks


def test_a_task_with_a_test_for_due_work_is_sent_only_when_it_has_some(monkeypatch, transactional_db):
    sent = []
    monkeypatch.setattr(app, "send_task", lambda name, **options: sent.append(name))
    [find_work] = [app.tasks[name] for name in TICK_TASKS if "find_work" in name]

    find_work()
    assert sent == []

    endpoint = Endpoint.objects.create(name="erp")
    WebhookDelivery.objects.create(endpoint=endpoint, payload={}, due_at=timezone.now())
    find_work()
    assert sent == [tasks.send_webhooks.name]
    assert tasks.send_webhooks.name not in PERIODS_S
