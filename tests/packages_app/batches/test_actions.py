import pytest

from labels.models import Label
from packages_app.batches import actions, queueing, results
from packages_app.batches.progress import progress_of
from packages_app.models import Package
from packages_app.packages import registration
from packages_app.packages.actions import cancel_or_void
from packages_app.packages.duplicates import Duplicate
from tests.packages_app.orders.samples import buy, order_for, rows
from tests.packages_app.samples import at_once, details, shipment_input


@pytest.fixture
def start(sender, house):
    return lambda *packages: actions.import_and_buy(actions.new_batch("olga"), rows(*packages), "api")


@pytest.fixture
def half_stored(sender, house, monkeypatch):
    monkeypatch.setattr(queueing, "ORDERS_PER_CHUNK", 2)
    return buy(*(order_for(f"R{number}") for number in range(7)), wait=0, finish_in_background=True)


def fix(package, house, **changes):
    options = {"provider": house, "sender": package.sender, "allow_duplicate": False, "actor": "olga"} | changes
    return registration.correct(package, shipment_input(package.reference, name="Bo Marsh"), label_id=None, **options)


def test_workers_finish_a_batch_that_its_request_left_and_store_each_row_once(half_stored, transactional_db):
    progress = progress_of(half_stored)
    assert (progress.total, progress.counts["ready"], progress.counts["pending"]) == (7, 2, 5)
    at_once(3, lambda _: queueing.store_due())
    assert list(half_stored.packages.order_by("row").values_list("row", "status")) == [
        (n, "ready") for n in range(1, 8)
    ]
    assert not half_stored.skipped.exists()


def test_queued_orders_are_cancelled_too(half_stored, transactional_db):
    actions.cancel_rest(half_stored, "olga")
    queueing.store_due()
    assert (Label.objects.count(), half_stored.packages.filter(status="cancelled").count()) == (2, 5)


def test_a_bad_row_gets_one_label_however_often_its_fix_is_sent(start, house, transactional_db):
    start(details("A", postal_code=""))
    copies = [Package.objects.get() for _ in range(4)]
    fixed = at_once(4, lambda number: fix(copies[number], house))
    assert ({package.status for package in fixed}, Label.objects.count()) == ({"ready"}, 1)
    assert Package.objects.get().problems == {}


def test_a_duplicate_row_is_bought_only_on_purpose(start, house):
    start(details("A"), details("A", name="Bo Marsh"))
    with pytest.raises(Duplicate):
        fix(Package.objects.get(row=2), house)
    assert fix(Package.objects.get(row=2), house, allow_duplicate=True).status == "ready"


def test_new_results_are_those_that_became_ready_or_voided_since_the_last(start, house):
    batch = start(details("A"), details("B", postal_code=""))

    def new():
        lines = results.render_results(results.export(batch, "olga", only_new=True), "csv").decode().splitlines()[1:]
        return [(line.split('"')[1], line.split('"')[9]) for line in lines]

    assert (new(), new()) == ([("A", "ready")], [])
    fix(Package.objects.get(row=2), house)
    cancel_or_void(Package.objects.get(row=1), "olga")
    assert new() == [("A", "voided"), ("B", "ready")]
