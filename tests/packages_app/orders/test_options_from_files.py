from datetime import timedelta
from decimal import Decimal

import pytest

from labels.money import Money
from labels.options import Packaging, ShipmentOptions, Signature
from packages_app.imports import guess_mapping, read_orders, read_table
from packages_app.imports.options import OPTION_TARGETS
from packages_app.imports.template import template_csv
from packages_app.models import Rule
from packages_app.orders import actions
from packages_app.packages.options import today
from tests.packages_app.orders.test_files_that_come_again import MUG, ROW, csv_of, upload

pytestmark = pytest.mark.usefixtures("sender", "post")


def test_every_option_has_a_column():
    day = today() + timedelta(days=2)
    cells = {"Signature": "Adult", "Insured value": "200", "Packaging": "FedEx Pak", "Duties paid by": "DDP"}
    assert upload(cells | {"Planned ship date": day.isoformat()}).options == ShipmentOptions(
        signature=Signature.ADULT,
        insurance=Money(Decimal(200), "USD"),
        packaging=Packaging.FEDEX_PAK,
        ship_date=day,
        duties_paid_by="sender",
    )


def test_the_template_has_them():
    table = read_table(template_csv() + b"1,Ada Lane,,12 Oak St")
    assert set(OPTION_TARGETS) <= set(guess_mapping(table).values())


@pytest.mark.parametrize(("cell", "expected"), [("", "adult"), ("Sim", "required"), ("No", None)])
def test_only_an_empty_cell_is_left_to_the_rules(cell, expected):
    Rule.objects.create(name="All", signature=Signature.ADULT)
    options = upload({"Signature required": cell}).options
    assert (options and options.signature) == expected


@pytest.mark.parametrize("cells", [("yes", "maybe"), ("yes", "no")])
def test_an_unclear_option_waits_for_a_person(operator, cells):
    order = upload(*(MUG | {"SKU": cell, "Signature": cell} for cell in cells))
    assert order.problem_fields == "options.signature"
    assert "Signature" in operator.get(order.get_absolute_url()).text

    actions.edit([order.pk], {"signature": "required"})
    order.refresh_from_db()
    assert (order.problem_fields, order.options.signature) == ("", "required")


def test_columns_that_only_look_like_options_cost_nothing():
    cells = {"Signature": "J. Smith", "Packaging": "Gift wrap", "Insurance Amount": "1.30", "Ship date": "2027-01-09"}
    assert len(guess_mapping(read_table(csv_of(cells).encode()))) == len(ROW)


@pytest.mark.parametrize(
    ("header", "is_asked"),
    [("Assinatura", True), ("Customer signature", True), ("Exigir assinatura", False), ("Signature", False)],
)
def test_a_signature_that_may_be_a_subscription_or_a_consent_is_asked_about(header, is_asked):
    table = read_table(csv_of({header: "yes"}).encode())
    [order] = read_orders(table, guess_mapping(table)).orders
    assert (order.signature, list(order.problems)) == ("required", ["options.signature"] * is_asked)


def test_a_signature_can_be_asked_for_with_a_1():
    assert upload({"Signature required": "1"}).options.signature == "required"


def test_packaging_that_is_yes_or_no_is_a_gift_wrapping():
    table = read_table(csv_of({"Embalagem": "Sim"}, {"Order number": "X-2", "Embalagem": "Não"}).encode())
    assert "packaging" not in guess_mapping(table).values()
