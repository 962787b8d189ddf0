import json
from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from packages_app.batches import staging
from packages_app.models import Batch, StagedRows, StoreJob
from packages_app.orders.rows import Row
from tests.packages_app.samples import details, shipment_input

pytestmark = pytest.mark.django_db(transaction=True)

# A staged row as the first release wrote it.
RELEASED_ROW = {
    "number": 1,
    "details": details("OLD") | {"customs": None, "quoted": None},
    "provider_id": None,
    "allow_duplicate": False,
    "items": [{"sku": "MUG", "description": "Mug", "quantity": 2, "value": "4.50"}],
    "shipping_method": "",
    "problems": {},
    "typed": {},
    "left_out_because": "",
    "earlier_id": None,
}


@pytest.fixture
def batch(house, sender):
    return Batch.objects.create(provider=house, sender=sender)


def test_an_upgrade_finishes_a_batch_that_was_partly_stored(batch):
    StagedRows.objects.create(batch=batch, count=1, rows_json=json.dumps({"language": "en", "rows": [RELEASED_ROW]}))
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    MigrationExecutor(connection).migrate([("packages_app", "0014_preferences_and_raw_values")])
    MigrationExecutor(connection).migrate(latest)

    assert staging.store_due() == 1
    package = batch.packages.get()
    assert (package.reference, package.problems, package.label_id is not None) == ("OLD", {}, True)
    assert not StoreJob.objects.exists()


def test_the_worker_takes_over_only_when_the_request_has_stopped(batch):
    staging.stage_rows(batch, [Row(number=1, shipment_input=shipment_input())])
    assert staging.store_due() == 0
    StoreJob.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    assert (staging.store_due(), batch.packages.count()) == (1, 1)


def test_a_batch_that_cannot_be_stored_keeps_its_rows_and_delays_no_other(batch, house, sender):
    other = Batch.objects.create(provider=house, sender=sender)
    for each in (batch, other):
        staging.stage_rows(each, [Row(number=1, shipment_input=shipment_input())])
        staging.store_in_background(each)
    batch.staged_rows.update(rows_json="{")
    staging.store_due()
    assert (other.packages.count(), batch.staged_rows.count()) == (1, 1)
    assert "JSONDecodeError" in StoreJob.objects.get().last_error


def test_staging_keeps_any_text_under_the_key_that_a_restore_reads(batch):
    text = "a\0b\ud800"
    row = Row(number=1, shipment_input=shipment_input(text), problems={text: text}, typed={"weight_g": text})
    staging.stage_rows(batch, [row])
    stored = json.loads(batch.staged_rows.get().rows_json)
    assert stored["rows"][0]["details"]["reference"] == text
    assert staging.store_next_chunk(batch) is False
    assert batch.packages.count() == 1
