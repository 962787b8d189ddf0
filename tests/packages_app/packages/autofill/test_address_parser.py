from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from packages_app.packages.autofill.address_parser import MAX_CHARACTERS, parse_address
from packages_app.validation import clean_address, clean_text

COLUMNS = ("name", "company", "street1", "number", "street2", "district", "city", "state", "postal_code", "country")
ADA = "Ada Quill||90 Church St||Apt 4||New York|NY|10007|US"
ANA = "Ana Souza||Av. Paulista|1578|apto 12|Bela Vista|São Paulo|SP|01310-200|BR"
SAMPLES = {
    "Ada Quill\n90 Church St\nApt 4\nNew York, NY 10007\nUnited States": ADA,
    "Ada Quill, 90 Church St, Apt 4, New York, New York 10007 USA": ADA,
    "Ada Quill 90 Church St Apt 4 New York NY 10007": ADA,
    "Ship to: Ada Quill\t90 Church St\tApt 4\tNew York\tNY\t10007\tUS": ADA,
    "Bo Marsh\nAcme\n12345 Oak Rd\nFresno, CA 93650-1234": "Bo Marsh|Acme|12345 Oak Rd||||Fresno|CA|93650-1234|US",
    "Bo Marsh\nPO Box 12\nFresno\n93650\nCA": "Bo Marsh||PO Box 12||||Fresno|CA|93650|US",
    "Bo Marsh, 1 Peach St, Atlanta, Georgia, 30303": "Bo Marsh||1 Peach St||||Atlanta|GA|30303|US",
    "Cy Roy\n290 Bremner Blvd\nToronto ON  m5v3l9\nCanada": "Cy Roy||290 Bremner Blvd||||Toronto|ON|M5V 3L9|CA",
    "Cy Roy, 10 rue Peel, Montréal, QC H3C 2G7": "Cy Roy||10 rue Peel||||Montréal|QC|H3C 2G7|CA",
    "Ana Souza\nAv. Paulista, 1578, apto 12\nBela Vista\nSão Paulo - SP\nCEP: 01310-200": ANA,
    "Ana Souza, Av. Paulista, 1578 - apto 12 - Bela Vista, São Paulo/SP, 01310200, Brasil": ANA,
    "Ana Souza\nAv. Paulista nº 1578\napto 12\nBela Vista\n01310-200 São Paulo-SP": ANA,
    "Nome: Ana Souza\nEndereço: Av. Paulista\nNúmero: 1578\nComplemento: apto 12\nBairro: Bela Vista\n"
    "Cidade: São Paulo\nEstado: SP\nCEP 01310-200": ANA,
    "Di Fox\nFlat 2\n10 High Street\nLeeds\nLS1 4AP\nUK": "Di Fox||10 High Street||Flat 2||Leeds||LS1 4AP|GB",
    "Di Fox, 221B Baker Street, London NW1 6XE": "Di Fox||221B Baker Street||||London||NW1 6XE|GB",
    "Eva Roth\nMuster GmbH\nHauptstraße 5\n10115 Berlin": "Eva Roth|Muster GmbH|Hauptstraße 5||||Berlin||10115|DE",
    "Eva Roth, Am Markt 1, D-28195 Bremen, DE": "Eva Roth||Am Markt 1||||Bremen||28195|DE",
    "Luc Petit\n12 rue de Rivoli\n75001 Paris": "Luc Petit||12 rue de Rivoli||||Paris||75001|FR",
    "Eva Gil\nCalle Mayor, 5, 2º B\n28013 Madrid\nEspaña": "Eva Gil||Calle Mayor, 5||2º B||Madrid||28013|ES",
    "Rui Sá\nRua Augusta 20\n1100-053 Lisboa": "Rui Sá||Rua Augusta 20||||Lisboa||1100-053|PT",
    "Jo Bos\nDamrak 1\n1012 LG Amsterdam": "Jo Bos||Damrak 1||||Amsterdam||1012 LG|NL",
    "Jo Lee\n1 George St\nSydney NSW 2000": "Jo Lee||1 George St||||Sydney|NSW|2000|AU",
}


@pytest.mark.parametrize(("text", "expected"), SAMPLES.items(), ids=range(len(SAMPLES)))
def test_an_address_is_sorted_into_its_fields(text, expected):
    pasted = parse_address(text, "US")
    address, problems = clean_address(pasted.fields | {"country": pasted.country})

    assert "|".join(getattr(address, column) for column in COLUMNS) == expected
    assert (problems, pasted.unplaced) == ({}, [])


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("Phone: 212 555 0100", {"phone": "212 555 0100"}),
        ("(11) 98765-4321 ana@example.com.br", {"phone": "(11) 98765-4321", "email": "ana@example.com.br"}),
        ("E-mail: a+b@example.com, +44 20 7946 0000", {"phone": "+44 20 7946 0000", "email": "a+b@example.com"}),
        ("CPF: 52998224725", {"tax_id": "52998224725"}),
        ("529.982.247-25\n11987654321", {"tax_id": "529.982.247-25", "phone": "11987654321"}),
    ],
)
def test_contacts_are_taken_from_any_line(line, found):
    plain = "90 Church St\nNew York NY 10007"

    assert parse_address(f"Ada\n{line}\n{plain}").fields == parse_address(f"Ada\n{plain}").fields | found


def test_text_that_fits_no_field_is_returned_as_unplaced():
    assert parse_address("Ada\n90 Church St\nNew York NY 10007\nRing twice").unplaced == ["Ring twice"]
    assert parse_address("x" * (MAX_CHARACTERS + 1)).unplaced == ["x" * (MAX_CHARACTERS + 1)]


WORDS = sorted({word for text in SAMPLES for word in text.split()} | {"Tel:", "CPF", "a@b.co", "+1 212 555 0100"})
SOUP = st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=20).flatmap(
    lambda words: st.sampled_from([" ", "\n", ", ", " - "]).map(lambda gap: gap.join(words))
)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(SOUP | st.text(), st.sampled_from(["", "US", "BR", "GB", "HK"]))
def test_no_letter_or_digit_is_dropped_or_invented(text, usual):
    pasted = parse_address(text, usual)
    kept = " ".join([*pasted.fields.values(), *pasted.recognized, *pasted.unplaced])

    assert Counter(filter(str.isalnum, kept)) == Counter(filter(str.isalnum, clean_text(text)))
