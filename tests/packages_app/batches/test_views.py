import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from packages_app.models import Package
from tests.packages_app.batches.api_calls import upload
from tests.packages_app.batches.pages import HEADER, line, pages_of, run_batch

pytestmark = pytest.mark.usefixtures("house")


@pytest.fixture
def bad_row(api):
    """The pages leave a bad row in the queue. The API makes a package of it."""
    upload(api, "batches", "\n".join([HEADER, line(1), line(2, weight="heavy")]), default_country="US")
    return Package.objects.get(label=None)


def statuses():
    return list(Package.objects.order_by("row").values_list("status", flat=True))


def test_a_bad_row_has_a_page_a_place_in_each_list_and_a_ticket(operator, bad_row):
    for url in (bad_row.get_absolute_url(), "/packages/", bad_row.batch.get_absolute_url()):
        assert "<strong>Weight:</strong>" in operator.get(url).text
    assert "1 needs attention" in operator.get("/batches/").text
    [ticket] = pages_of(operator.get(f"/batches/{bad_row.batch_id}/tickets.pdf"))
    assert "SO-2" in ticket


def test_a_bad_row_opens_with_its_cell_and_problem_and_is_sent_again(operator, bad_row):
    url = f"/packages/{bad_row.pk}/fix/?batch"
    form = operator.get(url).context["form"]
    assert (form["weight"].value(), list(form.errors)) == ("heavy", ["weight"])
    typed = {field.name: field.value() or "" for field in form} | {"weight": "1 kg"}
    assert operator.post(url, typed)["Location"] == bad_row.batch.get_absolute_url()
    assert statuses() == ["ready", "ready"]


@pytest.mark.parametrize("url", ["/packages/{row.pk}/cancel/", "/batches/{row.batch_id}/cancel/"])
def test_cancelling_a_bad_row_or_the_rest_leaves_what_is_ready(operator, bad_row, url):
    url = url.format(row=bad_row)
    assert "cannot be undone" in operator.get(url).text
    assert operator.post(url, follow=True).status_code == 200
    assert statuses() == ["ready", "cancelled"]


def test_a_poll_takes_the_same_queries_at_any_size_and_sends_nothing_new_twice(operator):
    counts = []
    for numbers in (range(2), range(10, 130)):
        url = run_batch(operator, *map(line, numbers)).get_absolute_url()
        with CaptureQueriesContext(connection) as queries:
            version = operator.get(url).context["version"]
        counts.append(len(queries))
        assert operator.get(url, {"seen": version}).status_code == 204
    assert counts[0] == counts[1]


def test_new_results_are_given_once_and_all_results_always(operator, bad_row):
    def references(**which):
        return operator.post(f"/batches/{bad_row.batch_id}/results/", {"kind": "csv", **which}).text.count("SO-")

    assert [references(which="new"), references(which="new"), references()] == [1, 0, 2]
