from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import groupby

import pytest
from zxingcpp import BarcodeFormat

from labels.documents import Ticket, can_draw_number, check_fits, labels_pdf, tickets_pdf
from labels.shipment import Address
from tests.labels.documents.helpers import RECIPIENT, drawn_label, pages, shipment_to


def printed(label, dpi=203, **options):
    [page] = pages(labels_pdf([label], **options), dpi)
    return page


@pytest.mark.parametrize("dpi", [203, 300])
@pytest.mark.parametrize(
    "number", ["7", "1Z999AA10123456784", "9400111899223197428490", "1234567890" * 3 + "1234", "A\\B^C~(1)" + "x" * 21]
)
def test_both_codes_scan_at_one_bit(number, dpi):
    assert can_draw_number(number)
    page = printed(drawn_label(tracking_number=number), dpi)
    assert [code.text for code in page.codes()] == [number]
    assert [code.text for code in page.codes(BarcodeFormat.DataMatrix)] == [number]
    assert page.shows(number)


@pytest.mark.parametrize(("number", "dots"), [("94" * 11, 4), ("94" * 17, 3), ("X" * 31, 2)])
def test_bars_are_whole_dots_wide_with_quiet_zones(number, dots):
    row = printed(drawn_label(tracking_number=number)).dots.crop((0, 1000, 812, 1001)).tobytes()
    before, *widths, after = (len(list(run)) for _, run in groupby(row))
    assert set(widths) <= {dots, 2 * dots, 3 * dots, 4 * dots}
    assert min(widths) == dots
    assert min(before, after) >= 10 * dots


@pytest.mark.parametrize("number", ["", " ", "X" * 32, "1" * 100, "Ñ123", "A\nB"])
def test_a_number_that_would_not_scan_is_refused(number):
    assert not can_draw_number(number)


def test_a_number_too_long_for_bars_still_prints_as_text_and_a_2d_code():
    page = printed(drawn_label(tracking_number="X" * 100))
    assert page.shows("X" * 100)
    assert [code.text for code in page.codes(BarcodeFormat.DataMatrix)] == ["X" * 100]


def test_an_sscc_is_gs1_128():
    page = printed(drawn_label(tracking_number="095212340000000129", sscc=True))
    assert [(code.symbology_identifier, code.text) for code in page.codes()] == [("]C1", "(00)095212340000000129")]
    assert page.shows("(00) 095212340000000129")


def test_the_label_shows_the_shipment_with_the_date_in_the_sites_time_zone(settings):
    settings.TIME_ZONE = "America/Sao_Paulo"
    label = drawn_label(pk=5, carrier="Acme", service="Ground", bought_at=datetime(2027, 3, 1, 1, tzinfo=UTC))
    page = printed(label, captions={5: "Batch 12 · row 7"})
    assert page.size == (288, 432)
    for text in ("Harbor Supply", "Ada Byron", "ORDER-1", "1.25 kg", "28 FEB 2027", "Acme", "Ground", "12 · row 7"):
        assert page.shows(text)
    assert not any(page.shows(text) for text in ("SAMPLE", "not postage", "UNITED STATES"))


@pytest.mark.django_db
def test_house_and_test_labels_are_marked_as_not_postage():
    assert printed(drawn_label(kind="house")).shows("not postage")
    assert printed(drawn_label(test=True)).shows("SAMPLE")


@pytest.mark.parametrize("name", ["Łucja Żółć", "Nguyễn Thị Hường", "Мария Иванова", "Γιώργος", r"A\B^C~D_E (<&>"])
def test_names_print_as_typed(name):
    shipment = shipment_to(name=name)
    assert check_fits(shipment) == {}
    assert name in printed(drawn_label(shipment)).text


@pytest.mark.parametrize("name", ["W" * 100, "ヤマト運輸", "\x00\n", "Ǆ" * 100])
def test_no_carrier_or_service_name_spoils_the_label(name):
    page = printed(drawn_label(carrier=name, service=name))
    assert page.shows("Ada Byron")
    assert len(page.codes()) == 1
    assert page.dots.crop((790, 0, 812, 1218)).getextrema() == (255, 255)


def test_threads_draw_the_same_dots_as_one_thread_does():
    labels = [drawn_label(shipment_to(name=f"Ж{chr(0x430 + n % 32)}{chr(0x3B1 + n // 32)}")) for n in range(64)]

    def dots(label):
        return printed(label, dpi=50).dots.tobytes()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(dots, labels)) == list(map(dots, labels))


def test_a_ticket_scans_and_says_that_it_is_not_a_label():
    first, second = pages(tickets_pdf([Ticket(n, f"BOX{n}", "ORDER-1", RECIPIENT) for n in (1042, 1043)]))
    assert [code.text for page in (first, second) for code in page.codes()] == ["BOX1042", "BOX1043"]
    assert all(first.shows(text) for text in ("NOT A SHIPPING LABEL", "ORDER-1", "Ada Byron", "94105"))


@pytest.mark.parametrize("text", ["", "山田\x00\ud800", "W" * 50_000], ids=["empty", "unprintable", "overlong"])
def test_an_invalid_row_still_gets_its_ticket(text):
    [page] = pages(tickets_pdf([Ticket(7, "BOX7", text, Address(name=text, city="Lyon", country=text))]))
    assert [code.text for code in page.codes()] == ["BOX7"]
    assert page.shows("Lyon")
