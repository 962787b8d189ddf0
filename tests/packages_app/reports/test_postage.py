import csv
import io
import time
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from labelkeep.sandbox import Fault
from labels.models import Attempt, Label
from labels.purchase import voids
from packages_app.models import Package, PostageTotal
from packages_app.packages import actions
from packages_app.packages.registration import register, store
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.privacy import erasing
from packages_app.reports.postage import counting, totals
from tests.packages_app.samples import details, shipment_input
from tests.support.labels import run_for

URL = "/reports/"


def label(reference, price=None, currency="USD", **fields):
    """A house label that stands for one with these facts."""
    package = register(shipment_input(reference), actor="olga")
    amend(package, price=price, currency=currency if price else "", **fields)
    return package


def amend(package, **fields):
    Label.objects.filter(pk=package.label_id).update(**fields)
    Package.objects.filter(pk=package.pk).update(status=package.status)


def spent(page):
    return {currency: str(figures.spent) for currency, figures in page.context["amounts"].items()}


def rows_of(reply):
    return list(csv.DictReader(io.StringIO(b"".join(reply.streaming_content).decode("utf-8-sig"))))


def test_the_totals_equal_the_carriers_ledger(operator, sandbox, provider, clock):
    clock.step(-30)  # SQLite stamps packages by the real clock, which the retries must not pass.
    sandbox.script(Fault.LOSE_REPLY, Fault.UNAVAILABLE)
    packages = [
        store(ShipmentInput.from_json(details(f"R{n}") | {"weight_g": 333 * n}), actor=f"person {n % 2}")
        for n in range(1, 7)
    ]
    run_for(clock, 30, provider, tick_s=5)
    counting.catch_up()
    actions.cancel_or_void(packages[0], "olga")
    [first] = [sale for sale in sandbox.ledger.sales if sale.reference == "R1"]
    counting.catch_up()
    assert operator.get(URL).context["amounts"]["USD"].refund_due == first.price
    clock.shift(5)
    counting.catch_up()
    voids.send_due()
    sales = sandbox.ledger.sales
    kept = sum(sale.price for sale in sales if not sale.voided)
    assert (len(sales), first.voided) == (6, True)

    for _counted_by in ("the page", "the worker"):
        for by in PostageTotal.By.values:
            report = operator.get(URL, {"by": by}).context
            assert sum(row.figures.spent for row in report["rows"]) == kept
        usd = report["amounts"]["USD"]
        assert (usd.charged, usd.refunded, usd.refund_due) == (kept + first.price, first.price, 0)
        assert (usd.labels, usd.voided, usd.rescued) == (6, 1, 2)
        counting.catch_up()
    for _try in range(100):  # PostgreSQL's own clock has not been moved on, so it may need a moment to pass the margin.
        if not counting.has_work():
            break
        time.sleep(0.1)
        counting.catch_up()
    assert not counting.has_work()
    assert operator.get("/").context["summary"].spent[0].amount == kept

    Attempt.objects.all().delete()
    assert erasing.erase([packages[0].pk])
    rows = rows_of(operator.get(URL, {"download": "csv"}))
    assert {row["tracking_number"]: Decimal(row["price"]) for row in rows} == {
        sale.tracking_number: sale.price for sale in sales
    }
    assert sum(Decimal(row["spent"]) for row in rows) == kept
    assert operator.get(URL).context["amounts"]["USD"] == usd


def test_only_money_that_was_charged_is_added_up(operator, house, make_provider, sandbox):
    label("DOLLARS", "4.10"), label("REAIS", "20.05", "BRL"), label("TEST", "9", test=True), label("HOUSE")
    label("UNKNOWN", provider=make_provider("acme", sandbox))
    unused = label("RETURN", "7", pay_on_use=True)
    counting.catch_up()
    page = operator.get(URL)
    counts = page.context["counts"]
    assert spent(page) == {"BRL": "20.05", "USD": "4.10"}
    assert (counts.labels, counts.unpriced, counts.not_postage, counts.unused_returns) == (5, 1, 1, 1)
    assert [chart.headline for chart in page.context["charts"]] == ["20.05\xa0BRL", "4.10\xa0USD"]
    assert "1 label has no known price." in page.text
    assert spent(operator.get(URL, {"labels": "test"})) == {"USD": "9.00"}
    amend(unused, pay_on_use=False)
    assert spent(operator.get(URL))["USD"] == "11.10"


def test_days_follow_the_sites_time_zone_also_when_it_changes(operator, house, settings):
    label("LATE", "5", bought_at=datetime(2026, 3, 9, 3, tzinfo=UTC))
    for zone, day, other in (("UTC", 9, 8), ("America/Chicago", 8, 9)):
        settings.TIME_ZONE = zone
        counting.catch_up()
        for asked, expected in ((day, 1), (other, 0)):
            days = dict.fromkeys(("first_day", "last_day"), date(2026, 3, asked))
            assert operator.get(URL, days).context["counts"].labels == expected
            assert len(rows_of(operator.get(URL, days | {"download": "csv"}))) == expected


def test_a_report_that_is_behind_says_so(operator, house, monkeypatch):
    monkeypatch.setattr(totals, "MAX_UNCOUNTED", 1)
    label("A", "1"), label("B", "2")
    assert all("still being counted" in operator.get(url).text for url in (URL, "/"))


def test_a_label_that_the_worker_counts_during_the_page_is_counted_once(sender, house, monkeypatch):
    label("A", "1")
    read = totals.entries.read

    def read_after_the_worker(ids):
        monkeypatch.setattr(totals.entries, "read", read)
        counting.catch_up()
        return read(ids)

    monkeypatch.setattr(totals.entries, "read", read_after_the_worker)
    assert totals.totals_for(timezone.localdate(), timezone.localdate()).counts(test=False).labels == 1


def test_files_keep_text_as_text_and_have_a_limit(operator, house, monkeypatch):
    label("=SUM(A1)", "3")
    assert rows_of(operator.get(URL, {"download": "csv"}))[0]["reference"] == "'=SUM(A1)"
    assert b"".join(operator.get(URL, {"download": "xlsx"}).streaming_content).startswith(b"PK")
    monkeypatch.setattr("packages_app.reports.postage.views.MAX_EXPORTED", 0)
    assert "too many labels" in operator.get(URL, {"download": "csv"}).text


@pytest.mark.parametrize("query", [{"first_day": "x"}, {"last_day": "2001-01-01"}, {"by": "x"}, {"download": "x"}])
def test_a_bad_request_is_explained(operator, query):
    page = operator.get(URL, query)
    assert "errorlist" in page.text or "notice error" in page.text


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a small table whole.")
def test_no_page_reads_a_growing_table_whole(operator, house):
    label("A", "1")
    counting.catch_up()
    with CaptureQueriesContext(connection) as queries:
        for url in (f"{URL}?first_day=2000-01-01&last_day=2999-12-31", "/reports/deliveries/"):
            assert operator.get(url).status_code == 200
    with connection.cursor() as cursor:
        steps = [step[3] for each in list(queries) for step in cursor.execute(f"EXPLAIN QUERY PLAN {each['sql']}")]
    growing = ("labels_label", "labels_tracking", "packages_app_package", "packages_app_postagetotal", " U0", " V0")
    assert [step for step in steps if step.startswith("SCAN") and step.endswith(growing)] == []
    assert any("tracking_moved" in step for step in steps)
