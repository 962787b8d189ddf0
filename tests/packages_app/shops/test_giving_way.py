import pytest
from django.db import connection

from fallback_worker import tasks
from labels import clock
from labels.models import Label
from labels.providers.transport import Transport
from labels.purchase import queue
from packages_app.models import TrackingNotice
from packages_app.shops import notifying
from tests.packages_app.shops.steps import printed, sync, tell
from tests.support.labels import claim, new_label


def test_notices_counting_and_indexing_give_way_to_a_backlog_that_drains(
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
    for module in (notifying, tasks):
        monkeypatch.setattr(module, "is_draining", lambda _now: queue.is_draining(now))

    tell()
    assert TrackingNotice.objects.filter(sent_at=None).count() == 2
    assert not tasks.count_postage.has_work()
    assert not tasks.index_words.has_work()

    Label.objects.update(lease_until=None)
    tell()
    assert not TrackingNotice.objects.filter(sent_at=None).exists()
    assert tasks.count_postage.has_work()
    assert tasks.index_words.has_work()


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no pool of connections.")
def test_no_database_connection_is_held_while_a_shop_answers(transactional_db, house, woo, connect, monkeypatch):
    connect(woo)
    reference = woo.place()
    was_held, request = [], Transport.request

    def watched(*arguments, **options):
        was_held.append(connection.connection is not None)
        return request(*arguments, **options)

    monkeypatch.setattr(Transport, "request", watched)
    sync()
    printed(reference)
    tell()
    assert woo.told(reference)
    assert set(was_held) == {False}
