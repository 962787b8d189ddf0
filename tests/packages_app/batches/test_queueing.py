from datetime import timedelta

import pytest
from django.utils import timezone

from packages_app.batches import actions, queueing
from packages_app.models import Order, StoreJob
from tests.packages_app.orders.samples import order_for, queue
from tests.packages_app.samples import details


@pytest.fixture
def batch(sender, house, transactional_db):
    batch = actions.new_batch("olga")
    queue(batch, details())
    return batch


def test_the_worker_leaves_a_batch_to_its_request_until_that_falls_silent(batch):
    assert queueing.store_due() == 0
    StoreJob.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    assert (queueing.store_due(), batch.packages.count()) == (1, 1)
    assert not StoreJob.objects.exists()


def test_a_batch_that_cannot_be_stored_holds_up_no_other(batch):
    other = actions.new_batch("olga")
    queue(other, details("SO-2"))
    Order.objects.filter(reference="SO-1").update(source_state="unheard of")
    for each in (batch, other):
        queueing.store_in_background(each)
    queueing.store_due()
    assert (other.packages.count(), batch.queued_orders.count()) == (1, 1)
    assert "ValueError" in StoreJob.objects.get().last_error


def test_an_order_that_is_cancelled_while_it_is_queued_is_not_bought(batch):
    order_for(state="cancelled")
    queueing.store_next_chunk(batch)
    assert (batch.packages.count(), batch.skipped.count(), Order.objects.get().status) == (0, 1, "cancelled")
