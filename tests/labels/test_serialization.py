"""The literal JSON here is what the first release stored and sent."""

import json
from decimal import Decimal

import pytest
from django.db.models import JSONField, Value

from labels.items import Item
from labels.models import Printer, PrintJob
from labels.money import Money, floor_to_cent, totals_by_currency
from labels.pages import PrintPage, Slip
from labels.rates import Rate
from labels.shipment import Address, Shipment

ADDRESS = {
    "name": "Ada", "company": "", "street1": "", "number": "", "street2": "", "district": "", "city": "", "state": "",
    "postal_code": "", "country": "US", "phone": "", "email": "", "tax_id": "",
}  # fmt: skip
LINE = {
    "description": "Mug", "quantity": 2, "unit_value": "4.10", "unit_weight_g": 100, "origin_country": "US",
    "hs_code": "", "sku": "M",
}  # fmt: skip
SHIPMENT = {
    "reference": "SO-1", "sender": ADDRESS, "recipient": ADDRESS, "weight_g": 500, "length_mm": None, "width_mm": None,
    "height_mm": None, "service": "",
}  # fmt: skip
OPTIONAL = {
    "piece": 2, "pieces": 3, "is_return": True, "invoice_number": "77", "notes": ["Fragile"],
    "customs": {"lines": [LINE], "currency": "USD", "contents": "gift"},
    "quoted": {"amount": "9.50", "currency": "USD"},
}  # fmt: skip
RATE = {"carrier": "USPS", "service": "Ground", "amount": "6.20", "currency": "USD", "days": None, "code": "", "id": ""}
ITEM = {"sku": "M", "description": "", "quantity": 2}


@pytest.mark.parametrize(
    ("value_type", "stored"),
    [
        (Shipment, SHIPMENT),
        (Shipment, SHIPMENT | OPTIONAL),
        (Rate, RATE),
        (Item, ITEM),
        (Item, ITEM | {"value": "0", "currency": "EUR", "weight_g": 5, "hs_code": "691200", "origin_country": "DE"}),
    ],
)
def test_stored_json_loads_and_is_written_back_byte_for_byte(value_type, stored):
    assert json.dumps(value_type.from_json(stored).to_json()) == json.dumps(stored)


def test_stored_amounts_load_as_decimals():
    shipment = Shipment.from_json(SHIPMENT | OPTIONAL)
    assert shipment.quoted == Money(Decimal("9.50"), "USD")
    assert shipment.customs.lines[0].total_value == Decimal("8.20")


def test_a_stored_print_job_whose_slip_lists_customs_lines_loads(db):
    slip = {"reference": "SO-1", "number": 7, "sender": ADDRESS, "recipient": ADDRESS, "items": [LINE]}
    printer = Printer.objects.create(name="Zebra", address="127.0.0.1")
    stored = Value([{"label": 3, "caption": "Row 1", "slip": slip}], JSONField())
    PrintJob.objects.create(printer=printer, pages=stored)

    ada, mugs = Address(name="Ada", country="US"), Item(sku="M", description="Mug", quantity=2, origin_country="US")
    assert PrintJob.objects.get().pages == [PrintPage(3, "Row 1", Slip("SO-1", 7, ada, ada, [mugs]))]


def test_totals_are_exact_and_by_currency():
    prices = [Money(Decimal("0.1"), "USD"), Money(Decimal(5), "EUR"), Money(Decimal("0.2"), "USD")]
    assert list(map(str, totals_by_currency(prices))) == ["5.00 EUR", "0.30 USD"]


@pytest.mark.parametrize(("number", "cap"), [(6.1, "6.10"), (4.35, "4.35"), (6.129, "6.12"), (20, "20.00")])
def test_a_cap_is_rounded_down_to_the_cent(number, cap):
    assert str(floor_to_cent(number)) == cap
