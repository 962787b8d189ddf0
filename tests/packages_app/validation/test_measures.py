import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packages_app.validation import MAX_WEIGHT_G, parse_length, parse_weight


@pytest.mark.parametrize(
    ("text", "grams"),
    [
        ("5 kg", 5000),
        ("40 g", 40),
        ("1,5 kg", 1500),
        (".5KG", 500),
        ("0,250 kg", 250),
        ("2 lb 3 oz", 992),
        ("2 lbs., 3 oz.", 992),
        ("1 1/2 lb", 680),
        ("1½ lb", 680),
        ("1,200 g", 1200),
        ("1.200,5 g", 1201),
        ("0.0001 kg", 1),
        ("2 quilos", 2000),
        ("3 onças", 85),
    ],
)
def test_weights_read_as_people_write_them(text, grams):
    assert parse_weight(text) == grams


@pytest.mark.parametrize(
    "text",
    ["", "0 kg", "-1 kg", "5", "5 cm", "1 200 g", "2 lb 3", "1 kg 1 kg", "1.2.3 kg", "1/0 kg", "3000 kg", "1e3 g"],
)
def test_what_is_not_a_weight_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        parse_weight(text)


def test_an_ambiguous_separator_is_refused_unless_the_decimal_mark_is_known():
    with pytest.raises(ValueError, match="could mean 1200 or 1,2"):
        parse_weight("1,200 kg")
    assert [parse_weight("1,200", "kg", mark) for mark in ",."] == [1200, 1_200_000]


@pytest.mark.parametrize(("text", "millimetres"), [("30", 300), ('12"', 305), ("1 ft 2 in", 356), ("0,5 m", 500)])
def test_lengths_take_a_default_unit(text, millimetres):
    assert parse_length(text, "cm") == millimetres


@settings(derandomize=True, max_examples=300, database=None)
@given(st.text("0123456789.,/ kgozlb½-") | st.text())
def test_any_text_is_a_weight_or_a_value_error(text):
    with contextlib.suppress(ValueError):
        assert 1 <= parse_weight(text, "g") <= MAX_WEIGHT_G
