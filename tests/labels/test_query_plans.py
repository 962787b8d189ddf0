"""Each hint to the query planner in `labels/` has a test here, run on the SQL that the product really sends."""

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from tests.support.labels import claim, new_labels
from tests.support.query_plans import plan_of


def analyze():
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def test_a_claim_reads_a_new_backlog_in_index_order_without_sorting_it(provider, house):
    new_labels(house, 300)
    analyze()  # The statistics now say that no label is pending.
    new_labels(provider, 300)

    with transaction.atomic():  # The hint lasts until the end of the transaction.
        with CaptureQueriesContext(connection) as queries:
            assert claim(provider)
        plan = plan_of(queries, 'ORDER BY "labels_label"."priority"')

    assert "label_queue" in plan
    assert "Sort" not in plan
    assert "TEMP B-TREE" not in plan


@pytest.mark.skipif(connection.vendor != "sqlite", reason="The hint is for SQLite's planner.")
@pytest.mark.parametrize("model", ["label", "attempt", "void"])
def test_an_admin_list_reads_its_table_alone_and_does_not_sort_it(admin_client, house, model):
    new_labels(house, 3)

    with CaptureQueriesContext(connection) as queries:
        admin_client.get(f"/admin/labels/{model}/")

    assert plan_of(queries, f'ORDER BY "labels_{model}"."id" DESC') == f"SCAN labels_{model}"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a table this small whole.")
@pytest.mark.parametrize(
    ("query", "index", "count"),
    [
        ("outcome__exact=refused", "attempt_not_done", 0),
        ("call__exact=look_up", "attempt_not_buy", 0),
        ("unsettled__exact=1", "attempt_unsettled_by_id", 2),
        ("call__exact=buy", "SCAN", 2),
        ("provider__id__exact={provider}", "attempt_provider", 2),
        ("provider__id__exact={provider}&outcome__exact=refused", "attempt_not_done", 0),
        ("provider__id__exact={provider}&unsettled__exact=1", "attempt_unsettled_by_id", 2),
        ("provider__id__exact={provider}&q=nothing", "(label_id=?)", 0),
    ],
)
def test_a_rare_kind_of_attempt_is_found_by_an_index(admin_client, house, provider, query, index, count):
    new_labels(provider, 2)
    claim(provider)
    url = "/admin/labels/attempt/?" + query.format(provider=provider.pk)

    with CaptureQueriesContext(connection) as queries:
        found = admin_client.get(url).context["cl"].result_list

    assert len(found) == count
    assert index in plan_of(queries, 'ORDER BY "labels_attempt"."id" DESC')
