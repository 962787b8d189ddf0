import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packages_app.validation import address_form_rules, clean_address, country_choices, country_code
from packages_app.validation.country_rules import rules_for

US = {"name": "Ada", "street1": "1 Elm St", "city": "Portland", "state": "ME", "postal_code": "04101", "country": "US"}
BR = US | {"number": "S/N", "district": "Sé", "city": "Sao Paulo", "state": "SP", "postal_code": "01010-000"}
BR["country"] = "BR"


@pytest.mark.parametrize(
    ("typed", "tidied"),
    [
        (US | {"postal_code": "4101"}, {"postal_code": "04101"}),
        (US | {"postal_code": "'04101"}, {"postal_code": "04101"}),
        (US | {"postal_code": "41011234"}, {"postal_code": "04101-1234"}),
        (US | {"postal_code": "901", "state": "puerto rico"}, {"postal_code": "00901", "state": "PR"}),
        (US | {"postal_code": "09012", "state": "AE", "country": "U.S.A."}, {"country": "US"}),
        (US | {"postal_code": "09012", "state": "Armed Forces Europe"}, {"state": "AE"}),
        (US | {"state": "Maine (ME)", "country": "United States (US)"}, {"state": "ME", "country": "US"}),
        (US | {"postal_code": "０４１０１", "street1": "１ Elm St"}, {"postal_code": "04101", "street1": "1 Elm St"}),
        (US | {"postal_code": "949", "state": "", "country": "Puerto Rico"}, {"postal_code": "00949"}),
        (US | {"postal_code": "H3Z 2Y7", "state": "PQ", "country": "CA"}, {"state": "QC"}),
        (US | {"postal_code": "A1C 5M2", "state": "Newfoundland", "country": "CA"}, {"state": "NL"}),
        (US | {"postal_code": "", "state": "", "country": "Saint Lucia"}, {"country": "LC"}),
        (US | {"postal_code": "", "state": "", "country": "St Kitts and Nevis"}, {"country": "KN"}),
        (US | {"postal_code": "", "state": "", "country": "Congo (Kinshasa)"}, {"country": "CD"}),
        (US | {"postal_code": "42223", "state": "Tennessee"}, {"state": "TN"}),
        (
            US | {"postal_code": "h3z2y7", "state": "Québec", "country": "CAN"},
            {"postal_code": "H3Z 2Y7", "state": "QC"},
        ),
        (US | {"postal_code": "sw1a1aa", "state": "", "country": "UK"}, {"postal_code": "SW1A 1AA", "country": "GB"}),
        (US | {"postal_code": "LT-04340", "state": "", "country": "LT"}, {"postal_code": "04340"}),
        (US | {"postal_code": "L-4750", "state": "", "country": "LU"}, {"postal_code": "4750"}),
        (US | {"postal_code": "1073", "state": "", "country": "LV"}, {"postal_code": "LV-1073"}),
        (US | {"postal_code": "97635", "state": "CA"}, {"state": "CA"}),
        (US | {"postal_code": "00184", "state": "", "country": "Itália"}, {"country": "IT"}),
        (US | {"name": " Jo\u0308rg\u200b\r\nM\0 "}, {"name": "Jörg M"}),
        (BR | {"postal_code": "1010000", "state": "são paulo"}, {"postal_code": "01010-000", "state": "SP"}),
        (BR | {"number": "", "street1": "Rua Augusta, 12"}, {"street1": "Rua Augusta, 12"}),
        (BR | {"number": "KM 5", "tax_id": "12ABC34501DE35"}, {"tax_id": "12.ABC.345/01DE-35"}),
        (BR | {"tax_id": "1234567890"}, {"tax_id": "012.345.678-90"}),
    ],
)
def test_real_addresses_pass_in_their_countrys_form(typed, tidied):
    address, problems = clean_address(typed)
    assert (problems, {field: getattr(address, field) for field in tidied}) == ({}, tidied)


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        (US | {"name": ""}, "name"),
        (US | {"name": "x" * 71}, "name"),
        (US | {"state": "TX"}, "postal_code"),
        (US | {"state": "TX", "postal_code": "7870"}, "postal_code"),
        (US | {"postal_code": "1067", "state": "", "country": "DE"}, "postal_code"),
        (US | {"state": "Mainz"}, "state"),
        (US | {"country": "Narnia"}, "country"),
        (US | {"phone": "5,5E+12"}, "phone"),
        (US | {"email": "ada@"}, "email"),
        (BR | {"number": "", "street1": "Rua 25 de Março"}, "number"),
        (BR | {"district": ""}, "district"),
        (BR | {"tax_id": "012.345.678-91"}, "tax_id"),
    ],
)
def test_a_problem_is_named_by_its_field(typed, field):
    assert list(clean_address(typed)[1]) == [field]


def test_every_countrys_own_example_postcodes_pass():
    refused = [
        (code, example)
        for code, _name in country_choices()
        for example in rules_for(code).postcode_examples
        if rules_for(code).format_postcode(example) is None
    ]
    assert refused == []


def test_countries_are_known_by_name_in_five_languages():
    assert {country_code(name) for name in ("Germany", "alemanha", "Alemania", "DEUTSCHLAND", "Allemagne")} == {"DE"}


def test_the_form_follows_the_country():
    brazil, germany = address_form_rules("BR"), address_form_rules("DE")
    assert (brazil.labels["postal_code"], ("SP", "São Paulo") in brazil.states) == ("CEP", True)
    assert {"number", "district"} <= brazil.required
    assert "state" not in germany.shown


@settings(derandomize=True, max_examples=200, database=None)
@given(st.sampled_from([US, BR]), st.dictionaries(st.sampled_from([*BR, "phone", "tax_id"]), st.text(st.characters())))
def test_any_text_is_cleaned_so_that_it_can_be_stored(base, typed):
    address, _problems = clean_address(base | typed)
    assert b"\0" not in "".join(address.to_json().values()).encode()
