"""No page offers to print a label that is already on its way to paper."""

import pytest

from labelkeep.status.models import DelayedPackage
from labels.models import PrintJob
from packages_app.models import Batch, Printout
from tests.packages_app.batches.api_calls import upload
from tests.packages_app.batches.pages import HEADER, line

OFFERS = {
    "/batches/{batch}/": 'id="print"',
    "/": 'id="print-all"',
    "/packages/": "ready to print",  # The banner about labels that came late.
}


@pytest.fixture
def batch(house, api):
    upload(api, "batches", "\n".join([HEADER, line(1), line(2)]), default_country="US")
    batch = Batch.objects.get()
    DelayedPackage.objects.bulk_create(DelayedPackage(package=each) for each in batch.packages.all())
    return batch


def offers(client, batch):
    return [offer in client.get(url.format(batch=batch.pk)).text for url, offer in OFFERS.items()]


def test_labels_in_a_print_dialog_are_offered_again_only_after_a_no(operator, batch):
    operator.post(f"/batches/{batch.pk}/print/", {"which": "new"})
    page = operator.get(batch.get_absolute_url()).text
    assert ("Sent to the print dialog" in page, "Ready to print" in page) == (True, False)
    assert offers(operator, batch) == [False] * 3

    operator.post("/bench/printed/", {"printed": "no", "asked_of": "olga", "last": Printout.objects.last().pk})
    assert offers(operator, batch) == [True] * 3


def test_the_button_counts_only_what_it_would_print(operator, batch):
    operator.post("/prints/", {"package": batch.packages.first().pk})
    assert "Print those not yet printed (1)" in operator.get(batch.get_absolute_url()).text


def test_a_batch_says_that_its_printer_has_not_taken_its_labels(operator, bench, batch):
    operator.post(f"/batches/{batch.pk}/print/", {"which": "new"})
    assert "Waiting for the printer" in operator.get(batch.get_absolute_url()).text
    assert offers(operator, batch) == [False] * 3

    PrintJob.objects.update(state=PrintJob.State.UNSURE, due_at=None)
    assert "May not have printed" in operator.get(batch.get_absolute_url()).text
