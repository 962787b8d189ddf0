from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from labelkeep.sandbox import Fault
from labels import clock as database_clock
from labels.models import Label, Status
from labels.money import Money
from labels.purchase import actions
from labels.purchase.calls import perform
from labels.purchase.moving import move
from labels.purchase.planning import RATE_LIFETIME
from labels.purchase.spending import Budget
from tests.support.labels import claim, fresh, new_label, new_labels, one_round, record, run_for
from tests.support.postage import bought
from tests.support.stand_ins.easypost import Provider as EasyPost

PRICE = Decimal("6.25")


@pytest.fixture
def clock(clock):
    """It starts in the morning, since a day's cap starts again at midnight."""
    now = timezone.localtime()
    clock.shift(now.replace(hour=8) + timedelta(days=1) - now)
    return clock


@pytest.fixture
def carrier():
    with EasyPost() as stand_in:
        yield stand_in


@pytest.fixture
def capped(make_provider, carrier):
    return lambda **caps: make_provider("acme", carrier, kind="easypost", **caps)


def charge(carrier, price):
    carrier.offers = [("USPS", "Ground", Decimal(price), 5)]


def spent(provider):
    return Budget(provider, database_clock.now()).spent


def test_a_label_at_the_cap_is_bought_and_a_cent_more_waits(capped, carrier, clock):
    provider = capped(max_price=Decimal("6.10"))
    charge(carrier, "6.10")
    assert bought(provider, clock).status == Status.READY
    charge(carrier, "6.11")
    label = bought(provider, clock, reference="A-2")
    assert (label.awaits_approval, label.can_edit, len(carrier.ledger.sales)) == (True, True, 1)
    assert label.last_error == "It costs 6.11 USD, and the cap for one label is 6.10."


def test_the_days_cap_counts_purchases_that_are_still_under_way(capped, carrier, clock):
    provider = capped(max_daily_spend=18.75, max_concurrency=8)
    new_labels(provider, 2, "A")
    one_round(provider)
    under_way = claim(provider)
    new_labels(provider, 4, "B")
    one_round(provider)
    under_way += claim(provider)
    assert (len(under_way), carrier.ledger.sales) == (3, [])
    record(provider, [perform(call) for call in under_way])
    run_for(clock, 1, provider)
    waiting = sum(label.awaits_approval for label in Label.objects.all())
    assert (len(carrier.ledger.sales), waiting, spent(provider)) == (3, 3, Decimal("18.75"))


@pytest.mark.parametrize("fault", [Fault.REFUSED, Fault.THROTTLED, Fault.BAD_KEY])
def test_a_failed_purchase_does_not_count_against_the_daily_cap(capped, carrier, clock, fault):
    provider = capped(max_daily_spend=6.25)
    carrier.script(fault)
    actions.cancel(bought(provider, clock), "ada")
    assert spent(provider) == 0
    assert bought(provider, clock, 200, reference="A-2").status == Status.READY


def test_a_purchase_in_doubt_counts_once_and_is_still_settled(capped, carrier, clock):
    provider = capped(max_daily_spend=6.25)
    carrier.script(Fault.LOSE_REPLY)
    first = new_label(provider)
    one_round(provider), one_round(provider)
    assert spent(provider) == PRICE
    second = bought(provider, clock, 60, reference="A-2")
    assert (fresh(first).status, second.awaits_approval, spent(provider)) == (Status.READY, True, PRICE)


def test_a_voided_label_counts_until_the_day_ends(capped, clock):
    provider = capped(max_daily_spend=10)
    actions.cancel(bought(provider, clock), "ada")
    label = bought(provider, clock, reference="A-2")
    assert "day's spend over the cap of 10.00" in label.last_error
    clock.shift(86_400 + 3600)
    actions.retry_now(label, "ada")
    run_for(clock, 1, provider)
    assert fresh(label).status == Status.READY


def test_the_day_counts_what_was_really_paid(capped, carrier, clock):
    provider, carrier.label_fee = capped(max_daily_spend=12.5), "0.08"
    bought(provider, clock)
    assert (spent(provider), bought(provider, clock, reference="A-2").awaits_approval) == (Decimal("6.33"), True)


@pytest.mark.parametrize(
    ("quote", "live", "waits"),
    [
        (Money(Decimal("20.00"), "USD"), "25.00", False),
        (Money(Decimal("20.00"), "USD"), "25.01", True),
        (Money(Decimal("2.00"), "USD"), "3.00", False),
        (Money(Decimal("2.00"), "USD"), "3.01", True),
        (Money(Decimal("20.00"), "USD"), "5.00", False),
        (Money(Decimal("20.00"), "EUR"), "20.00", True),
    ],
)
def test_a_price_far_above_the_quote_waits(capped, carrier, clock, quote, live, waits):
    charge(carrier, live)
    label = bought(capped(), clock, quoted=quote)
    assert (label.awaits_approval, len(carrier.ledger.sales)) == (waits, int(not waits))


@pytest.mark.parametrize("caps", [{"max_price": 5}, {"max_daily_spend": 5}])
def test_a_label_over_the_cap_is_bought_only_after_approval(capped, carrier, clock, caps):
    provider = capped(**caps)
    label = bought(provider, clock)
    actions.retry_now(label, "ada")
    run_for(clock, 1, provider)
    assert (fresh(label).awaits_approval, carrier.ledger.sales) == (True, [])
    actions.approve_price(label, PRICE, "ada")
    run_for(clock, 1, provider)
    assert (fresh(label).status, spent(provider)) == (Status.READY, PRICE)
    assert label.events.filter(actor="ada", note="Approved at 6.25 USD.").exists()


@pytest.mark.parametrize(("live", "waits"), [("6.26", True), ("6.25", False), ("6.00", False)])
def test_an_approval_covers_no_higher_live_rate(capped, carrier, clock, live, waits):
    provider = capped(max_price=5)
    label = bought(provider, clock)
    clock.shift(RATE_LIFETIME.total_seconds())
    charge(carrier, live)
    actions.approve_price(label, PRICE, "ada")
    run_for(clock, 1, provider)
    assert (fresh(label).awaits_approval, label.price, len(carrier.ledger.sales)) == (
        waits,
        Decimal(live),
        int(not waits),
    )


def test_an_approval_from_an_old_page_is_refused(capped, clock):
    label = bought(capped(max_price=5), clock)
    with pytest.raises(actions.NotPossible):
        actions.approve_price(label, Decimal("6.00"), "ada")
    actions.cancel(label, "ada")
    with pytest.raises(actions.NotPossible):
        actions.approve_price(label, PRICE, "ada")


def test_an_approval_does_not_follow_a_label_to_another_provider(capped, make_provider, carrier, clock):
    label = bought(capped(max_price=5), clock)
    actions.approve_price(label, PRICE, "ada")
    other = make_provider("other", carrier, kind="easypost", max_price=5)
    assert move(Label.objects.all(), other, "ada").count == 1
    run_for(clock, 1, other)
    assert (fresh(label).awaits_approval, carrier.ledger.sales) == (True, [])
