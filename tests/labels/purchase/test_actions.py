import pytest

from labelkeep.sandbox import Fault
from labels.models import Label, Status, Void
from labels.purchase import actions, voids
from labels.purchase.calls import perform
from tests.support.labels import claim, fresh, new_label, one_round, purchases_sent, record, run_for, shipment
from tests.support.product import wait_until
from tests.support.raw_server import RawServer


def test_a_cancelled_label_is_never_sent(provider, sandbox):
    label = new_label(provider)
    actions.cancel(label, "ada")
    assert (label.status, one_round(provider), label.events.last().actor) == (Status.CANCELLED, [], "ada")


@pytest.mark.parametrize(
    ("fault", "status"),
    [(Fault.NONE, Status.VOIDED), (Fault.UNAVAILABLE, Status.CANCELLED), (Fault.REFUSED, Status.CANCELLED)],
)
def test_a_cancel_during_the_call_takes_effect_when_it_ends(provider, sandbox, fault, status):
    sandbox.script(fault)
    label = new_label(provider)
    [call] = claim(provider)
    actions.cancel(label, "ada")
    assert label.status == Status.PENDING
    record(provider, [perform(call)])
    assert fresh(label).status == status


def test_an_edit_replaces_the_label_only_once(provider, sandbox):
    label = new_label(provider)
    stale = Label.objects.get(pk=label.pk)
    successor = actions.replace(label, shipment(weight_g=900), provider, "ada")
    with pytest.raises(actions.NotPossible):
        actions.replace(stale, shipment(weight_g=700), provider, "bo")
    one_round(provider)
    assert (label.status, fresh(successor).status, successor.replaces) == (Status.CANCELLED, Status.READY, label)
    assert [sale.shipment["weight_g"] for sale in sandbox.ledger.sales] == [900]


def test_retry_now_does_not_send_a_label_that_is_in_flight(provider, sandbox):
    label = new_label(provider)
    claim(provider)
    actions.retry_now(label, "ada")
    assert claim(provider) == []


def test_retry_now_probes_an_open_circuit_at_once(provider, sandbox, clock):
    sandbox.switches.down = True
    label = new_label(provider)
    run_for(clock, 100, provider)
    sandbox.switches.down = False
    actions.retry_now(label, "ada")
    run_for(clock, 1, provider)
    assert fresh(label).status == Status.READY


def test_a_void_waits_out_an_outage(provider, sandbox, clock):
    label = new_label(provider)
    one_round(provider)
    sandbox.switches.down = True
    actions.cancel(label, "ada")
    voids.send_due()
    assert (label.status, Void.objects.get().state) == (Status.VOIDED, "waiting")
    sandbox.switches.down = False
    clock.shift(300)
    voids.send_due()
    assert (Void.objects.get().state, sandbox.ledger.sales[0].voided, purchases_sent(sandbox)) == ("done", True, 1)


def test_a_system_with_no_void_leaves_it_to_a_person(make_provider):
    with RawServer(lambda request: request.reply(200 if request.body else 405, {"tracking_number": "T1"})) as raw:
        provider = make_provider("acme", raw)
        label = new_label(provider)
        one_round(provider)
        actions.cancel(label, "ada")
        voids.send_due()
    assert Void.objects.values_list("state", "due_at").get() == ("by_hand", None)


def test_a_house_label_is_voided_with_no_call(house):
    label = new_label(house)
    actions.cancel(label, "ada")
    assert (label.status, Void.objects.count()) == (Status.VOIDED, 0)


def test_an_uploaded_file_makes_a_bought_label_ready(make_provider, label_pdf):
    with RawServer(lambda request: request.reply(201, {"tracking_number": "T1", "label_url": "/later"})) as raw:
        provider = make_provider("acme", raw)
        label = new_label(provider)
        one_round(provider)
    actions.supply_file(label, label_pdf, "ada")
    assert (label.status, bytes(label.file.content)) == (Status.READY, label_pdf)


def test_a_hanging_provider_does_not_hold_up_anothers_voids(make_provider, provider, sandbox):
    def answer(request):
        if request.command == "DELETE":
            wait_until(lambda: sandbox.ledger.sales[0].voided, 10)
        request.reply(200, {"tracking_number": "T1"})

    with RawServer(answer) as raw:
        for each in (make_provider("hanging", raw), provider):
            label = new_label(each)
            one_round(each)
            actions.cancel(label, "ada")
        voids.send_due()
    assert list(Void.objects.values_list("state", "tries")) == [("done", 1)] * 2
