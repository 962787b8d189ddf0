import pytest
from django.db.models import JSONField, Value
from django.db.models.functions import Cast

from labels.jobs.runner import run_due
from labels.models import Printer, PrintJob


@pytest.mark.parametrize("fault", ["row", "timeout", "work", "result"])
def test_one_bad_job_is_given_up_and_the_others_go_on(db, clock, monkeypatch, fault):
    monkeypatch.setattr("labels.jobs.runner.close_old_connections", lambda: None)
    printer = Printer.objects.create(name="Bench")
    bad, good = (PrintJob.objects.create(printer=printer, title=title) for title in ("bad", "good"))
    if fault == "row":
        PrintJob.objects.filter(pk=bad.pk).update(pages=Cast(Value("[1]"), JSONField()))

    def timeout_s(job):
        return None if (fault, job) == ("timeout", bad) else 1

    def work(job):
        if (fault, job) == ("work", bad):
            raise KeyError
        return {"no_such_field": 1} if (fault, job) == ("result", bad) else {"title": "done"}

    for _ in range(2):
        run_due(PrintJob.objects.all(), work, timeout_s=timeout_s, give_up=lambda message: {"title": "given up"})
        assert PrintJob.objects.get(pk=good.pk).title == "done"
        clock.shift(10)
    title, due_at, error = PrintJob.objects.values_list("title", "due_at", "last_error").get(pk=bad.pk)
    assert (title, due_at, error.startswith("Labelkeep failed with")) == ("given up", None, True)
