"""What every adapter that buys over a network must do. Each has a stand-in under tests/support/stand_ins."""

import importlib
from decimal import Decimal

import pytest

from labelkeep.sandbox import Fault
from labels import adapter_registry, documents
from labels.models import Status, TrackingStage
from labels.providers.connection import check_connection, connect
from labels.purchase import actions, voids
from labels.purchase.explain import explain
from labels.purchase.provider_changes import save_provider
from tests.support.labels import fresh, health_of, new_label, one_round, run_for, shipment

KINDS = sorted(kind for kind in adapter_registry.kinds() if kind != "house")


@pytest.fixture(params=KINDS)
def carrier(request):
    with importlib.import_module(f"tests.support.stand_ins.{request.param}").Provider() as stand_in:
        yield stand_in


@pytest.fixture
def provider(make_provider, carrier):
    return make_provider("acme", carrier, kind=carrier.kind, **carrier.settings)


@pytest.fixture
def buy(provider, carrier, clock):
    def buy(*faults, service="cheapest", seconds=carrier.seconds_to_label):
        carrier.script(*faults)
        label = new_label(provider, service=service, **carrier.shipment_fields)
        run_for(clock, seconds, provider, tick_s=max(1, seconds / 20))
        return fresh(label)

    return buy


def test_it_buys_the_cheapest_and_gives_a_label_that_prints(buy, carrier):
    label = buy()
    assert (label.status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))
    assert (label.price, label.currency, "ground" in label.service.casefold()) == (
        Decimal("6.25"),
        carrier.currency,
        True,
    )
    assert documents.labels_pdf([label]).startswith(b"%PDF")


def test_it_buys_the_fastest(buy):
    assert buy(service="fastest").price == Decimal("31.00")


def test_a_quoted_service_can_be_bought_by_its_name(provider, buy, carrier):
    rates = connect(provider, provider.urls[0]).rates(shipment(**carrier.shipment_fields))
    [wanted] = [rate for rate in rates if rate.amount == Decimal("9.50")]
    label = buy(service=wanted.name)
    assert (wanted.days, label.status, "priority" in label.service.casefold()) == (2, Status.READY, True)


def test_a_service_that_is_not_offered_is_never_swapped(buy, carrier):
    assert (buy(service="Teleport").reason_code, carrier.ledger.sales) == ("refused", [])


@pytest.mark.parametrize("fault", [Fault.LOSE_REPLY, Fault.GARBLED])
def test_a_purchase_whose_reply_was_lost_is_adopted(buy, carrier, fault):
    label = buy(fault, seconds=60)
    assert (label.status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))


@pytest.mark.parametrize("fault", [Fault.DROP, Fault.ERROR])
def test_a_purchase_that_cannot_be_found_is_sent_again_only_where_that_is_safe(provider, buy, carrier, fault):
    label, traits = buy(fault, seconds=2000), provider.adapter.traits(provider)
    if traits.repeatable or traits.no_is_final:
        assert (label.status, [label.tracking_number]) == (Status.READY, carrier.ledger.numbers_for("A-1"))
    else:
        assert (label.awaits_decision, carrier.ledger.sales) == (True, [])


def test_a_refusal_shows_the_providers_message(buy, provider):
    label = buy(Fault.REFUSED)
    assert (label.reason_code, "No such street" in label.last_error, label.can_edit) == ("refused", True, True)


def test_a_bad_key_holds_the_provider(provider, buy):
    assert check_connection(provider)[0]
    provider.api_key += "x"
    save_provider(provider)
    assert (explain(buy()).code, check_connection(provider)[0]) == ("account", False)


def test_throttling_pauses_the_provider_and_the_purchase_is_not_in_doubt(provider, buy, clock):
    label = buy(Fault.THROTTLED)
    assert (explain(label).code, label.can_edit) == ("throttled", True)
    run_for(clock, 50, provider, tick_s=10)
    assert fresh(label).status == Status.READY


def test_a_rate_that_went_stale_in_an_outage_is_asked_for_again(provider, carrier, clock):
    label = new_label(provider, service="cheapest", **carrier.shipment_fields)
    one_round(provider)
    clock.shift(8 * 86_400)
    carrier.down = True
    run_for(clock, 60, provider, tick_s=10)
    assert (health_of(provider).is_down, fresh(label).can_edit) == (True, True)
    carrier.down, carrier.offers = False, [("USPS", "Ground", Decimal("7.00"), 5)]
    run_for(clock, 60, provider, tick_s=10)
    assert (fresh(label).status, label.price) == (Status.READY, Decimal("7.00"))


def test_a_void_is_followed_until_it_is_done(buy, carrier, clock):
    label = buy()
    actions.cancel(label, "ada")
    for _ in range(4):
        voids.send_due()
        clock.shift(86_400)
    assert (label.voids.get().state, carrier.ledger.sales[0].voided) == ("done", True)


def test_it_tracks(provider, buy, carrier):
    label = buy()
    carrier.post()
    found = connect(provider, provider.urls[0]).track(label.tracking_number, label.carrier, label.purchase_id)
    assert (found.stage, found.scans[0].at.tzinfo is not None) == (TrackingStage.IN_TRANSIT, True)
