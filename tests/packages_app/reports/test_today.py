from datetime import UTC, datetime

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext

from packages_app.handovers import loading
from packages_app.models import Handover, PrintRun
from packages_app.packages import filters, search
from packages_app.packages.registration import register
from tests.packages_app.samples import shipment_input
from tests.support.print_dialog import answer


def ship(package):
    handover = Handover.objects.create(name="Truck")
    loading.load(handover, [package.pk], "olga")
    loading.close(handover, "olga")
    return package


def test_the_first_day_says_how_to_begin(operator):
    assert "Your first package is three steps away" in operator.get("/").text


def test_each_figure_leads_to_exactly_its_packages(operator, house, refused, make_provider, sandbox):
    printed = register(shipment_input("PRINTED"), provider=house)
    operator.post(f"/packages/{printed.pk}/print/")
    answer(operator)
    wanted = {
        "to_print": register(shipment_input("NEW"), provider=house),
        "pending": register(shipment_input("WAITS"), provider=make_provider("paused", sandbox, paused=True), wait=0),
        "needs_attention": refused,
        "shipped_today": ship(register(shipment_input("GONE"), provider=house)),
    }
    today = operator.get("/")
    for stage, package in wanted.items():
        assert today.context["counts"][stage] == filters.CappedCount(1)
        assert f'"/packages/?status={stage}"' in today.text
        for text in ("", "ada"):
            assert operator.get("/packages/", {"status": stage, "q": text}).context["page"].packages == [package]
    assert operator.get("/", {"seen": today.context["version"]}).status_code == 204


def test_the_day_turns_at_the_sites_midnight(sender, house, settings):
    settings.TIME_ZONE = "America/Chicago"
    yesterday, today = register(shipment_input("A")), register(shipment_input("B"))
    for package, hour in ((yesterday, 5), (today, 6)):
        with time_machine.travel(datetime(2027, 1, 2, hour, 30, tzinfo=UTC)):
            ship(package)
    with time_machine.travel(datetime(2027, 1, 3, 5, 30, tzinfo=UTC)):
        assert search.find(status="shipped_today").packages == [today]


def test_print_all_prints_what_the_page_showed_once(operator, house):
    printed = register(shipment_input("PRINTED"))
    operator.post(f"/packages/{printed.pk}/print/")
    answer(operator)
    shown, _ = register(shipment_input("SHOWN")), register(shipment_input("SINCE"))
    replies = {operator.post("/prints/all/", {"token": "one", "up_to": shown.pk}).url for _ in range(2)}
    run = PrintRun.objects.get()
    assert replies == {f"{run.get_absolute_url()}#print"}
    assert run.labels.get().package == shown


def test_an_endless_backlog_is_neither_counted_out_nor_printed(operator, house, monkeypatch):
    monkeypatch.setattr(filters, "MAX_COUNTED", 2)
    newest = [register(shipment_input(f"R{number}")) for number in range(3)][-1]
    assert "<strong>2+</strong>" in operator.get("/").text
    assert "Too many" in operator.post("/prints/all/", {"up_to": newest.pk}).text
    assert not PrintRun.objects.exists()


def test_the_page_takes_the_same_queries_however_full(operator, house):
    counts = []
    for more in (1, 5):
        for _ in range(more):
            ship(register(shipment_input("")))
        with CaptureQueriesContext(connection) as queries:
            operator.get("/")
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a small table whole.")
def test_no_stage_reads_the_whole_table(db):
    for packages in (filters.filter_packages("to_print").order_by("-pk"), filters.ready_to_load()):
        assert "package_progress" in packages.explain()
        assert "TEMP B-TREE" not in packages.explain()
    assert "SCAN" not in filters.filter_packages("shipped_today").order_by("-pk").explain()
