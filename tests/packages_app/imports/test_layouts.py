import json
import re

import pytest

from packages_app.imports import TARGETS, guess_mapping, missing_targets, read_table
from packages_app.validation import clean_address
from tests.packages_app.imports.helpers import SAMPLES, read


@pytest.mark.parametrize(
    "path", sorted(p for p in SAMPLES.iterdir() if p.suffix in (".csv", ".txt", ".xls")), ids=lambda p: p.name
)
def test_a_shops_export_gives_the_expected_packages(path):
    expected = json.loads(path.with_suffix(".expected.json").read_text(encoding="utf-8"))
    for order, right in zip(read(path.read_bytes()).orders, expected, strict=True):
        address, _problems = clean_address(order.recipient)
        street = " ".join([address.street1, address.number, address.street2])
        assert re.findall(r"\w+", street) == re.findall(r"\w+", right.pop("street"))
        found = address.to_json() | {"reference": order.reference, "weight_g": order.weight_g}
        assert {name: found[name] for name in right} == right | {"country": right["country"] or "BR"}
        assert order.problems == {}


LAYOUTS = {
    "WooCommerce": {
        "Order Number": "reference", "Order Status": "status", "First Name (Billing)": "billing_first_name",
        "Email (Billing)": "billing_email", "First Name (Shipping)": "first_name", "Last Name (Shipping)": "last_name",
        "Address 1&2 (Shipping)": "street1", "City (Shipping)": "city", "State Code (Shipping)": "state",
        "Postcode (Shipping)": "postal_code", "Country Code (Shipping)": "country", "Payment Method Title": None,
        "Shipping Method Title": "shipping_method", "Order Shipping Amount": None, "Item #": None, "SKU": "sku",
        "Item Name": "description", "Order Total Amount": "order_value",
    },
    "a database": {
        "id": "source_id", "order_no": "reference", "customer_id": None, "shipTo.name": "name",
        "shipTo.addr1": "street1",
        "shipTo.addr2": "street2", "shipToCity": "city", "SHIPTOZIP": "postal_code", "weight_kg": "weight",
        "Length in cm": "length", "payment_reference": None, "from_city": None, "Sender Name": None,
    },
    "pounds and ounces": {
        "Name": "name", "Address": "street1", "Unit": "street2", "City": "city", "ST": "state", "Zip": "postal_code",
        "Pounds": "weight", "Ounces": "weight_ounces", "Tax City": None, "Item Country": None,
    },
    "Portuguese": {
        "Nº do pedido": "reference", "Total do pedido": "order_value", "Destinatário": "name",
        "CPF": "tax_id", "Logradouro": "street1", "Nº": "number", "Compl.": "street2", "Bairro": "district",
        "Município": "city", "UF": "state", "CEP": "postal_code", "Peso (kg)": "weight", "Valor do frete": None,
        "Qtde": "quantity", "Número do cliente": None, "Situação do pagamento": "payment_status",
    },
    "Spanish": {
        "Número de orden": "reference", "Estado del pedido": "status", "Nombre": "name", "Apellidos": "last_name",
        "Dirección de envío": "street1", "Colonia": "district", "Población": "city", "Provincia": "state",
        "C.P.": "postal_code", "País": "country", "Teléfono": "phone", "Correo electrónico": "email",
        "Peso en gramos": "weight", "Nombre del producto": "description", "Precio de envío": None,
    },
    "German": {
        "Bestellnummer": "reference", "Kundennummer": None, "Rechnungsnummer": None,
        "Rechnungsadresse Ort": "billing_city", "Lieferadresse Vorname": "first_name",
        "Lieferadresse Nachname": "last_name", "Lieferstraße": "street1", "Liefer-Hausnummer": "number",
        "Liefer-PLZ": "postal_code", "Lieferort": "city", "Lieferland": "country", "Gewicht in kg": "weight",
        "Artikelnummer": "sku", "Artikelbezeichnung": "description", "Versandart": "shipping_method",
        "Versandkosten": None, "Zahlungsstatus": "payment_status",
    },
    "French": {
        "N° de commande": "reference", "Référence": None, "Prénom": "first_name", "Nom": "name", "Société": "company",
        "Adresse de livraison": "street1", "Complément d'adresse": "street2", "Code postal": "postal_code",
        "Ville": "city", "Pays": "country", "Ville de facturation": "billing_city", "Poids (g)": "weight",
        "Référence produit": "sku", "Qté": "quantity", "Frais de livraison": None, "État de la commande": "status",
    },
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_columns_are_matched_by_what_their_headers_mean(layout, case):
    columns = LAYOUTS[layout]
    mapping = guess_mapping(read_table(f"{case(';'.join(columns))}\n{';'.join('x' * len(columns))}\n".encode()))
    assert {header: mapping.get(column) for column, header in enumerate(columns)} == columns
    assert missing_targets(mapping) == []
    assert set(mapping.values()) <= set(TARGETS)


@pytest.mark.parametrize(("cell", "target"), [("Jalisco", "state"), ("Pendiente", "status")])
def test_the_cells_decide_whether_estado_is_state_or_status(cell, target):
    assert guess_mapping(read_table(f"Nombre,Calle,Estado\nAna,Sol 1,{cell}".encode()))[2] == target


def test_unknown_headers_come_back_to_be_mapped_by_hand():
    table = read_table(b"Lista\nKto,Gdzie,Miasto\nAla,Polna 1,Opole\nOla,Polna 1,Opole\n")
    assert (table.headers, table.has_header) == (["Kto", "Gdzie", "Miasto"], False)
    assert (table.examples(0), table.examples(1)) == (["Ala", "Ola"], ["Polna 1"])
    assert missing_targets(guess_mapping(table)) == ["Name", "Street", "City", "Postal code"]


def test_a_layout_is_the_same_whatever_its_rows_case_or_separator():
    layout = read_table(b"Name,City\nAnn,Leeds").fingerprint
    assert read_table(b"NAME; city\nBo;York").fingerprint == layout != read_table(b"City,Name\nLeeds,Ann").fingerprint


@pytest.mark.parametrize(
    ("headers", "cells", "right"),
    [
        ("Nombre;Primer apellido;Segundo apellido", "José;Núñez;García", {"name": "José Núñez García"}),
        ("Nombre;Piso;Puerta", "José;3º;B", {"street2": "3º B"}),
        ("Nom;Bâtiment;Appartement", "Zoé;Bât B;12", {"street2": "Bât B 12"}),
        ("Name;Address 2;Apartment", "Ann;Rear;Rear", {"street2": "Rear"}),
        ("Customer;House Name/Number", "Ann;12", {"number": "12"}),
    ],
)
def test_no_piece_of_a_name_or_address_is_dropped(headers, cells, right):
    [order] = read(f"{headers};Street;City;Postcode\n{cells};High Street;Leeds;LS1 4AP").orders
    assert {part: order.recipient.get(part) for part in right} == right


def test_woocommerce_quantities_and_a_dispatched_column_are_read():
    found = read(
        "Order Number,Order Status,Dispatched,Name,Street,City,Postcode,SKU,Quantity (- Refund)\n"
        "1,Processing,No,Ann,1 High St,Leeds,LS1 4AP,MUG,2\n"
        "2,Processing,Yes,Bo,2 High St,Leeds,LS1 4AP,MUG,1\n"
        "3,Trash,No,Cy,3 High St,Leeds,LS1 4AP,MUG,1\n"
    )
    assert [(order.reference, order.items[0].quantity) for order in found.orders] == [("1", 2)]
    assert [each.reference for each in found.skipped] == ["2", "3"]
