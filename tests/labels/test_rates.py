from decimal import Decimal

import pytest

from labels.rates import Rate, choose


def rate(carrier, service, amount, days=None, currency="USD", **more):
    return Rate(carrier=carrier, service=service, amount=Decimal(amount), days=days, currency=currency, **more)


RATES = [
    rate("USPS", "Ground", "6.25", 5),
    rate("UPS", "Ground", "11", 4),
    rate("UPS", "UPS Next Day", "31", 1, code="ups_next_day"),
    rate("FedEx", "Overnight", "29", 1),
    rate("Local", "Whenever", "7"),
    rate("Canada Post", "Regular", "5", 9, "CAD"),
]


@pytest.mark.parametrize(
    ("service", "chosen"),
    [
        ("", "USPS Ground"),
        ("cheapest", "USPS Ground"),
        ("fastest", "FedEx Overnight"),
        ("ups ground", "UPS Ground"),
        ("ups_next_day", "UPS Next Day"),
        ("Overnight", "FedEx Overnight"),
        ("Ground", None),
        ("Express", None),
    ],
)
def test_choose_returns_the_matching_rate_or_none(service, chosen):
    assert getattr(choose(RATES, service), "name", None) == chosen
