import pytest
from django.core.exceptions import ValidationError

from labelkeep.sandbox import Fault, Sandbox
from labels.models import Label, Status
from labels.options import ShipmentOptions, Signature
from labels.purchase.moving import move
from labels.purchase.provider_changes import save_provider
from labels.purchase.waiting import start_and_wait
from tests.support.labels import fresh, health_of, new_label, new_labels, one_round, purchases_sent, run_for
from tests.support.raw_server import refusing_url


@pytest.fixture
def spare_carrier():
    with Sandbox() as carrier:
        yield carrier


@pytest.fixture
def spare(make_provider, spare_carrier):
    return make_provider("spare", spare_carrier)


def test_a_mirror_is_tried_at_once_and_used_for_later_calls(make_provider, sandbox, clock):
    with refusing_url() as dead:
        provider = make_provider("acme", sandbox, url=dead, mirrors=[sandbox.url])
        labels = new_labels(provider, 8)
        run_for(clock, 1, provider)
        later = new_label(provider, "B")
        one_round(provider)
    assert {fresh(label).status for label in labels} == {Status.READY}
    assert (later.attempts.get().url, health_of(provider).circuit) == (sandbox.url, "closed")


@pytest.mark.parametrize("fault", [Fault.UNAVAILABLE, Fault.BAD_KEY])
def test_failover_happens_within_the_request_and_later_labels_skip_the_failed_provider(
    make_provider, sandbox, spare, fault
):
    sandbox.script(*[fault] * 10)
    provider = make_provider("acme", sandbox, fallback=spare)
    for number in range(7):
        label = new_label(provider, f"A-{number}", urgent=True)
        start_and_wait(Label.objects.filter(pk=label.pk), 60)
        assert (fresh(label).status, label.provider) == (Status.READY, spare)
    assert label.attempts.count() == 1


def test_a_label_in_doubt_does_not_fail_over(make_provider, sandbox, spare, spare_carrier, clock):
    provider = make_provider("acme", sandbox, idempotent=True, fallback=spare)
    sandbox.script(Fault.LOSE_REPLY)
    label = new_label(provider)
    one_round(provider)
    sandbox.switches.down = True
    run_for(clock, 600, provider, spare, tick_s=30)
    assert (fresh(label).provider, health_of(provider).is_down, purchases_sent(spare_carrier)) == (provider, True, 0)


def test_a_label_can_be_made_to_wait_for_its_own_provider_first(make_provider, sandbox, spare, clock):
    sandbox.switches.down = True
    provider = make_provider("acme", sandbox, fallback=spare, fallback_after_s=100)
    label = new_label(provider)
    run_for(clock, 90, provider, spare, tick_s=10)
    assert fresh(label).provider == provider
    run_for(clock, 30, provider, spare, tick_s=10)
    assert (fresh(label).provider, label.status) == (spare, Status.READY)


def test_failover_never_returns_a_label_to_an_earlier_provider(make_provider, sandbox, spare, spare_carrier, clock):
    spare.fallback = provider = make_provider("acme", sandbox, fallback=spare)
    save_provider(spare)
    sandbox.switches.down = spare_carrier.switches.down = True
    label = new_label(provider)
    run_for(clock, 300, provider, spare, tick_s=20)
    assert fresh(label).events.filter(kind="moved").count() == 1


def test_postage_does_not_fail_over_to_house_labels_through_a_free_provider(make_provider, sandbox, house, clock):
    sandbox.switches.down = True
    between = make_provider("between", sandbox, free=True, fallback=house)
    provider = make_provider("acme", sandbox, fallback=between)
    postage, in_house, named = new_label(provider), new_label(between, "B"), new_label(between, "C", service="Express")
    run_for(clock, 60, provider, between, house, tick_s=20)
    assert [fresh(label).status for label in (postage, in_house, named)] == ["pending", "ready", "pending"]


def test_an_unsuitable_fallback_is_rejected(make_provider, sandbox, spare, house):
    with pytest.raises(ValidationError, match="not postage"):
        make_provider("acme", sandbox, fallback=house)
    with pytest.raises(ValidationError, match="test account"):
        make_provider("acme", sandbox, test=True, fallback=spare)


def test_a_move_takes_unbought_labels_and_reports_the_skipped_ones(provider, sandbox, house):
    sandbox.script(Fault.LOSE_REPLY)
    in_doubt = new_label(provider, "DOUBT")
    one_round(provider)
    waiting, named = new_labels(provider, 3), new_label(provider, "NAMED", service="Express")
    moved = move(provider.labels.all(), house, "admin")
    one_round(house)
    assert (moved.count, [label for label, _why in moved.skipped]) == (3, [in_doubt, named])
    assert {(fresh(label).provider, label.status) for label in waiting} == {(house, Status.READY)}


def test_a_label_fails_over_only_to_a_provider_that_honors_its_options(make_provider, sandbox, spare_carrier, clock):
    signs = {"adapter_settings": {"honored_options": "signature"}}
    spare = make_provider("spare", spare_carrier)
    sandbox.script(*[Fault.UNAVAILABLE] * 100)
    provider = make_provider("acme", sandbox, fallback=spare, **signs)
    signed, plain = (
        new_label(provider, "A", options=ShipmentOptions(signature=Signature.ADULT)),
        new_label(provider, "B"),
    )
    run_for(clock, 5, provider, spare)
    assert (fresh(signed).provider, signed.status, fresh(plain).provider) == (provider, Status.PENDING, spare)

    spare.adapter_settings = provider.adapter_settings
    save_provider(spare)
    run_for(clock, 400, provider, spare, tick_s=50)
    assert (fresh(signed).provider, signed.status) == (spare, Status.READY)
