from labels.models import Status
from labels.purchase.explain import explain
from tests.support.labels import claim, fresh, new_label, new_labels, one_round, run_for


def references(calls):
    return [call.label.reference for call in calls]


def test_the_bulkhead_counts_live_leases_only(make_provider, sandbox, clock):
    provider = make_provider("acme", sandbox, idempotent=True, max_concurrency=3)
    new_labels(provider, 10)
    assert (len(claim(provider)), len(claim(provider))) == (3, 0)
    clock.shift(11)
    assert len(claim(provider)) == 3


def test_the_rate_limit_allows_a_burst_of_one_seconds_calls(make_provider, sandbox, clock):
    provider = make_provider("acme", sandbox, rate_per_second=0.05)
    new_labels(provider, 10)
    assert (len(one_round(provider)), len(one_round(provider))) == (1, 0)
    clock.shift(3600)
    assert (len(one_round(provider)), len(one_round(provider))) == (1, 0)


def test_a_single_label_goes_first_and_batches_are_interleaved(make_provider, sandbox):
    provider = make_provider("acme", sandbox, max_concurrency=5)
    new_labels(provider, 20, "OLD", group=1)
    one_round(provider)
    new_labels(provider, 20, "NEW", group=2)
    new_label(provider, "SINGLE", urgent=True)
    assert references(claim(provider)) == ["SINGLE", "OLD-5", "NEW-0", "OLD-6", "NEW-1"]


def test_a_paused_provider_is_sent_nothing(make_provider, sandbox):
    provider = make_provider("acme", sandbox, paused=True)
    label = new_label(provider)
    assert (claim(provider), explain(fresh(label)).code) == ([], "paused")


def test_an_admin_may_set_an_age_at_which_to_give_up(make_provider, sandbox, clock):
    sandbox.switches.down = True
    provider = make_provider("acme", sandbox, give_up_after_s=600)
    label = new_label(provider)
    run_for(clock, 540, provider, tick_s=60)
    assert fresh(label).status == Status.PENDING
    run_for(clock, 120, provider, tick_s=60)
    assert (fresh(label).status, label.reason_code) == (Status.NEEDS_ATTENTION, "too_old")
