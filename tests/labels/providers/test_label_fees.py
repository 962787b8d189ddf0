from decimal import Decimal

import pytest

from labels.models import Status
from tests.support.labels import fresh, new_label, run_for
from tests.support.stand_ins import easypost, shippo

LIVE_KEYS = {"easypost": "EZAKstand-in", "shippo": "shippo_live_stand-in"}


@pytest.fixture
def buy_live(make_provider, clock):
    def buy_live(stand_in, **settings):
        with stand_in.Provider() as carrier:
            carrier.api_key = LIVE_KEYS[carrier.kind]
            provider = make_provider("acme", carrier, kind=carrier.kind, **settings)
            label = new_label(provider)
            run_for(clock, 2, provider)
        return fresh(label)

    return buy_live


@pytest.mark.parametrize("cap", ["max_price", "max_daily_spend"])
@pytest.mark.parametrize(("stand_in", "price"), [(easypost, "6.33"), (shippo, "6.32")])
def test_a_fee_that_would_pass_a_cap_needs_approval(buy_live, stand_in, price, cap):
    label = buy_live(stand_in, **{cap: Decimal("6.25")})
    assert (label.awaits_approval, label.price) == (True, Decimal(price))


@pytest.mark.parametrize(("fee", "price"), [(0.0, "6.25"), (0.05, "6.30")])
def test_a_shippo_label_costs_its_postage_and_the_fee_of_the_plan(buy_live, fee, price):
    label = buy_live(shippo, adapter_settings={"label_fee": fee})
    assert (label.status, label.price) == (Status.READY, Decimal(price))


def test_an_easypost_label_costs_what_was_charged_whatever_fee_was_expected(buy_live):
    label = buy_live(easypost, adapter_settings={"label_fee": 3.0})
    assert (label.status, label.price) == (Status.READY, Decimal("6.25"))
