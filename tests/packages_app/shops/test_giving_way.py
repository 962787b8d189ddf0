from labels import clock
from labels.models import Label
from labels.purchase import queue
from packages_app.models import TrackingNotice
from packages_app.shops import notifying
from tests.packages_app.shops.steps import printed, sync, tell
from tests.support.labels import claim, new_label


def test_notices_give_way_to_a_backlog_that_drains(
    transactional_db, house, woo, connect, make_provider, sandbox, monkeypatch
):
    connect(woo)
    references = [woo.place() for _ in range(3)]
    sync()
    printed(*references)
    provider = make_provider("acme", sandbox)
    new_label(provider)
    claim(provider)
    now = clock.now()
    Label.objects.exclude(bought_at=None).update(bought_at=now)
    monkeypatch.setattr(queue, "DRAINING_PER_S", 2)
    monkeypatch.setattr(notifying, "is_draining", lambda _now: queue.is_draining(now))

    tell()
    assert TrackingNotice.objects.filter(sent_at=None).count() == 2

    Label.objects.update(lease_until=None)
    tell()
    assert not TrackingNotice.objects.filter(sent_at=None).exists()
