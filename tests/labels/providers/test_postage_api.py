from dataclasses import replace
from decimal import Decimal

import pytest

from labels.providers.easypost_and_shippo import is_low_value_us_export
from labels.shipment import Customs
from tests.support.labels import shipment
from tests.support.postage import MUGS


@pytest.mark.parametrize(
    ("value", "currency", "exempt"),
    [("2499.99", "USD", True), ("2500.00", "USD", False), ("2400.00", "GBP", False), ("50.00", "CAD", True)],
)
def test_the_filing_exemption_is_claimed_only_where_the_value_is_surely_low(value, currency, exempt):
    customs = Customs(lines=(replace(MUGS, quantity=1, unit_value=Decimal(value)),), currency=currency)
    assert is_low_value_us_export(shipment(customs=customs)) == exempt
