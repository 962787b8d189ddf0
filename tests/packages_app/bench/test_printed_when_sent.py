"""A label is printed when a printer has taken it, and a reprint replaces whatever is still open."""

import pytest
from django.utils import timezone

from labels.models import Event, Printer, PrintJob
from labels.printing import connections, spool
from packages_app.bench import jobs
from packages_app.handovers import loading
from packages_app.models import Handover, Package, Printout
from packages_app.packages import registration
from packages_app.signals import packages_printed
from tests.packages_app.batches.pages import line, run_batch
from tests.packages_app.bench.test_bench_printing import orders
from tests.packages_app.samples import shipment_input
from tests.support.product import wait_until


@pytest.fixture
def url(house, bench):
    return registration.register(shipment_input()).get_absolute_url()


def printed():
    return sorted(Package.objects.exclude(printed_at=None).values_list("reference", flat=True))


def test_a_waiting_label_is_neither_printed_nor_loaded_nor_queued_twice(url, operator, paper):
    told = []

    def tell(package_ids, **signal):
        told.extend(package_ids)

    packages_printed.connect(tell)
    truck = Handover.objects.create(name="Noon", request_key="0" * 32)
    operator.post(f"{url}print/")
    operator.post("/prints/", {"which": "new", "package": Package.objects.get().pk})
    assert (printed(), told, PrintJob.objects.count()) == ([], [], 1)
    assert loading.take_all(truck, timezone.now(), "olga") == 0
    assert orders(paper()) == printed() == ["SO-1"]
    assert len(told) == loading.take_all(truck, timezone.now(), "olga") == 1


def test_deleting_a_printer_leaves_its_waiting_papers_unprinted(url, operator):
    operator.post(f"{url}print/")
    operator.post(f"{url}print/", {"what": "slip"})
    Printer.objects.all().delete()
    assert (printed(), Printout.objects.count()) == ([], 0)
    assert "Ready to print" in operator.get(url).text


def test_a_label_in_doubt_is_printed_once_someone_saw_it(url, operator, paper, raw_printer):
    raw_printer.jams = 1
    operator.post(f"{url}print/")
    assert paper() == printed() == []
    for _ in range(2):
        operator.post(f"/printers/jobs/{PrintJob.objects.get().pk}/", {"action": "printed"})
    assert (printed(), Event.objects.filter(kind__endswith="printed").count()) == (["SO-1"], 1)


@pytest.mark.parametrize("what", ["label", "ticket"])
@pytest.mark.parametrize("is_in_doubt", [False, True])
def test_a_reprint_takes_the_earlier_ones_place(url, operator, paper, raw_printer, what, is_in_doubt):
    operator.post(f"{url}print/", {"what": what})
    if is_in_doubt:
        raw_printer.jams = 1
        assert not paper()
    operator.post(f"{url}print/", {"what": what})
    assert len(paper()) == 1
    assert "Send again" not in operator.get("/printers/").text
    assert "needs a look" not in operator.get("/packages/").text


@pytest.mark.parametrize(("many", "what", "mark"), [("print/", "label", ""), ("slips.pdf", "slip", "s")])
def test_a_reprint_of_one_leaves_the_rest_of_its_job(house, bench, operator, paper, many, what, mark):
    batch = run_batch(operator, *map(line, range(1, 4)))
    operator.post(f"/batches/{batch.pk}/{many}")
    operator.post(f"/packages/{batch.packages.get(reference='SO-2').pk}/print/", {"what": what})
    assert orders(paper()) == [f"SO-{number}{mark}" for number in (1, 3, 2)]


def test_going_on_after_a_jam_settles_the_job_that_broke_off(house, bench, operator, paper, raw_printer):
    raw_printer.jams = 1
    run = operator.post(f"/batches/{run_batch(operator, *map(line, range(1, 4))).pk}/print/")["Location"]
    assert not paper()
    operator.post(run, {"first": 2})
    assert orders(paper()) == ["SO-2", "SO-3"]
    assert printed() == ["SO-1", "SO-2", "SO-3"]
    assert not jobs.needs_attention(bench.printer)


def test_a_scan_reaches_the_printer_with_no_worker_and_never_waits_for_it(
    url, operator, raw_printer, sends_at_once, monkeypatch
):
    answered = []

    def connect_late(printer):
        wait_until(lambda: answered)
        return connections.open_connection(printer)

    monkeypatch.setattr(spool, "open_connection", connect_late)
    answered.append(operator.post("/scan/", {"code": "SO-1"}))
    assert wait_until(printed) == ["SO-1"]
    assert len(raw_printer.printed) == 1
