import pytest
from i18naddress import load_validation_data

from labels.documents import address_lines
from labels.documents.fonts import unprintable_characters
from labels.shipment import Address

FIELDS = ("name", "company", "street1", "number", "street2", "district", "city", "state", "postal_code")


@pytest.mark.parametrize(
    ("country", "city", "state", "postal_code", "lines"),
    [
        ("US", "Portland", "ME", "04101", ["7 Main", "Portland, ME 04101"]),
        ("US", "Portland", "", "", ["7 Main", "Portland"]),
        ("DE", "Berlin", "", "10115", ["Main 7", "10115 Berlin"]),
        ("GB", "London", "", "SW1A 1AA", ["7 Main", "London", "SW1A 1AA"]),
        ("CH", "Bern", "", "3001", ["Main 7", "CH-3001 Bern"]),
        ("CH", "Bern", "", "CH-3001", ["Main 7", "CH-3001 Bern"]),
    ],
)
def test_lines_follow_the_country(country, city, state, postal_code, lines):
    address = Address(street1="Main", number="7", city=city, state=state, postal_code=postal_code, country=country)
    assert address_lines(address, home_country=country) == lines


def test_a_brazilian_address_abroad_has_its_number_complement_district_and_country():
    address = Address(
        name="João", street1="Rua São Bento", number="S/N", street2="Térreo", district="Sé", city="São Paulo",
        state="SP", postal_code="01010-000", country="BR",
    )  # fmt: skip
    lines = ["João", "Rua São Bento, S/N", "Térreo", "Sé", "São Paulo-SP", "01010-000", "BRAZIL"]
    assert address_lines(address, home_country="US") == lines


def test_no_country_drops_or_repeats_a_field_or_adds_unprintable_text():
    countries = [key for key in load_validation_data() if len(key) == 2]
    assert len(countries) > 240
    for country in [*countries, "", "Narnia", "../x", "all"]:
        text = " ".join(address_lines(Address(country=country, **{field: f"<{field}>" for field in FIELDS})))
        assert [text.count(f"<{field}>") for field in FIELDS] == [1] * len(FIELDS), country
        assert not unprintable_characters(text), country
