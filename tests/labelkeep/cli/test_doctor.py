import shutil

from django.utils import timezone

from fallback_worker.models import Heartbeat, Role
from labelkeep.cli.doctor import print_report
from labels.models import Label
from tests.support.labels import new_labels, run_for
from tests.support.product import table_for, wait_until


def test_doctor_says_why_labels_are_stuck(provider, sandbox, clock, capsys):
    for role in Role:
        Heartbeat.objects.create(role=role, host="dock", pid=1, seen_at=timezone.now())
    assert print_report()
    assert "Nothing is wrong." in capsys.readouterr().out

    refused, *_ = new_labels(provider, 7)
    Label.objects.filter(pk=refused.pk).update(
        status="needs_attention", reason_code="refused", last_error="Too\x1bheavy", next_attempt_at=None
    )
    sandbox.switches.down = True
    run_for(clock, 10, provider)

    assert not print_report()
    report = " ".join(capsys.readouterr().out.split())  # Where a line breaks depends on the time and the ids.
    assert all(words in report for words in ("acme is down", "6 labels are waiting", "acme refused it. Too heavy"))
    assert "6 × pending" in report


def test_doctor_and_alive_follow_a_real_process(product, sandbox):
    assert "empty or out of date" in product.run("doctor").stdout
    shutil.rmtree(product.data)
    product.configure(table_for(sandbox))
    web = product.serve()
    wait_until(lambda: product.run("doctor").returncode == 0)
    assert product.run("alive", "worker").returncode == 0

    web.stop()

    assert product.run("alive", "beat").returncode == 1
    done = product.run("doctor")
    assert (done.returncode, "The worker is silent" in done.stdout) == (1, True)
