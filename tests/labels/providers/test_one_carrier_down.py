"""A shop never pays more unasked because the cheapest carrier was down when the rates were asked for."""

import importlib
from decimal import Decimal

import pytest

from labels.models import Status
from labels.purchase import actions
from tests.support.labels import fresh, health_of, new_label, run_for
from tests.support.stand_ins import karrio, shipengine

TIMED_OUT, TOO_HEAVY = "The request timed out", "The weight is over the limit"
OFFER = {"id": 31, "name": "Ground", "company": {"name": "FedEx"}}
# The stand-in's list of remarks, and what it holds when FedEx is down, and when FedEx does not take the parcel.
REMARKS = {
    "easypost": ("messages", *({"carrier": "FedEx", "message": text} for text in (TIMED_OUT, TOO_HEAVY))),
    "shippo": ("messages", *({"source": "FedEx", "text": text} for text in (TIMED_OUT, TOO_HEAVY))),
    "karrio": (
        "messages",
        karrio.message("SHIPPING_SDK_INTERNAL_ERROR", TIMED_OUT) | {"carrier_name": "fedex"},
        karrio.message("SHIPPING_SDK_DESTINATION_NOT_SERVICED_ERROR", TOO_HEAVY) | {"carrier_name": "fedex"},
    ),
    "shipengine": (
        "rate_errors",
        shipengine.problem(TIMED_OUT, kind="system", source="carrier"),
        shipengine.problem(TOO_HEAVY, source="carrier"),
    ),
    "melhorenvio": (
        "extra_offers",
        OFFER | {"error": "Serviço indisponível no momento."},
        OFFER | {"error": "Peso excedido."},
    ),
}


@pytest.fixture(params=REMARKS)
def carrier(request):
    with importlib.import_module(f"tests.support.stand_ins.{request.param}").Provider() as stand_in:
        name, down, stand_in.declining = REMARKS[request.param]
        stand_in.remarks = getattr(stand_in, name)
        stand_in.remarks.append(down)
        yield stand_in


@pytest.fixture
def provider(make_provider, carrier):
    return make_provider("acme", carrier, kind=carrier.kind)


def test_it_waits_and_buys_the_cheapest_once_that_carrier_is_back(provider, carrier, clock):
    label = new_label(provider, **carrier.shipment_fields)
    run_for(clock, 600, provider, tick_s=300)
    assert (fresh(label).status, list(carrier.ledger.sales)) == (Status.PENDING, [])
    assert health_of(provider).circuit == "closed"
    carrier.remarks.clear()
    carrier.offers.append(("FedEx", "Ground", Decimal(5), 3))
    run_for(clock, 300, provider, tick_s=100)
    assert (fresh(label).status, label.price) == (Status.READY, Decimal(5))


def test_after_a_quarter_of_an_hour_a_person_may_approve_another_carrier(provider, carrier, clock):
    label = new_label(provider, **carrier.shipment_fields)
    run_for(clock, 1800, provider, tick_s=900)
    assert (fresh(label).awaits_approval, list(carrier.ledger.sales)) == (True, [])
    assert "still down" in label.last_error
    actions.approve_price(label, Decimal("6.25"), "olga")
    run_for(clock, 30, provider, tick_s=10)
    assert (fresh(label).status, label.price) == (Status.READY, Decimal("6.25"))


def test_nothing_waits_for_a_carrier_that_declines_or_is_not_wanted(provider, carrier, clock):
    named = new_label(provider, "A-1", service="USPS Priority", **carrier.shipment_fields)
    run_for(clock, 30, provider, tick_s=10)
    carrier.remarks[:] = [carrier.declining]
    cheapest = new_label(provider, "A-2", **carrier.shipment_fields)
    run_for(clock, 30, provider, tick_s=10)
    assert [(fresh(each).status, each.price) for each in (named, cheapest)] == [
        (Status.READY, Decimal("9.50")),
        (Status.READY, Decimal("6.25")),
    ]


def test_the_wait_begins_with_the_outage_however_long_the_label_was_in_the_queue(provider, carrier, clock):
    label = new_label(provider, **carrier.shipment_fields)
    clock.shift(3600)
    run_for(clock, 20, provider, tick_s=10)
    assert fresh(label).status == Status.PENDING
    carrier.remarks.clear()
    run_for(clock, 300, provider, tick_s=100)
    assert fresh(label).status == Status.READY
