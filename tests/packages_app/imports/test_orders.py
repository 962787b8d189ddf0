from decimal import Decimal

import pytest

from labels.items import Item
from packages_app.validation import clean_address, parse_weight
from tests.packages_app.imports.helpers import SAMPLES, read


def orders(header, *rows, **defaults):
    """Each row follows a name and a street."""
    return read("\n".join([f"Recipient;Street;{header}", *(f"Ann;1 Main St;{row}" for row in rows)]), **defaults)


def test_skipped_orders_have_a_reason():
    result = read((SAMPLES / "shopify_mixed_status.csv").read_bytes())
    assert [(entry.row, entry.reference, entry.reason) for entry in result.skipped] == [
        (3, "#2002", "Already shipped."),
        (6, "#2004", "Cancelled."),
        (7, "#2005", "Nothing to ship."),
    ]


@pytest.mark.parametrize("cells", ["Não enviado;", "partially shipped;", "open;Completed", "open;partially_refunded"])
def test_a_status_that_only_resembles_a_closed_one_is_imported(cells):
    assert len(orders("Status;Payment status", cells).orders) == 1


def test_an_orders_rows_are_one_package_wherever_they_are():
    rows = ["1;A;2;R$ 1.200,50;pending;2", "2;B;1;;;1", "1;C;1;;fulfilled;2", "1;D;1;3,5;;2"]
    first, second = orders("Order;SKU;Qty;Price;Item status;Weight kg", *rows).orders
    assert (first.weight_g, second.reference) == (2000, "2")
    assert first.items == [
        Item(sku="A", quantity=2, value=Decimal("1200.50"), currency="BRL"),
        Item(sku="D", value=Decimal("3.5")),
    ]


def test_amazons_item_price_is_divided_by_the_quantity():
    (order,) = orders("order-item-id;sku;quantity-purchased;item-price", "7;A;4;10.00").orders
    assert order.items[0].value == Decimal("2.50")


def test_item_rows_under_merged_cells_belong_to_the_order_above():
    (order,) = read("Order,Name,Street,Item\n1,Ann,1 Main St,Mug\n,,,Report cover\n").orders
    assert [item.description for item in order.items] == ["Mug", "Report cover"]


def test_one_reference_with_two_recipients_keeps_and_flags_both():
    found = read("Order,Name,Street,SKU\n1,Ann,1 Main St,A\n1,Bo,2 Elm St,B\n").orders
    assert [(order.recipient["name"], list(order.problems)) for order in found] == [
        ("Ann", ["reference"]),
        ("Bo", ["reference"]),
    ]


def test_with_no_items_a_repeat_is_named_and_another_weight_is_another_box():
    result = orders("Ref;Weight g", "1;500", "1;500", "1;700")
    assert [[box.weight_g for box in order.boxes] for order in result.orders] == [[500, 700]]
    assert [(entry.row, entry.reason) for entry in result.skipped] == [(3, "Repeats row 2.")]


@pytest.mark.parametrize(("rows", "problems"), [(["1;2;3"], ["weight_g"]), (["1;2;1", "1;2;2"], []), (["1;1;3"], [])])
def test_an_order_of_several_boxes_needs_the_weight_of_each(rows, problems):
    assert list(orders("Ref;Number of packages;Weight kg", *rows).orders[0].problems) == problems


def test_a_row_with_no_address_does_not_vanish():
    result = read("Order,Name,Street\n1,Ann,1 Main St\n2,Total Fitness,\n3,,\nTotal: 3 orders\n")
    assert ([order.row for order in result.orders], [entry.row for entry in result.skipped]) == ([2, 3], [4])


@pytest.mark.parametrize(
    ("header", "rows", "field", "typed"),
    [
        ("Weight kg", ["1,200"], "weight_g", "1,200"),
        ("Weight kg", ["1,200", "0.5"], "weight_g", "1,200"),
        ("Weight g", ["350.000"], "weight_g", "350.000"),
        ("Weight", ["12"], "weight_g", "12"),
        ("Order;SKU;Package weight g", ["1;A;100", "1;B;200"], "weight_g", "100"),
        ("Length", ["12"], "length_mm", "12"),
        ("Phone", ["5,5E+12"], "recipient.phone", "5,5E+12"),
        ("Order", ["1.2E+15"], "reference", "1.2E+15"),
        ("City", ["SÃ£o Paulo"], "recipient.city", "SÃ£o Paulo"),
        ("City", ["same as above"], "recipient.city", "same as above"),
        ("City", ["???"], "recipient.city", "???"),
        ("City", ["A*****"], "recipient.city", "A*****"),
        ("Order", ["#REF!"], "reference", "#REF!"),
        ("City", ["#REF!"], "recipient.city", "#REF!"),
        ("House number", ["2026-05-07"], "recipient.number", "2026-05-07"),
        ("SKU;Qty", ["A;1,5"], "items", "1,5"),
        ("SKU;Price", ["A;1,200"], "items", "1,200"),
    ],
)
def test_what_is_ambiguous_is_a_problem_that_keeps_the_cell(header, rows, field, typed):
    order = orders(header, *rows).orders[0]
    assert (list(order.problems), order.typed, order.weight_g) == ([field], {field: typed}, None)


@pytest.mark.parametrize(
    ("header", "rows", "grams"),
    [
        ("Weight kg", ["1,200", "0,5"], 1200),
        ("Weight kg", ["300 g"], 300),
        ("Weight kg", ["８"], 8000),
        ("Weight kg", ["0.00"], None),
        ("Weight;Unit", ["2;lbs"], 907),
        ("Weight (lb);Weight (oz)", ["2;3"], 992),
        ("Order;SKU;Qty;Item weight (g)", ["1;A;2;100", "1;B;1;50"], 250),
        ("Order;SKU;Qty;Item weight (g)", ["1;A;2;100", "1;B;1;"], None),
        ("Order;SKU;Qty;Weight (g)", ["1;A;2;100", "1;B;1;50"], 250),
        ("Order;SKU;Qty;Weight (g)", ["1;A;2;100", "1;B;1;"], 100),
        ("SKU;Qty;Item weight (lb);Item weight (oz)", ["A;2;1;8"], 1360),
        ("SKU;Qty;Item weight (lb);Item weight (oz)", ["A;2;;8"], 454),
        ("SKU;Qty;Lineitem grams", ["A;3;30"], 90),
        ("SKU;Qty;Item total weight (g)", ["A;3;90"], 90),
        ("Weight (lb);Weight (oz)", ["1.5;24"], 680),
        ("Weight (kg, e.g. 1.5)", ["2"], 2000),
    ],
)
def test_a_weight_takes_its_unit_from_cell_column_or_header(header, rows, grams):
    order = orders(header, *rows).orders[0]
    assert (order.weight_g, order.problems) == (grams, {})


def test_bare_weights_ask_for_their_unit():
    assert orders("Weight", "12").needs_weight_unit
    answered = orders("Weight", "12", weight_unit="oz")
    assert (answered.needs_weight_unit, answered.orders[0].weight_g) == (False, 340)


def test_a_whole_number_saved_with_a_point_loses_it():
    (order,) = orders("Order;House number", "201.0;12.0").orders
    assert (order.reference, order.recipient["number"]) == ("201", "12")


def test_an_orders_number_is_kept_as_written_and_its_rows_join_whatever_their_separators():
    result = orders("Order;SKU", "100.234;A", "1.234;B", "12.34;C", "1234;D")
    found = [(order.reference, [item.sku for item in order.items]) for order in result.orders]
    assert found == [("100.234", ["A"]), ("1.234", ["B", "D"]), ("12.34", ["C"])]


def test_stars_that_hide_nothing_are_no_problem():
    assert not orders("Company;Address 2", "Hotel Sol ****;***side door***").orders[0].problems


def test_three_sizes_may_share_a_cell():
    (order,) = orders("Maße", "30 x 20 x 10,5 cm").orders
    assert (order.length_mm, order.width_mm, order.height_mm) == (300, 200, 105)


@pytest.mark.parametrize(
    ("header", "row", "name"),
    [
        ("Prénom;Nom", "Léa;Brun", "Léa Brun"),
        ("Nome;Sobrenome", "Ana Maria;Sá", "Ana Maria Sá"),
        ("Name;Last name", "Ann Lee;Lee", "Ann Lee"),
    ],
)
def test_split_names_are_joined(header, row, name):
    assert read(f"{header};Street\n{row};1 Main St").orders[0].recipient["name"] == name


def test_delivery_beats_billing_row_by_row_and_they_are_never_mixed():
    header = "Billing name,Billing street,Billing address 2,Shipping name,Shipping street"
    found = read(f"{header}\nAnn,1 Main St,Flat 2,Bo,2 Elm St\nAnn,1 Main St,Flat 2,,\n").orders
    assert [order.recipient for order in found] == [
        {"name": "Bo", "street1": "2 Elm St", "country": ""},
        {"name": "Ann", "street1": "1 Main St", "street2": "Flat 2", "country": ""},
    ]


@pytest.mark.parametrize(
    ("header", "row", "country", "postcode"),
    [
        ("State;Zip", "Massachusetts;2139", "US", "02139"),
        ("State;Zip", "Texas (US);78701", "US", "78701"),
        ("Postnummer;Land", "8000;Danmark", "DK", "8000"),
        ("State;Zip", "MA;2139.0", "US", "02139"),
        ("State;Zip", 'NJ;="07030"', "US", "07030"),
        ("State;Zip", "MA;29001", "ES", "29001"),
        ("State;Zip", "SC;88010400", "BR", "88010-400"),
        ("CEP", "01310100", "BR", "01310-100"),
        ("PLZ / Ort;Land", "01067 Dresden;Deutschland", "DE", "01067"),
    ],
)
def test_the_country_is_given_implied_or_the_default(header, row, country, postcode):
    address, _problems = clean_address(orders(header, row, default_country="ES").orders[0].recipient)
    assert (address.country, address.postal_code) == (country, postcode)


@pytest.mark.parametrize(
    ("street", "parts"),
    [
        ("Rua 25 de Março, 120 - apto 4", ["Rua 25 de Março", "120", "apto 4"]),
        ("Av. Paulista nº 1.578", ["Av. Paulista", "1.578", None]),
        ("Rua das Flores 45A", ["Rua das Flores", "45A", None]),
        ("Estrada Velha, s/n", ["Estrada Velha", "s/n", None]),
        ("Estrada Velha Km 5", ["Estrada Velha Km 5", None, None]),
        ("Rua 25", ["Rua 25", None, None]),
    ],
)
def test_a_brazilian_house_number_is_split_off_when_unambiguous(street, parts):
    recipient = read(f"Nome;Endereço;CEP\nAna;{street};01310-100").orders[0].recipient
    assert [recipient.get(part) for part in ("street1", "number", "street2")] == parts


@pytest.mark.parametrize(
    ("header", "read_as"), [("Reference;Service", ("fast", "")), ("Order ID;Service", ("", "fast"))]
)
def test_a_shops_service_is_only_its_shipping_method(header, read_as):
    (order,) = orders(header, "1;fast").orders
    assert (order.service, order.shipping_method) == read_as


@pytest.mark.parametrize(
    ("text", "unit", "grams"), [("1.25E+00", "kg", 1250), ("3,5E-01", "kg", 350), ("1.250E+00", "g", 1)]
)
def test_a_weight_in_a_spreadsheets_scientific_format_is_read(text, unit, grams):
    assert parse_weight(text, unit) == grams
