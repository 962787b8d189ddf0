"""The status queries are shaped for the planner, so that they never read a whole large table."""

import re

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from labelkeep.status import delayed_labels, hourly_stats

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL scans tables that are this small")


def test_the_hourly_stats_read_only_recent_attempts_and_events(db):
    cache.clear()
    with CaptureQueriesContext(connection) as queries:
        hourly_stats.last_day(timezone.now())
    cache.clear()

    with connection.cursor() as cursor:
        attempts, events = (str(cursor.execute(f"EXPLAIN QUERY PLAN {each['sql']}").fetchall()) for each in queries)
    assert re.search(r"SEARCH labels_attempt .*started_at>", attempts)
    assert "SEARCH labels_event USING INTEGER PRIMARY KEY (rowid>?)" in events


def test_the_banner_looks_up_delayed_packages_by_id_and_not_among_all_ready_ones(db):
    assert "SEARCH packages_app_package USING INTEGER PRIMARY KEY" in delayed_labels.unprinted().explain()
