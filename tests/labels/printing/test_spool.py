import pytest

from labels import documents
from labels.models import Printer, PrintJob
from labels.pages import PrintPage
from labels.printing import spool
from labels.purchase import actions
from tests.support.labels import new_labels
from tests.support.product import wait_until


@pytest.fixture
def printer(house, raw_printer, transactional_db):
    return Printer.objects.create(name="Zebra", address="127.0.0.1", port=raw_printer.port)


def queue_up(printer, labels):
    return spool.enqueue(
        PrintJob(printer=printer, pages=[PrintPage(label.pk)], title=label.reference) for label in labels
    )


def zpl(labels):
    return [documents.to_zpl(documents.labels_pdf([label]), 203) for label in labels]


def states():
    return list(PrintJob.objects.order_by("pk").values_list("state", flat=True))


def later(clock):
    clock.shift(60)
    spool.send_due()


def test_a_printer_that_was_off_gets_its_jobs_in_order_without_those_voided_since(printer, raw_printer, house, clock):
    raw_printer.off()
    labels = new_labels(house, 4)
    jobs = queue_up(printer, labels)
    later(clock)
    assert states() == ["waiting"] * 4
    actions.cancel(labels[1], "ada")
    assert spool.drop(PrintJob.objects.filter(pk=jobs[2].pk)) == 1
    raw_printer.on()
    later(clock)
    assert (raw_printer.printed, states()) == (zpl([labels[0], labels[3]]), ["sent", "dropped", "dropped", "sent"])


def test_a_job_that_may_have_printed_is_not_repeated(printer, raw_printer, house, clock):
    raw_printer.jams = 1
    labels = new_labels(house, 3)
    crashed, *_ = queue_up(printer, labels)
    PrintJob.objects.filter(pk=crashed.pk).update(state="sending")
    later(clock)
    later(clock)
    assert (raw_printer.printed, states()) == (zpl(labels[2:]), ["unsure", "unsure", "sent"])


def test_a_cups_queue_that_is_stopped_or_down_keeps_its_jobs_here(cups, raw_printer, house, clock, transactional_db):
    printer = Printer.objects.create(name="USB", kind="cups", address=cups.queue)
    labels = new_labels(house, 2)
    queue_up(printer, labels)
    cups.run("cupsdisable", cups.queue)
    later(clock)
    assert PrintJob.objects.earliest("pk").last_error == "Its CUPS queue is stopped."
    cups.run("cupsenable", cups.queue)
    cups.stop()
    later(clock)
    assert states() == ["waiting"] * 2
    cups.start()
    later(clock)
    wait_until(lambda: len(raw_printer.printed) == 2)
    assert (raw_printer.printed, states()) == (zpl(labels), ["sent"] * 2)
