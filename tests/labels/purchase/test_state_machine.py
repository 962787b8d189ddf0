"""Faults, crashes, stalls, clock steps and people's actions in any order, judged by the carriers' ledgers."""

import contextlib
import random

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from fallback_worker.clock_steps import repair_step_back
from labelkeep.sandbox import Fault, Sandbox
from labels import real_time
from labels.models import CallKind, Health, Label, Outcome, Provider, Status, Void
from labels.purchase import actions, moving, voids
from labels.purchase.calls import LabelCall, perform
from labels.purchase.provider_changes import save_provider
from packages_app.models import Package
from packages_app.packages import actions as package_actions
from packages_app.packages import editing
from packages_app.packages.registration import store
from packages_app.packages.senders import save_sender
from tests.packages_app.samples import SENDER, shipment_input
from tests.support.labels import claim, one_round, record

TRAITS = {
    "keyed": {"idempotent": True, "lookup": False},
    "askable": {"idempotent": False, "lookup": True},
    "both": {"idempotent": True, "lookup": True},
    "mute": {"idempotent": False, "lookup": False},
    "cart": {"idempotent": True, "lookup": True},  # It reserves and completes too.
}
providers = st.sampled_from(list(TRAITS))
faults = st.sampled_from([fault for fault in Fault if fault != Fault.HANG])
waits = st.sampled_from([0, 3, 11, 70, 200, 1000, 3 * 86_400])
steps = st.sampled_from([-86_400, -3600, -30, 180, 3600])
acts = st.sampled_from(["edit", "retry", "cancel", "decide"])
picks = st.integers(0, 50)


class Warehouse(RuleBasedStateMachine):
    def __init__(self, carriers, clock, run):
        super().__init__()
        random.seed(run)
        self.carriers, self.clock, self.run = carriers, clock, run
        self.references = []
        self.cancelled = set()
        self.unsent = []  # Claimed by a process that has stalled or died.
        self.unrecorded = []  # Sent by such a process, and not recorded.
        self.charges = []  # Accepted by a carrier that has not sold them yet, each with the real time when it will.

    def provider(self, name):
        return Provider.objects.get(name=name)

    def labels(self):
        """Each package's current label."""
        return Label.objects.filter(reference__in=self.references, successor=None).order_by("pk")

    def pick(self, number):
        return Package.objects.get(reference=self.references[number % len(self.references)])

    def sales(self, reference):
        return [
            sale for carrier in self.carriers.values() for sale in carrier.ledger.sales if sale.reference == reference
        ]

    def send(self, call, fault):
        carrier = self.carriers[call.provider.name]
        carrier.script(fault)
        result = perform(call)
        carrier._carrier.scripted.clear()  # It is left over unless a purchase arrived.
        return result

    @initialize(names=st.lists(providers, min_size=1, max_size=6))
    def start(self, names):
        for name in names:
            self.register(name)

    @rule(name=providers)
    def register(self, name):
        self.references.append(f"{self.run}-{len(self.references)}")
        store(shipment_input(self.references[-1]), provider=self.provider(name))

    @rule(
        after=waits,
        met=st.lists(faults, min_size=1, max_size=4),
        end=st.sampled_from(["record", "record", "unsent", "unrecorded", "charged late"]),
    )
    def work(self, after, met, end):
        self.time_passes(after)
        calls = [call for name in TRAITS for call in claim(self.provider(name))]
        if end == "unsent":
            self.unsent += calls
            return
        for number, call in enumerate(calls):
            if end == "charged late" and self.is_purchase(call):
                result = self.send_to_be_charged_late(call)
            else:
                result = self.send(call, met[number % len(met)])
            if end == "unrecorded":
                self.unrecorded.append(result)
            else:
                record(call.provider, [result])

    def is_purchase(self, call):
        return isinstance(call, LabelCall) and call.attempt.call == CallKind.BUY

    def send_to_be_charged_late(self, call):
        """The connection drops. Until the sale, which is within `settle_s`, the carrier denies having it."""
        result = self.send(call, Fault.DROP)
        if result.outcome == Outcome.IN_DOUBT:
            self.charges.append((real_time.reading() + call.provider.settle_s - 10, call))
        return result

    @rule(fault=faults)
    def stalled_processes_wake(self, fault):
        for result in self.unrecorded + [self.send(call, fault) for call in self.unsent]:
            record(result.call.provider, [result])
        self.crash()

    @rule()
    def crash(self):
        self.unsent, self.unrecorded = [], []

    @rule(seconds=waits)
    def time_passes(self, seconds):
        self.clock.shift(seconds)
        now = real_time.reading()
        for call in [call for at, call in self.charges if at <= now]:
            name, label = call.provider.name, call.label
            key = label.draft.get("cart", str(label.key))
            self.carriers[name].ledger.sell(key, label.frozen_shipment, once=TRAITS[name]["idempotent"])
        self.charges = [(at, call) for at, call in self.charges if at > now]

    @rule(seconds=steps, noticed=st.booleans(), met=faults)
    def the_clock_is_set(self, seconds, noticed, met):
        if self.unsent:  # Their own stopwatches read the monotonic clock, which this test cannot move.
            self.stalled_processes_wake(met)
        self.clock.step(seconds)
        if noticed:
            repair_step_back()
        self.work(0, [met], "record")

    @rule(name=providers, seconds=steps)
    def the_clock_is_set_while_a_carrier_is_charging(self, name, seconds):
        self.register(name)
        self.work(0, [Fault.NONE], "charged late")
        self.the_clock_is_set(seconds, noticed=True, met=Fault.NONE)
        self.work(0, [Fault.NONE], "record")

    @rule(name=providers)
    def outage_begins_or_ends(self, name):
        self.carriers[name].switches.down ^= True

    @rule(pick=picks, action=acts, name=providers)
    def a_person_acts(self, pick, action, name):
        self.act(self.pick(pick), action, name)

    @rule(pick=picks, first=acts, second=acts, name=providers, between=st.none() | faults)
    def two_people_act_on_what_both_saw(self, pick, first, second, name, between):
        one, other = self.pick(pick), self.pick(pick)
        self.act(one, first, name)
        if between:
            self.work(0, [between], "record")
        self.act(other, second, name)

    def act(self, package, action, name):
        """`package` is as the person saw it, which may be out of date."""
        with contextlib.suppress(actions.NotPossible):
            if action == "edit":
                given = shipment_input(package.reference, street1=f"{random.randrange(1, 10**4)} Elm St")
                choices = {"provider": self.provider(name), "sender": package.sender}
                editing.fix(package, given, label_id=package.label_id, actor="ada", **choices)
            elif action == "cancel":
                package_actions.cancel_or_void(package, "ada")
                self.cancelled.add(package.reference)
            else:
                with package_actions.current_label(package) as label:
                    actions.retry_now(label, "ada") if action == "retry" else self.decide_truthfully(label)

    def decide_truthfully(self, label):
        if any(call.label.reference == label.reference for _, call in self.charges):
            return  # Nobody can tell yet.
        if sales := self.sales(label.reference):
            actions.decide_bought(label, sales[0].tracking_number, self.label_pdf, "ada")
        else:
            actions.decide_not_bought(label, "ada")

    @rule(source=providers, other=providers, change=st.sampled_from(["move", "fallback", "pause", "url", "same url"]))
    def an_admin_acts(self, source, other, change):
        provider = self.provider(source)
        if change == "move":
            moving.move(provider.labels.all(), self.provider(other), "admin")
        elif change == "fallback":
            provider.fallback = None if source == other else self.provider(other)
        elif change == "pause":
            provider.paused ^= True
        else:
            url = self.carriers[source].url
            provider.url = url.replace("127.0.0.1", "localhost") if provider.url == url else url
        save_provider(provider, same_account=change == "same url")

    @invariant()
    def nothing_is_bought_twice(self):
        assert all(len(self.sales(reference)) <= 1 for reference in self.references)

    def teardown(self):
        try:
            self.recover()
            self.nothing_is_bought_twice()
            for label in self.labels():
                self.check_is_finished(label)
            assert self.labels().count() == len(self.references)
        finally:
            Package.objects.all().delete()
            Label.objects.all().delete()

    def recover(self):
        for name, carrier in self.carriers.items():
            carrier.switches.down = False
            provider = self.provider(name)
            provider.paused, provider.fallback = False, None
            save_provider(provider)
        self.time_passes(200)
        for _ in range(30):
            unfinished = [label for label in self.labels() if label.is_unfinished]
            if not unfinished and not Void.objects.filter(state="waiting").exists():
                return
            self.time_passes(1000)
            repair_step_back()
            for name in TRAITS:
                while one_round(self.provider(name)):
                    pass
            voids.send_due()
            for label in self.labels().filter(status=Status.NEEDS_ATTENTION):
                with contextlib.suppress(actions.NotPossible):
                    self.decide_truthfully(label) if label.awaits_decision else actions.retry_now(label, "ada")

    def check_is_finished(self, label):
        sales = self.sales(label.reference)
        if label.status == Status.VOIDED and not label.tracking_number:  # Voided between its payment and its making.
            assert [sale.key for sale in sales] == [label.draft["cart"]]
        else:
            assert [sale.tracking_number for sale in sales] == ([label.tracking_number] if label.is_bought else [])
        if label.reference not in self.cancelled:
            assert (label.status, sales[0].voided) == (Status.READY, False)
        elif sales:
            assert label.status == Status.VOIDED
            assert sales[0].voided or label.voids.get().state == Void.State.BY_HAND
        else:
            assert label.status == Status.CANCELLED


@pytest.mark.timeout(600)
def test_no_label_is_lost_or_bought_twice(make_provider, clock, label_pdf, cart_kind):
    with contextlib.ExitStack() as running:
        carriers = {
            name: running.enter_context(Sandbox(delivers="url" if name == "both" else "number", **traits))
            for name, traits in TRAITS.items()
        }
        for name, traits in TRAITS.items():
            make_provider(name, carriers[name], kind=cart_kind if name == "cart" else "http", **traits)
        save_sender(SENDER)
        runs = iter(range(10**6))

        def new_warehouse():
            Provider.objects.update(fallback=None, paused=False)
            Health.objects.all().delete()
            for provider in Provider.objects.all():
                Health.objects.create(provider=provider)
                Provider.objects.filter(pk=provider.pk).update(url=carriers[provider.name].url)
            warehouse = Warehouse(carriers, clock, next(runs))
            warehouse.label_pdf = label_pdf
            return warehouse

        options = {"derandomize": True, "database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}
        options["phases"] = [Phase.generate]  # Shrinking a failure would take longer than the whole suite.
        run_state_machine_as_test(new_warehouse, settings=settings(max_examples=16, stateful_step_count=40, **options))
