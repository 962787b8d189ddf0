import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import translation
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from labels.documents import check_fits, labels_pdf, on_paper, one_bit_logo
from labels.models import Logo
from labels.shipment import Shipment
from tests.labels.documents.helpers import SHIPMENT, drawn_label, encoded, pages, shipment_to

pytestmark = pytest.mark.django_db

KEY = "35270112345678000195550010000012341000012345"
FULL = replace(SHIPMENT, piece=2, pieces=3, is_return=True, invoice_number=KEY, notes=("Frágil", "A\\B^C~D_E", "Ring"))
LOGO_AREA = (368, 28, 548, 208)


def printed(shipment, kind="house", **fields):
    [page] = pages(labels_pdf([drawn_label(shipment, kind, **fields)]))
    return page


def ink(page, area=LOGO_AREA):
    return page.dots.crop(area).point(lambda level: 255 - level).getbbox()


def red_bar():
    image = Image.new("RGBA", (500, 500), (0, 0, 0, 0))
    ImageDraw.Draw(image).rectangle((50, 100, 449, 299), fill="red")
    return encoded(image)


def upload(client, content, page="add", args=()):
    return client.post(
        reverse(f"admin:labels_logo_{page}", args=args), {"picture": SimpleUploadedFile("a.png", content)}
    )


def test_json_keeps_optional_fields_and_leaves_out_their_defaults():
    assert Shipment.from_json(json.loads(json.dumps(FULL.to_json()))) == FULL
    assert set(FULL.to_json()) - set(SHIPMENT.to_json()) == {"piece", "pieces", "is_return", "invoice_number", "notes"}


def test_every_drawn_label_shows_the_invoice_and_notes():
    assert check_fits(FULL) == {}
    words = ["2 of 3", "RETURN", KEY, *FULL.notes]
    for page, shown in [(printed(FULL), words), (printed(FULL, "http"), words), (printed(SHIPMENT), [])]:
        assert [text for text in words if page.shows(text)] == shown
        assert [code.text for code in page.codes()] == ["LK0000000017"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("invoice_number", "9" * 80),
        ("invoice_number", "請求"),
        ("notes", ("a", "b", "c", "d")),
        ("notes", ("word " * 200,)),
        ("notes", ("fine", "🎁")),
    ],
)
def test_optional_fields_that_would_not_print_are_refused(field, value):
    assert list(check_fits(replace(SHIPMENT, **{field: value}))) == [field]


def test_notes_are_refused_when_the_address_needs_their_room():
    crowded = shipment_to(street1="Long Road " * 25, street2="Back Door " * 25)
    assert check_fits(crowded) == {}
    assert "no room" in check_fits(replace(crowded, notes=("a", "b", "c")))["notes"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 25), max_size=3), st.integers(0, 70), st.integers(1, 30))
def test_what_passes_the_check_prints_whole_and_nothing_else_does(notes, invoice, street):
    shipment = shipment_to(street1="Long Road " * street, street2="Back Door " * street)
    shipment = replace(shipment, notes=tuple("Mind " * words for words in notes), invoice_number="8" * invoice)
    problems = set(check_fits(shipment)) - {"recipient.street1"}
    cut = "…" in printed(shipment).text
    if not check_fits(shipment):
        assert not cut
    if problems:
        assert cut


def test_printed_text_is_in_the_sites_language_not_the_viewers(settings):
    day = {"bought_at": datetime(2027, 2, 10, 12, tzinfo=UTC)}
    with translation.override("pt-br"):
        assert printed(SHIPMENT, **day).shows("10 FEB 2027")
    settings.LANGUAGE_CODE = "pt-br"
    with translation.override("en"):
        assert printed(SHIPMENT, **day).shows("10 FEV 2027")


def test_an_uploaded_logo_is_trimmed_and_printed_on_drawn_labels_until_deleted(admin_client):
    assert upload(admin_client, red_bar()).status_code == 302
    assert "data:image/png" in admin_client.get(reverse("admin:labels_logo_changelist"), follow=True).text
    assert ink(printed(SHIPMENT)) == pytest.approx((0, 0, 180, 90), abs=1)
    assert ink(printed(SHIPMENT, "http")) == ink(printed(SHIPMENT))
    admin_client.post(reverse("admin:labels_logo_delete", args=[1]), {"post": "yes"})
    assert ink(printed(SHIPMENT)) is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<svg/>", "must be a PNG"),
        (red_bar()[:200], "damaged"),
        (encoded(Image.new("RGB", (9, 9), "white")), "dark enough"),
        (b"x" * 5_000_001, "larger than 5 MB"),
    ],
    ids=["svg", "cut", "blank", "large"],
)
def test_a_bad_logo_is_refused_and_the_old_one_stays(admin_client, content, message):
    old = Logo.objects.create(png=one_bit_logo(red_bar())).png
    assert message in upload(admin_client, content, "change", [1]).text
    assert Logo.current() == old


def test_the_logo_is_read_and_embedded_once(django_assert_num_queries):
    Logo.objects.create(png=one_bit_logo(red_bar()))
    with django_assert_num_queries(1):
        pdf = labels_pdf([drawn_label(kind="house")] * 150)
    assert pdf.count(b"/Subtype /Image") == on_paper(pdf, "a4").count(b"/Subtype/Image") == 1


def test_the_logo_is_left_out_when_the_sender_needs_the_full_width():
    shipment = replace(SHIPMENT, sender=replace(SHIPMENT.sender, street1="Long Road " * 32))
    without = printed(shipment)
    Logo.objects.create(png=one_bit_logo(red_bar()))
    assert check_fits(shipment) == {}
    assert printed(shipment).dots == without.dots
