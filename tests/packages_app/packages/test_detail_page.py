import io

import pypdfium2
import pytest

from labels.documents import labels_pdf
from labels.models import Event, Label, LabelFile, Tracking
from packages_app.models import Package
from packages_app.packages import history
from packages_app.packages.registration import register
from tests.packages_app.samples import shipment_input
from tests.support.print_dialog import answer


def test_only_print_records_a_print_and_the_second_is_a_reprint(operator, house):
    package = register(shipment_input())
    url = package.get_absolute_url()
    printed = Event.objects.filter(kind__endswith="printed").order_by("pk").values_list("kind", "actor")

    assert pypdfium2.PdfDocument(operator.get(f"{url}label.pdf").content)[0].get_size() == (288, 432)
    assert operator.get(f"{url}label.png").content.startswith(b"\x89PNG")
    assert operator.get(f"{url}print/").status_code == 405
    assert not printed.all()

    operator.post(f"{url}print/")
    answer(operator)
    first = Package.objects.get().printed_at
    operator.post(f"{url}print/")
    answer(operator)
    assert list(printed) == [("printed", "olga"), ("reprinted", "olga")]
    assert Package.objects.get().printed_at == first is not None
    assert "Not postage" in operator.get(url).text


def test_a_voided_label_cannot_be_printed_and_frees_its_reference(operator, house):
    url = register(shipment_input()).get_absolute_url()

    assert "Voided" in operator.post(f"{url}cancel/", follow=True).text
    assert operator.get(f"{url}label.pdf").status_code == 409
    assert operator.post(f"{url}print/", headers={"X-Print-Frame": "1"}).status_code == 409
    assert Package.objects.get().printed_at is None
    assert register(shipment_input()).status == "ready"


def test_a_pending_page_polls_has_a_ticket_and_stops_once_ready(operator, provider, sandbox):
    sandbox.stop()
    package = register(shipment_input())
    url = package.get_absolute_url()

    assert "every 1s" in operator.get(url).text
    assert "Next try" in operator.get(url).text
    assert (
        "Ada Quill"
        in pypdfium2.PdfDocument(operator.get(f"{url}ticket.pdf").content)[0].get_textpage().get_text_range()
    )

    sandbox.start()
    page = operator.post(f"{url}retry/", follow=True)
    assert "Ready to print" in page.text
    assert 'hx-trigger="refresh"' in page.text
    assert operator.get(url, {"seen": page.context["version"]}).status_code == 204


def test_saying_twice_that_it_was_not_bought_buys_once_more(operator, in_doubt, sandbox):
    operator.post(f"/packages/{in_doubt.pk}/not-bought/")
    page = operator.post(f"/packages/{in_doubt.pk}/not-bought/", follow=True)

    assert "no longer waits for a decision" in page.text
    assert Label.objects.get().tracking_number == sandbox.ledger.numbers_for("DOUBT")[1]
    assert len(sandbox.ledger.sales) == 2


def test_a_label_in_doubt_cannot_be_edited(operator, in_doubt):
    assert "can no longer be edited" in operator.get(f"/packages/{in_doubt.pk}/fix/", follow=True).text


@pytest.mark.parametrize("good", [True, False])
def test_a_missing_file_can_be_uploaded(operator, provider, good):
    package = register(shipment_input())
    content = labels_pdf([package.label]) if good else b"not a label"
    LabelFile.objects.all().delete()
    Tracking.objects.all().delete()
    Label.objects.update(status="needs_attention", step="bought", reason_code="file_missing")
    Package.objects.update(status="needs_attention")

    page = operator.post(f"/packages/{package.pk}/upload/", {"file": io.BytesIO(content)}, follow=True)

    assert ("Ready to print" in page.text) == good
    assert ('id="id_file_error"' in page.text) != good


def test_a_long_history_is_bounded(operator, house):
    package = register(shipment_input())
    Event.objects.bulk_create(Event(label=package.label, kind="reprinted") for _ in range(200))

    page = operator.get(package.get_absolute_url())

    assert len(page.context["history"].entries) == history.MAX_EVENTS + 1
    assert "Earlier entries are left out" in page.text
