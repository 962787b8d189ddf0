"""Two actions on one package. They overlap only on PostgreSQL; on SQLite the second waits for the first."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from labels.models import Label
from labels.purchase.actions import locked_label
from packages_app.batches import queueing
from packages_app.bench import printouts
from packages_app.bench.options import PrintOptions
from packages_app.models import Batch, Bench, Package
from packages_app.packages import actions, registration
from packages_app.packages.reshipping import AlreadyReshipped
from tests.packages_app.orders.samples import queue
from tests.packages_app.packages.test_actions import fix
from tests.packages_app.samples import details, shipment_input


def overlapping(first, second, then=lambda: None):
    """`second` starts while the transaction of `first` is open. That one goes on to `then`, and commits."""

    def run_second():
        with contextlib.closing(connection):
            return second()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            result = pool.submit(run_second)
            time.sleep(0.2)
            then()
        return result.result()


@pytest.mark.parametrize(
    "cancel", [actions.cancel, lambda package, actor: actions.cancel_unfinished(Package.objects.all(), actor)]
)
def test_a_cancel_that_waited_for_a_fix_cancels_the_new_label(sender, provider, cancel):
    package = registration.store(shipment_input())

    overlapping(lambda: fix(package, street1="92 Church St"), lambda: cancel(package, "bo"))

    assert list(Label.objects.values_list("status", flat=True)) == ["cancelled"] * 2


def test_a_print_that_meets_a_void_prints_nothing(transactional_db, sender, house):
    package = registration.store(shipment_input())

    def lock_the_label():
        with locked_label(package.label, "bo"):
            pass

    printed = overlapping(
        lock_the_label,
        lambda: printouts.print_papers("label", [package.pk], PrintOptions(Bench(), "olga")),
        then=lambda: actions.void(package, "bo"),
    )

    assert (printed, Package.objects.get().status) == ([], "voided")


def test_two_people_reship_one_package(transactional_db, sender, house):
    old = registration.store(shipment_input(""))
    actions.void(old, "bo")

    def reship():
        registration.store(shipment_input(""), in_place_of=old)

    with pytest.raises(AlreadyReshipped):
        overlapping(reship, reship)


def test_a_batch_that_meets_single_requests_skips_their_references(sender, provider):
    batch = Batch.objects.create(provider=provider, sender=sender)
    queue(batch, *map(details, "ABC"))

    overlapping(
        lambda: registration.store(shipment_input("B")),
        lambda: queueing.store_next_chunk(batch),
        then=lambda: registration.store(shipment_input("A")),
    )

    assert list(batch.packages.values_list("reference", flat=True)) == ["C"]
