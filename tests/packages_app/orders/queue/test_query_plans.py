"""The list's queries are shaped so that they never read every order."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from packages_app.models import Upload
from packages_app.orders import actions
from packages_app.orders.queue.filters import SORT_COLUMNS
from tests.packages_app.orders.samples import order_for
from tests.support.query_plans import plan_of

pytestmark = pytest.mark.usefixtures("house", "sender")


def plan_of_selection(client, url, *fragments):
    if connection.vendor == "postgresql":  # The choices that it makes for large tables.
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_nestloop = off")
    with CaptureQueriesContext(connection) as queries:
        client.get(url)
    return plan_of(queries, '"column_0"', *fragments)


def test_a_preview_reads_only_its_own_stretch_of_orders(operator):
    upload = Upload.objects.create(title="orders.csv", is_imported=True)
    for row in (1, 2):
        upload.rows.create(row=row, outcome="new", order=order_for(f"A{row}"))

    plan = plan_of_selection(operator, upload.get_absolute_url())

    if connection.vendor == "postgresql":
        assert any("Index Cond" in step and "(id >= " in step for step in plan.splitlines())
    else:
        assert "upload_row_order (upload_id=?" in plan.splitlines()[0]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL chooses by statistics.")
def test_a_finished_tab_reads_only_its_latest_orders(operator, monkeypatch):
    monkeypatch.setattr("packages_app.orders.queue.listing.RECENT_FINISHED", 1)
    actions.cancel([order_for("A").pk, order_for("B").pk])

    assert "(status=? AND id>? AND id<?)" in plan_of_selection(operator, "/orders/?status=cancelled", "BETWEEN")
    assert "(source=? AND status=? AND id>? AND id<?)" in plan_of_selection(
        operator, "/orders/?status=cancelled&source=file", "BETWEEN"
    )


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL chooses by statistics.")
@pytest.mark.parametrize("query", ["", "only=due&box=1&provider=1&sender=1", *(f"sort={by}" for by in SORT_COLUMNS)])
def test_the_orders_to_ship_are_read_from_an_index_alone(operator, query):
    with CaptureQueriesContext(connection) as queries:
        operator.get(f"/orders/?{query}")
    plans = [plan_of([each]) for each in list(queries) if '"column_0"' in each["sql"]]

    assert any("COVERING INDEX order_without_problems" in plan for plan in plans)
