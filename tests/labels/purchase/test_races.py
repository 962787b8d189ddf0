"""Whoever waited for a lock must see what its holder committed. PostgreSQL rereads only the locked row of a join."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from labels import clock
from labels.models import Label, Status
from labels.purchase import actions, voids
from labels.purchase.changes import Changes
from labels.purchase.cycle import record_and_claim
from labels.purchase.provider_changes import save_provider
from labels.resilience import permits
from labels.resilience.guards import lock_health
from tests.support.labels import claim, fresh, new_label, one_round
from tests.support.raw_server import RawServer


def run_behind_lock(holder, waiter):
    def wait():
        with contextlib.closing(connection):
            return waiter()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            holder()
            waiting = pool.submit(wait)
            time.sleep(0.3)
        return waiting.result()


def test_a_cycle_that_waited_for_an_admins_save_uses_the_new_settings(provider):
    new_label(provider)
    provider.paused = True
    assert run_behind_lock(lambda: save_provider(provider), lambda: claim(provider)) == []


def test_a_label_can_be_cancelled_while_it_moves_to_the_fallback(make_provider, provider, sandbox):
    label, spare = new_label(provider), make_provider("spare", sandbox)

    def move():
        changes = Changes(clock.now())
        changes.move(*changes.lock(Label.objects.all()), provider, spare)
        changes.save()

    run_behind_lock(move, lambda: actions.cancel(label, "admin"))
    assert (fresh(label).status, label.provider) == (Status.CANCELLED, spare)


def test_renewing_leases_does_not_wait_for_a_label_that_a_person_holds(provider):
    if not connection.features.has_select_for_update:
        pytest.skip("SQLite has no row locks.")
    held, free = new_label(provider), new_label(provider)
    calls = claim(provider)
    Label.objects.update(lease_until=None)

    run_behind_lock(
        lambda: Changes(clock.now()).lock(Label.objects.filter(pk=held.pk)),
        lambda: record_and_claim(provider.pk, in_flight=calls, claim=False),
    )

    assert (fresh(held).lease_until is None, fresh(free).lease_until is None) == (True, False)


def test_a_void_never_sends_the_old_api_key_to_a_new_url(provider, monkeypatch):
    label = new_label(provider)
    one_round(provider)
    actions.cancel(label, "admin")

    def admin_gets_there_first(provider_id):
        provider.url, provider.api_key = elsewhere.url, "new-key"
        save_provider(provider)
        return lock_health(provider_id)

    monkeypatch.setattr(permits, "lock_health", admin_gets_there_first)
    with RawServer(lambda request: request.reply(204)) as elsewhere:
        voids.send_due()
    assert (elsewhere.requests, label.voids.get().state) == ([], "by_hand")
