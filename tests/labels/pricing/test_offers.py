from dataclasses import replace

import pytest

from labelkeep.sandbox import Sandbox
from labels.models import Estimate
from labels.pricing.offers import Source, offers_for
from labels.pricing.totals import MAX_RATE_REQUESTS, expected_total, prices_for
from labels.providers.errors import AccountTrouble, NotProcessed
from labels.purchase.provider_changes import save_provider
from labels.resilience import reads
from tests.support.labels import RECIPIENT, health_of, shipment


@pytest.fixture
def hanging():
    with Sandbox() as carrier:
        carrier.switches.slow, carrier.switches.slow_s = True, 600
        yield carrier


def estimate(provider, amount, **cell):
    Estimate.objects.create(
        provider=provider, amount=amount, currency="USD", **{"service": "Ground", "up_to_g": 999} | cell
    )


def test_prices_are_live_then_the_last_quote_then_an_estimate_then_nothing(provider, sandbox, clock):
    [live] = offers_for(shipment(), [provider])
    assert (live.source, bool(live.rates)) == (Source.LIVE, True)
    clock.shift(3600)
    sandbox.switches.down = True
    estimate(provider, 5)
    earlier, estimated, nothing = (offers_for(shipment(weight_g=grams), [provider])[0] for grams in (500, 600, 1000))
    assert (earlier.source, earlier.rates, earlier.at) == (Source.EARLIER, live.rates, live.at)
    assert (estimated.source, estimated.rates[0].amount, nothing.source) == (Source.ESTIMATE, 5, Source.NONE)
    assert (len(sandbox.ledger.calls), health_of(provider).circuit) == (2, "closed")


def test_the_narrowest_region_and_lightest_weight_win(house):
    for amount, cell in enumerate([{}, {"country": "US"}, {"country": "US", "region": "ny", "up_to_g": 5000}], 1):
        estimate(house, amount, **cell)
    estimate(house, 4, country="US", region="NY")
    places = [RECIPIENT, replace(RECIPIENT, state="TX"), replace(RECIPIENT, country="CA", state="ON")]
    assert [offers_for(shipment(recipient=to), [house])[0].rates[0].amount for to in places] == [4, 2, 1]


def test_a_mirror_answers_when_the_main_url_hangs(make_provider, sandbox, hanging):
    [offer] = offers_for(shipment(), [make_provider("acme", hanging, mirrors=[sandbox.url])])
    assert offer.source == Source.LIVE


def test_a_hanging_provider_does_not_delay_the_others(make_provider, provider, hanging):
    questions = [
        (each, lambda adapter: adapter.rates(shipment())) for each in (make_provider("slow", hanging), provider)
    ]
    assert [bool(answer.value) for answer in reads.read_all(questions, 2)] == [False, True]


@pytest.mark.parametrize("error", [NotProcessed("UPS is not responding."), AccountTrouble("Not in your plan.")])
def test_a_failed_request_to_a_healthy_provider_does_not_block_later_quotes(provider, error):
    def unanswerable(adapter):
        adapter.probe()
        raise error

    assert reads.read_all([(provider, unanswerable)]) == [reads.ReadResult()]
    assert offers_for(shipment(), [provider])[0].source == Source.LIVE


def test_a_missed_short_deadline_does_not_block_later_quotes(make_provider, hanging):
    provider = make_provider("slow", hanging)
    assert reads.read_all([(provider, lambda adapter: adapter.rates(shipment()))], 0.2) == [reads.ReadResult()]
    hanging.switches.slow = False
    assert offers_for(shipment(), [provider])[0].source == Source.LIVE


@pytest.mark.parametrize(("same_account", "source"), [(True, Source.LIVE), (False, Source.NONE)])
def test_quotes_are_deleted_when_the_account_changes(provider, same_account, source):
    offers_for(shipment(), [provider])
    provider.api_key = "another"
    save_provider(provider, same_account=same_account)
    assert offers_for(shipment(), [provider])[0].source == source


def test_a_refusal_is_passed_on(provider):
    [offer] = offers_for(shipment(weight_g=100_000), [provider])
    assert ("weight limit" in offer.refusal, offer.rates) == (True, [])


def test_a_batchs_total_is_exact_for_few_lanes_and_sampled_for_many(provider, sandbox):
    few = prices_for([shipment(), shipment(), shipment(service="fastest")], provider)
    assert expected_total(few, 3)[0].amount == sum(each.quoted.amount for each in few)
    assert (few[0] != few[2], len(sandbox.ledger.calls)) == (True, 1)
    parcels = [shipment(weight_g=grams) for grams in range(1000, 1400)]
    many = prices_for(parcels, provider, visible=5)
    assert {each.source for each in many[:5]} == {Source.LIVE}
    assert Source.NONE in {each.source for each in many}
    assert expected_total(many, 400)[0].amount > sum(each.quoted.amount for each in many if each.quoted)
    prices_for(parcels, provider)
    assert len(sandbox.ledger.calls) <= MAX_RATE_REQUESTS
