from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from labels.documents import check_address_fits, check_fits, labels_pdf, layout
from labels.documents.fonts import font
from labels.documents.typesetting import LEADING, fit
from labels.shipment import Address
from tests.labels.documents.helpers import SENDER, SHIPMENT, drawn_label, pages, shipment_to

TEXT_FIELDS = ("name", "company", "street1", "number", "street2", "district", "city", "state", "postal_code", "phone")
texts = st.text("WMil0 ,ŁЖΩễ\\(", max_size=90)
addresses = st.builds(Address, country=st.sampled_from(["US", "BR", "JP"]), **dict.fromkeys(TEXT_FIELDS, texts))


@pytest.mark.parametrize("name", ["山田太郎", "محمد", "דוד", "สมชาย", "अमित", "Ada 📦", "A\x00B", "q\u0301"])
def test_text_that_would_print_wrongly_is_refused(name):
    assert list(check_fits(shipment_to(name=name))) == ["recipient.name"]


def test_each_problem_names_its_field_and_characters():
    problems = check_fits(replace(SHIPMENT, reference="注", service="W" * 400, sender=replace(SENDER, city="東京")))
    assert problems.keys() == {"reference", "service", "sender.city"}
    assert "東 京" in problems["sender.city"]


@pytest.mark.parametrize("role", ["sender", "recipient"])
@pytest.mark.parametrize("length", [900, 1_000_000])
def test_an_overlong_address_is_refused_at_its_longest_field(role, length):
    assert list(check_address_fits(replace(SENDER, street2="W" * length), role)) == [f"{role}.street2"]


def test_fields_that_are_not_printed_are_not_checked():
    assert check_fits(shipment_to(email="山田@example.jp")) == {}


def test_pasted_text_is_tidied_and_not_refused():
    shipment = shipment_to(name="Jo\u0308rg\u200b\u00a0\tMu\u00adller\n")
    assert check_fits(shipment) == {}
    assert "Jörg Muller" in pages(labels_pdf([drawn_label(shipment)]))[0].text


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(sender=addresses, recipient=addresses, reference=texts)
def test_whatever_is_accepted_prints_whole(sender, recipient, reference):
    shipment = replace(SHIPMENT, sender=sender, recipient=recipient, reference=reference)
    assume(not check_fits(shipment))
    [page] = pages(labels_pdf([drawn_label(shipment)]), dpi=10)
    for text in (reference, *(getattr(side, field) for side in (sender, recipient) for field in TEXT_FIELDS)):
        assert page.shows(text)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(address=addresses, box=st.sampled_from([layout.SENDER, layout.RECIPIENT]))
def test_fitted_text_stays_inside_its_box_at_a_legible_size(address, box):
    block = fit(layout.address_text(address), box)
    assume(block)
    assert box.min_size <= block.size <= box.max_size
    assert len(block.lines) * block.size * LEADING <= box.height + 0.01
    assert all(font(bold).width(text.rstrip()) * block.size <= box.width + 0.01 for text, bold in block.lines)
