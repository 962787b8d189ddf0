import re
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labels import documents
from labels.documents import HandoverRow, handover_pdf, labels_pdf, slips_pdf
from labels.items import Item
from labels.models import Label, LabelFile, Provider
from labels.pages import Slip
from labels.shipment import Address
from tests.labels.documents.helpers import RECIPIENT, SENDER, drawn_label, pages

NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


def slip(count=1, reference="ORDER-1"):
    items = [Item(sku=f"SKU{n}X", description="Mug", quantity=2, value=Decimal("19.99")) for n in range(count)]
    return Slip(reference, 4711, SENDER, RECIPIENT, items, 2, 3)


def handover(count, paper="a4"):
    rows = (HandoverRow(n, f"R{n}", f"T{n}X", ["USPS", "DHL"][n % 2], RECIPIENT, 500) for n in range(count))
    return pages(handover_pdf("Truck 1", NOON, rows, paper), dpi=1)


def test_a_slip_lists_the_items_without_prices():
    [page] = pages(slips_pdf([slip(2)]))
    assert page.size == (288, 432)
    for text in ("ORDER-1", "2 of 3", "Ada Byron", "Harbor Supply", "SKU1X", "Package 4711", "Items in all: 4"):
        assert page.shows(text)
    assert not page.shows("19.99")


def test_a_long_slip_continues_on_more_pages_with_every_item():
    printed = pages(slips_pdf([slip(30)]), dpi=1)
    assert re.findall(r"SKU(\d+)X", "".join(page.text for page in printed)) == [str(n) for n in range(30)]
    assert [page.shows(f"Page {n} of 3") and page.shows("ORDER-1") for n, page in enumerate(printed, 1)] == [True] * 3


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text() | st.sampled_from(["W" * 9000, "²", "\ud800", "9" * 5000]), st.integers())
def test_odd_text_never_stops_a_slip_or_a_list(text, number):
    address = Address(name=text, city=text, country=text)
    items = [Item(description=text), Item(sku=text, quantity=number), Item()]
    assert pages(slips_pdf([Slip(text, 1, address, address, items)]), dpi=1)[0].shows("PACKING SLIP")
    row = HandoverRow(1, text, text, text, text, 1)
    assert pages(handover_pdf(text, NOON, [row], "a4"), dpi=1)[0].shows("Packages in all: 1")


@pytest.mark.django_db
def test_each_slip_follows_its_label_whether_drawn_or_a_carriers():
    provider = Provider.objects.create(name="acme", kind="http")
    carriers = Label.objects.create(
        frozen_shipment={}, provider=provider, status="ready", step="stored", tracking_number="1"
    )
    LabelFile.objects.create(label=carriers, content=labels_pdf([drawn_label(tracking_number="CARRIER")]))
    labels = [
        carriers,
        drawn_label(pk=-1, tracking_number="ALONE"),
        drawn_label(pk=-2, tracking_number="DRAWN"),
        carriers,
    ]
    pdf = labels_pdf(labels, slips={carriers.pk: slip(reference="SLIP1"), -2: slip(reference="SLIP2")})
    found = [re.search(r"CARRIER|ALONE|DRAWN|SLIP\d", page.text)[0] for page in pages(pdf, dpi=1)]
    assert found == ["CARRIER", "SLIP1", "ALONE", "DRAWN", "SLIP2", "CARRIER", "SLIP1"]


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("letter", (612, 792))])
@pytest.mark.parametrize("count", [1, 34, 35, 43, 44, 100])
def test_a_handover_lists_every_box_and_has_signatures_on_the_last_page(count, paper, size):
    printed = handover(count, paper)
    assert re.findall(r"T(\d+)X", "".join(page.text for page in printed)) == [str(n) for n in range(count)]
    for number, page in enumerate(printed, 1):
        assert page.size == size
        assert page.shows(f"Page {number} of {len(printed)}")
        assert page.shows("Driver's signature") == page.shows(f"T{count - 1}X") == (number == len(printed))


def test_a_handover_has_totals_and_the_sites_time(settings):
    settings.TIME_ZONE = "America/Sao_Paulo"
    [page] = handover(5)
    for text in ("Truck 1", "04 JAN 2027 09:00", "Packages in all: 5", "2.50 kg", "USPS: 3 · DHL: 2", "Ada Byron"):
        assert page.shows(text)


def test_the_test_page_has_a_whole_frame_a_true_ruler_and_a_code():
    [page] = pages(documents.test_page_pdf("Bench 1"), dpi=254)
    ink = page.dots.point(lambda level: 255 - level)
    assert page.shows("Bench 1")
    assert [code.text for code in page.codes()] == ["LABELKEEP-TEST"]
    assert ink.getbbox() == pytest.approx((20, 20, 996, 1504), abs=1)
    left, _, right, _ = ink.crop((40, 575, 970, 576)).getbbox()
    assert right - left == pytest.approx(802, abs=2)  # Tenths of a millimetre, with a tick's own width.
