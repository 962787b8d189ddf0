import pytest

from labels import tracking
from labels.models import Tracking
from labels.providers.http.adapter import HttpAdapter
from labels.purchase import actions
from tests.support.labels import fresh, new_label, one_round
from tests.support.raw_server import RawServer

EVENTS = [
    {"at": "2027-01-01T08:00:00Z", "description": "Picked up", "place": "Austin"},
    {"at": "2027-01-02T08:00:00Z", "description": "Sorted", "place": "Dallas"},
]


@pytest.fixture
def carrier():
    def answer(request):
        request.reply(*((201, {"tracking_number": "T1"}) if request.body else server.news))

    with RawServer(answer) as server:
        server.news = 200, {"status": "in_transit", "events": EVENTS}
        yield server


@pytest.fixture
def label(make_provider, carrier, clock):
    label = new_label(make_provider("acme", carrier))
    one_round(label.provider)
    return fresh(label)


def after_a_day(clock):
    clock.shift(86_400)
    tracking.refresh_due()
    return Tracking.objects.get()


def test_scans_are_kept_through_an_outage_and_polling_stops_on_delivery(label, carrier, clock):
    known = after_a_day(clock)
    assert (known.stage, [scan["place"] for scan in known.scans]) == ("in_transit", ["Dallas", "Austin"])
    carrier.news = (503,)
    during = after_a_day(clock)
    assert (during.scans, during.checked_at, bool(during.last_error)) == (known.scans, known.checked_at, True)
    carrier.news = 200, {"status": "delivered", "events": EVENTS}
    assert (after_a_day(clock).stage, Tracking.objects.get().due_at) == ("delivered", None)


def test_tracking_waits_while_a_purchase_is_due(label, clock):
    new_label(label.provider, "A-2")
    assert after_a_day(clock).checked_at is None


def test_viewing_a_package_refreshes_its_tracking_only_when_stale(label):
    counts = []
    for _ in range(2):
        tracking.refresh_soon(label)
        counts.append(tracking.refresh_due())
    assert counts == [1, 0]


def test_a_return_paid_on_use_is_not_unused_postage_and_is_paid_once_scanned(label, carrier, clock, monkeypatch):
    monkeypatch.setattr(HttpAdapter, "refund_days", 30)
    label.pay_on_use = True
    label.save()
    carrier.news = 200, {"status": "pre_transit", "events": []}
    for _ in range(4):
        after_a_day(clock)
    assert (tracking.unused().exists(), fresh(label).pay_on_use) == (False, True)
    carrier.news = 200, {"status": "in_transit", "events": []}
    after_a_day(clock)
    assert not fresh(label).pay_on_use


def test_a_label_that_no_carrier_scanned_is_listed_until_its_refund_lapses(label, carrier, clock, monkeypatch):
    monkeypatch.setattr(HttpAdapter, "refund_days", 5)
    carrier.news = 200, {"status": "pre_transit", "events": []}
    listed = [after_a_day(clock) and tracking.unused().count() for _ in range(6)]
    assert listed == [0, 0, 1, 1, 0, 0]
    clock.shift(-2 * 86_400)
    actions.cancel(label, "ada")
    assert not tracking.unused().exists()
