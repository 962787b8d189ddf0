"""Columns are judged by their values as well as their headers."""

import pytest

from packages_app.imports import UnusedColumn, guess_mapping, read_orders, read_table
from tests.packages_app.imports.helpers import read, with_lists

HEAD, ROW = "Name;Street;City;Postcode", "Ann Lee;3 Hill St;Leeds;LS1 4AP"


def recipient(content):
    result = read(content)
    assert result.orders[0].problems == {}
    return result.orders[0].recipient


@pytest.mark.parametrize(
    ("headers", "cells", "right"),
    [
        ("Estado del envío;Moneda;Total;Provincia o estado", "Sin armar;ARS;9;Santa Fe", {"state": "Santa Fe"}),
        ("Recipient Province;Recipient State", ";NY", {"state": "NY"}),
        ("House number;House number addition", "12;III", {"number": "12", "street2": "III"}),
        ("Locality", "Headingley", {"district": "Headingley", "city": "Leeds"}),
        ("Recipient Company/Org Name", "Quill Press", {"company": "Quill Press"}),
        ("Company (only if it is a business)", "Quill Press", {"company": "Quill Press"}),
        ("Company (sender)", "Acme", {"company": None}),
        ("Business", "Yes", {"company": None}),
        ("Receiver Contact", "0113 496 0000", {"phone": "0113 496 0000", "name": "Ann Lee"}),
        ("Best phone to reach you", "0113 496 0000", {"phone": "0113 496 0000"}),
        ("Phone;Mobile", "No informado;07700 900123", {"phone": "07700 900123"}),
        ("DDD;Telefone", "11;91234-5678", {"phone": "11 91234-5678"}),
        ("Phone", '"""01134960000"""', {"phone": "01134960000"}),
        ("Company", '"O&#39;Neil &amp; Co"', {"company": "O'Neil & Co"}),
        ("Address 2", "Apto 4, \u2060Sé", {"street2": "Apto 4", "district": "Sé"}),
        ("Attn", "Bo Reed", {"name": "Bo Reed", "company": "Ann Lee"}),
        ("Company;Attention", "Quill Press;Bo Reed", {"name": "Ann Lee", "street2": "c/o Bo Reed"}),
        ("Gift recipient", "Bo Reed", {"name": "Bo Reed"}),
        ("Unit", "each", {"street2": None}),
        ("Unit;Item", "6;Mug", {"street2": None}),
        ("Shipping address", "Ann Lee, 3 Hill St, Leeds, LS1 4AP", {"street1": "3 Hill St", "city": "Leeds"}),
    ],
)
def test_a_further_column_is_read_for_what_it_holds(headers, cells, right):
    found = recipient(f"{HEAD};{headers}\n{ROW};{cells}")
    assert {part: found.get(part) for part in right} == right


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Customer;Street;SKU;Cost price;Name", "Ann Lee;3 Hill St;K1;3;Coffee mug"),
        ("Buyer;Buyer first name;Buyer last name;Street", "ann_77;Ann;Lee;3 Hill St"),
        ("Name (first);Name (last);Street", "Ann;Lee;3 Hill St"),
        ("First name;Last name;Street", "Ann Lee;Ann Lee;3 Hill St"),
    ],
)
def test_the_name_is_a_persons(header, row):
    assert recipient(f"{header}\n{row}")["name"] == "Ann Lee"


def test_a_one_word_name_is_not_doubled():
    assert recipient("Full Name,First Name,Last Name,Street\nSari,Sari,,3 Hill St")["name"] == "Sari"


@pytest.mark.parametrize(
    ("header", "cell", "right"),
    [
        ("City, State, ZIP", "Austin, TX 78701", ("Austin", "TX", "78701")),
        ("Cidade/UF", "Campinas/SP", ("Campinas", "SP", None)),
        ("Cidade", "Goiânia - GO", ("Goiânia", "GO", None)),
        ("City", "10557 Berlin", ("Berlin", None, "10557")),
        ("City", "Frankfurt/Oder", ("Frankfurt/Oder", None, None)),
        ("Address 2", "Austin, TX 78701", ("Austin", "TX", "78701")),
        ("Provincia / Localidad / CP", "Santa Fe / Rosario / 2000", ("Rosario", "Santa Fe", "2000")),
    ],
)
def test_city_state_and_postcode_may_share_a_column(header, cell, right):
    found = recipient(f"Name;Phone;Street;{header}\nAnn;;1 Main St;{cell}")
    assert (found["city"], found.get("state"), found.get("postal_code")) == right


@pytest.mark.parametrize(
    ("cell", "right"),
    [
        ("12 Oak St, Apt 4, Austin, TX 78701", ("12 Oak St, Apt 4", "Austin", "TX", "78701", "US")),
        ('"Ann\n9 Elm St\nElkins West Virginia 26241"', ("9 Elm St", "Elkins", "West Virginia", "26241", "US")),
        ("Lindenweg 28, 10557 Berlin, Germany", ("Lindenweg 28", "Berlin", None, "10557", "Germany")),
        ("3 Hill St, Leeds LS1 4AP, UK", ("3 Hill St", "Leeds", None, "LS1 4AP", "UK")),
        ("Flat 2, 3 Hill St, Leeds, LS1 4AP", ("Flat 2, 3 Hill St", "Leeds", None, "LS1 4AP", "")),
        ("Rua Sol, 15, Sé, São Paulo - SP, 01001-000", ("Rua Sol", "São Paulo", "SP", "01001-000", "BR")),
    ],
)
def test_a_whole_address_is_split_where_its_city_stands_apart(cell, right):
    found = recipient(f"Name;Address;Phone\nAnn;{cell};\nBo;1 Main St, Salem, MA 01970;")
    assert tuple(map(found.get, ("street1", "city", "state", "postal_code", "country"))) == right


@pytest.mark.parametrize(
    "cell",
    [
        "12 Oak St, Apt 4 Austin, TX 78701",
        "12 Oak St, Apt B, New York 10001",
        "12 Oak St, Austin, Texas 10001",
        "Via Roma 2, 50123 Firenze, FI",
        "3 Hill St, Leeds, West Yorkshire, LS1 4AP",
        "5 Lake Road, Bengaluru, Karnataka 560001, India",
        "Rua Sol, 15, Centro, São Paulo, 01001-000",
        "Rua Sol, 15, São Paulo/SP, CEP 01001-000",
        "Rua Sol, 1500 fundos",
        "Quill Press, 1200 Main Street",
        "Suite 5, 1200 Main Street",
        "Quill Press, PO Box 12345",
    ],
)
def test_a_whole_address_whose_city_is_in_doubt_stays_whole(cell):
    found = recipient(f"Name;Address;Phone\nAnn;{cell};\nBo;1 Main St, Salem, MA 01970;")
    assert found == {"name": "Ann", "street1": cell, "country": ""}


def test_a_house_number_is_not_lost_to_a_postcode_that_has_its_own_column():
    found = recipient("Name;Address;Zip\nAnn;Dock 3, 1200 Main Street;78701")
    assert (found["street1"], found.get("city")) == ("Dock 3, 1200 Main Street", None)


@pytest.mark.parametrize("header", ["PLZ Ort", "Ort"])
def test_a_parcel_lockers_customer_number_is_no_postcode(header):
    found = recipient(f"Name;Straße;{header};Postnummer\nAnn;Packstation 101;10557 Berlin;12345678")
    assert (found["postal_code"], found["street2"]) == ("10557", "12345678")


def test_a_street_that_has_its_type_already_does_not_cost_the_others_theirs():
    result = read("Name;Street;Street suffix;City\nAnn;2 Elm St;St;Lugo\nBo;3 Oak;Ave;Lugo\nCy;4 St Paul;St;Lugo")
    assert [order.recipient["street1"] for order in result.orders] == ["2 Elm St", "3 Oak Ave", "4 St Paul St"]


def test_a_house_number_may_stand_before_a_streets_direction():
    assert recipient("Name;Number;Pre direction;Street name;City\nAnn;12;N;Oak St;Lugo")["number"] == "12"


@pytest.mark.parametrize(
    ("headers", "cells", "street"),
    [
        ("Pre Direction;Street Name;Street Type", "N;Oak;St", "N Oak St"),
        ("Tipo de vía;Dirección", "Calle;Calle Sol", "Calle Sol"),
    ],
)
def test_a_streets_type_joins_its_name(headers, cells, street):
    assert recipient(f"Name;{headers};City\nAnn;{cells};Lugo")["street1"] == street


@pytest.mark.parametrize(
    ("content", "target", "columns"),
    [
        (f"Street;Total;{HEAD}\n9 Old Rd;5;{ROW}", "street1", (3, 0)),
        ("Name;Street;Gate;City;Postcode\nAnn Lee;3 Hill St;Blue door;Leeds;LS1 4AP", "street2", (2,)),
        ("Name;Gatuadress;City;Postcode\nAnn Lee;Storgatan 4;Lund;222 21", "street1", (1,)),
        (f"{HEAD};Unit\n{ROW};4B", "street2", (4,)),
        (f"Livraison;{HEAD}\nRoyaume-Uni;{ROW}", "country", (0,)),
        ("Name;Street;City;Zip;Zone\nAnn Lee;3 Hill St;Austin;78701;Texas", "state", (4,)),
        ("Buyer;Street;City;Postcode\nann_77;3 Hill St;Leeds;LS1 4AP", "name", (0,)),
        (f"{HEAD};Estado\n{ROW};Falta armar la caja", "state", (4,)),
    ],
)
def test_a_doubt_is_asked_and_holds_the_order_until_it_is_confirmed(content, target, columns):
    table = read_table(content.encode())
    asked, confirmed = (with_lists(read_orders(table, guess_mapping(table), confirmed=each)) for each in (False, True))
    assert [(question.target, question.columns) for question in asked.questions] == [(target, columns)]
    assert list(asked.orders[0].problems) == [f"recipient.{target}"]
    assert (confirmed.questions, confirmed.orders[0].problems) == ([], {})


def test_a_weight_that_may_be_an_items_holds_only_the_orders_where_it_matters():
    result = read(f"{HEAD};SKU;Qty;Price;Weight\n{ROW};A;2;5;300 g\n{ROW};B;1;5;200 g")
    assert [(order.weight_g, list(order.problems)) for order in result.orders] == [(600, ["weight_g"]), (200, [])]


def test_an_unknown_column_may_be_the_quantity_or_the_orders_number():
    result = read(
        f"Bandcamp transaction id;{HEAD};Item;How many?;Item weight (g)\n310;{ROW};LP;3;300\n310;{ROW};CD;1;90"
    )
    assert [(order.reference, order.weight_g) for order in result.orders] == [("310", 990)]
    assert [question.target for question in result.questions] == ["reference", "quantity"]


@pytest.mark.parametrize(
    ("header", "is_asked"),
    [
        *((header, True) for header in ("Woo order number", "Número do pedido Shopee", "Document No.")),
        *((header, False) for header in ("Order batch", "Order points", "Account ref", "Customer document number")),
    ],
)
def test_a_number_that_may_be_a_customers_is_never_the_orders_unasked(header, is_asked):
    result = read(f"{header};{HEAD}\n310;{ROW}")
    assert (result.orders[0].reference, len(result.questions)) == (("310", 1) if is_asked else ("", 0))


@pytest.mark.parametrize(("header", "cells"), [("Shoe", (42, 38)), ("VAT %", (20, 20)), ("Stock", (0, 1))])
def test_other_small_numbers_beside_an_item_are_no_quantity(header, cells):
    result = read("\n".join([f"{HEAD};Item;{header};Item weight (g)", *(f"{ROW};Boot;{cell};900" for cell in cells)]))
    assert ([order.weight_g for order in result.orders], result.questions) == ([900, 900], [])


def test_a_column_filled_only_once_in_a_long_file_is_seen():
    rows = [f"{ROW};;"] * 1000
    rows[100] = f"{ROW};Headingley;blue"
    result = read("\n".join([f"{HEAD};Locality;Wrapping", *rows]))
    assert result.orders[100].recipient["district"] == "Headingley"
    assert result.unused_columns == [UnusedColumn(5, "Wrapping", "blue")]


@pytest.mark.parametrize(
    ("headers", "cells"), [("Sales Record Number;Order ID", "801;"), ("No;Invoice number", "1;801"), ("PO #", "801")]
)
def test_the_orders_number_is_found_under_other_names(headers, cells):
    assert read(f"{headers};{HEAD}\n{cells};{ROW}").orders[0].reference == "801"


@pytest.mark.parametrize(
    ("first", "has_header", "in_doubt"),
    [
        ("Vem;Gata;Ort 1;Kod", True, False),
        ("Per Ek;Lillgatan 14;Lund;222 21", False, False),
        ("Per Ek;Ekgården;Lund;", False, True),
    ],
)
def test_an_unknown_first_row_is_judged_by_the_rows_under_it(first, has_header, in_doubt):
    table = read_table(f"{first}\nÅsa Lind;Storgatan 4;Kiruna;981 31\nBo Alm;Torget 1;Ystad;271 42".encode())
    assert (table.has_header, table.header_in_doubt) == (has_header, in_doubt)


def test_with_no_known_header_the_columns_are_only_suggested():
    table = read_table("Vem;Gata;Stadsnamn;Kod\nÅsa Lind;Storgatan 4;Kiruna;981 31".encode())
    suggested = {question.target: question.columns for question in read_orders(table, {}).questions}
    assert (guess_mapping(table), suggested) == ({}, {"name": (0,), "street1": (1,), "city": (2,), "postal_code": (3,)})
