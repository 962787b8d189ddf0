"""Reserving a rate before paying, and completing a label that is paid but has no number."""

from decimal import Decimal

import pytest

from labels.models import Status, Step
from labels.providers.base import Purchase
from labels.providers.errors import NotProcessed, Refused, StillWorking
from labels.purchase import actions, endings, voids
from labels.purchase.calls import perform
from labels.purchase.explain import explain
from labels.purchase.provider_changes import save_provider
from tests.support.cart_adapter import CartAdapter
from tests.support.labels import claim, fresh, new_label, one_round, purchases_sent, record, run_for


@pytest.fixture
def provider(make_provider, sandbox, cart_kind):
    return make_provider("acme", sandbox, kind=cart_kind, idempotent=True, lookup=True)


@pytest.fixture
def paid(provider):
    label = new_label(provider)
    one_round(provider)
    one_round(provider)
    assert fresh(label).awaits_number
    return label


def test_the_cart_is_committed_before_paying_and_its_price_meets_the_cap(provider, sandbox):
    provider.max_price = Decimal("5.50")  # Above the rate, below the cart.
    save_provider(provider)
    label = new_label(provider)
    one_round(provider)
    assert (fresh(label).step, "cart" in label.draft, label.price) == (Step.DRAFTED, True, 6)
    one_round(provider)
    assert (fresh(label).awaits_approval, purchases_sent(sandbox)) == (True, 0)


def test_a_completion_keeps_the_time_and_price_of_the_payment(paid, provider, clock):
    bought_at = paid.bought_at
    assert explain(paid).text == "The label is paid, and acme is making it."
    clock.shift(60)
    one_round(provider)
    assert (fresh(paid).status, paid.bought_at, paid.price) == (Status.READY, bought_at, 6)


@pytest.mark.parametrize(
    ("error", "status"),
    [(StillWorking, Status.NEEDS_ATTENTION), (Refused, Status.NEEDS_ATTENTION), (NotProcessed, Status.PENDING)],
)
def test_a_label_that_is_not_made_is_never_paid_again(paid, provider, sandbox, clock, label_pdf, error, status):
    def fail(*_):
        raise error("Not now.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CartAdapter, "complete", fail)
        run_for(clock, 1500, provider, tick_s=300)
    assert (fresh(paid).status, paid.can_edit, paid.awaits_decision, paid.awaits_file) == (status, False, False, False)
    with pytest.raises(actions.NotPossible):
        actions.supply_file(paid, label_pdf, "ada")
    actions.retry_now(paid, "ada")
    one_round(provider)
    assert (fresh(paid).status, purchases_sent(sandbox)) == (Status.READY, 1)


def test_cancelling_while_it_is_being_made_voids_it_once(paid, provider, sandbox):
    [call] = claim(provider)
    actions.cancel(paid, "ada")
    record(provider, [perform(call)])
    voids.send_due()
    assert (fresh(paid).status, paid.voids.get().state, sandbox.ledger.sales[0].voided) == (Status.VOIDED, "done", True)


def test_a_payment_recorded_after_its_label_is_ready_is_not_a_spare(provider, clock):
    label = new_label(provider)
    one_round(provider)
    [call] = claim(provider)
    late = perform(call)
    run_for(clock, 40, provider, tick_s=20)
    record(provider, [late])
    assert (fresh(label).status, label.voids.count()) == (Status.READY, 0)


def test_a_restore_carries_over_the_void_of_a_label_that_had_no_number_yet(paid, provider):
    purchase = Purchase(tracking_number="N1", purchase_id=paid.purchase_id)
    ending = endings.Ending(status=Status.VOIDED, provider=provider, provider_name="acme", purchase=purchase)
    endings.carry_over({paid.pk: ending})
    assert fresh(paid).status == Status.VOIDED
