import threading

from fallback_worker import tasks


def test_a_task_that_is_still_running_turns_its_repeats_away(monkeypatch, transactional_db):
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
