import re
from datetime import timedelta

import pytest
from django.utils import timezone

from labelkeep.status import banner, delayed_labels
from labelkeep.status.models import DelayedPackage
from labels.models import Health, Provider
from packages_app.bench.options import PrintOptions
from packages_app.bench.printouts import print_papers
from packages_app.models import Bench, Package
from tests.support.labels import one_round, run_for
from tests.support.print_dialog import answer
from tests.support.status import stored

pytestmark = pytest.mark.usefixtures("sender")


def test_the_banner_shows_an_outage_and_then_its_labels_until_they_are_printed(
    worker, operator, provider, sandbox, clock
):
    sandbox.switches.down = True
    first, _second = stored(provider, "A", "B")
    run_for(clock, 60, provider, tick_s=5)
    assert re.search(
        r"acme has been down since \d\d:\d\d; 2 labels will be made automatically\.", operator.get("/register/").text
    )

    sandbox.switches.down = False
    run_for(clock, 300, provider, tick_s=30)
    page = operator.get("/register/").text
    assert "2 labels that were pending are ready" in page
    assert "has been down" not in page

    print_papers("label", [first.pk], PrintOptions(Bench(), "olga"))
    listed = operator.get("/ready-to-print/").context
    assert [package.reference for package in listed["page"]] == ["B"]
    operator.post("/ready-to-print/print/", {"up_to": listed["up_to"]})
    answer(operator)
    assert not Package.objects.filter(printed_at=None).exists()
    assert "ready to print" not in operator.get("/banner/").text
    assert not DelayedPackage.objects.exists()


def test_prompt_labels_and_those_of_a_program_are_not_announced(provider, clock):
    stored(provider, "prompt")
    one_round(provider)
    stored(provider, "erp", actor="API: shop")
    clock.shift(600)
    one_round(provider)

    assert Package.objects.filter(status="ready").count() == 2
    assert banner.current().ready == 0


def test_a_batch_is_announced_only_from_where_it_stalled(make_provider, sandbox, clock):
    slow = make_provider("slow", sandbox, idempotent=True, max_concurrency=1)
    stored(slow, *"ABCDEFGH", group=1)
    for pause_s in (0, 15, 15, 15, 15, 15, 120, 1):
        clock.shift(pause_s)
        one_round(slow)

    assert sorted(package.reference for package in delayed_labels.unprinted()) == ["G", "H"]


def test_clearing_the_list_keeps_a_label_that_came_after_it_was_drawn(operator, provider, clock):
    marks = []
    for reference in "AB":
        stored(provider, reference)
        clock.shift(10)
        one_round(provider)
        marks.append(delayed_labels.latest_id())

    operator.post("/ready-to-print/clear/", {"up_to": marks[0]})

    assert [package.reference for package in delayed_labels.unprinted()] == ["B"]


def test_the_banner_says_what_will_happen_next(worker, provider, make_provider, sandbox):
    stored(provider, "A")
    now = timezone.now()
    assert banner.current().warning == ""
    Health.objects.update(throttled_until=now + timedelta(minutes=5))
    assert "asked for a pause until" in banner.current().warning
    Health.objects.update(held_since=now)
    assert "1 label will be made once that is fixed" in banner.current().warning
    Provider.objects.filter(pk=provider.pk).update(fallback=make_provider("spare", sandbox))
    assert "by spare where possible" in banner.current().warning
    Provider.objects.update(paused=True)
    assert banner.current().warning == "acme is paused; 1 label will be made when an admin resumes it."


def test_nothing_is_promised_while_the_worker_is_silent(provider, clock):
    stored(provider, "A")
    assert banner.current().warning == ""
    clock.shift(10)
    assert banner.current().warning.startswith("Automatic retries have stopped; 1 label is safe")


def test_an_unchanged_banner_is_not_sent_again(operator):
    assert operator.get("/banner/", {"seen": banner.current().version}).status_code == 204
    assert operator.get("/banner/", {"seen": "old"}).status_code == 200
