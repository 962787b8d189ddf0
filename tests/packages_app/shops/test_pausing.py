"""A pause also stops the jobs that are running."""

import pytest
from django.db import connection

from packages_app.models import Order, Shop, ShopSync, TrackingNotice
from tests.packages_app.shops.stand_ins.base import Call
from tests.packages_app.shops.steps import number, once, printed, sync, tell

pytestmark = pytest.mark.usefixtures("transactional_db", "house")


def pause():
    Shop.objects.update(paused=True)
    connection.close()  # This is the stand-in's thread.


def test_a_round_reads_no_more_and_the_shop_is_not_called_failing(stand_in, connect):
    connect(stand_in)
    count = len([stand_in.place() for _ in range(stand_in.page_size + 1)])
    seen = once(stand_in, Call.LIST, pause)
    sync()
    assert seen[seen.index(Call.LIST) :] == [Call.LIST]
    assert ShopSync.objects.values_list("failing_since", "succeeded_at", "tries").get() == (None, None, 0)

    Shop.objects.update(paused=False)
    sync()
    assert Order.objects.count() == count


def test_tracking_is_not_sent_until_the_shop_is_resumed(stand_in, connect):
    connect(stand_in)
    reference = stand_in.place()
    sync()
    [package] = printed(reference)
    once(stand_in, Call.READ, pause)
    tell()
    assert (stand_in.told(reference), TrackingNotice.objects.get().state) == ([], "waiting")

    Shop.objects.update(paused=False)
    tell()
    [text] = stand_in.told(reference)
    assert number(package) in text
