"""A page that stops polling shows a state that really was, wherever among its queries the worker commits."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from django.db import DatabaseError, connection
from django.utils import timezone

from labels.models import PrintJob, Status
from packages_app.common.snapshot import snapshot
from packages_app.models import Package
from packages_app.packages import registration
from tests.packages_app.samples import shipment_input

pytestmark = pytest.mark.django_db(transaction=True)


def drawings(client, url, before, commit):
    """The page, once for each of its queries, with another connection committing just before that one."""
    with ThreadPoolExecutor(1) as worker:
        for place in count():
            before()
            queries = count()

            def interrupt(execute, *query, place=place, queries=queries):
                if next(queries) == place:
                    worker.submit(commit).result()
                return execute(*query)

            with connection.execute_wrapper(interrupt):
                yield client.get(url).text
            if next(queries) <= place:
                break
        worker.submit(lambda: connection.close()).result()


@pytest.mark.parametrize("part", ["", "boxes/"])
def test_a_label_that_is_sent_meanwhile_is_not_offered_again(house, bench, operator, part):
    url = registration.register(shipment_input()).get_absolute_url()
    operator.post(f"{url}print/")

    def put(state, printed_at):
        PrintJob.objects.update(state=state)
        Package.objects.update(printed_at=printed_at)

    for page in drawings(operator, url + part, lambda: put("waiting", None), lambda: put("sent", timezone.now())):
        assert "Ready to print" not in page
        assert "Print 1 label" not in page


def test_the_list_shows_a_label_that_came_meanwhile_or_asks_again(house, operator):
    registration.register(shipment_input())

    def put(status):
        return lambda: Package.objects.update(status=status)

    for page in drawings(operator, "/packages/?status=to_print", put(Status.PENDING), put(Status.READY)):
        assert "SO-1" in page or "every 2s" in page


def test_nothing_is_written_in_a_snapshot_and_writing_works_after_it(house, sender):
    registration.register(shipment_input())
    with pytest.raises(DatabaseError, match=r"read.?only"), snapshot():
        Package.objects.update(reference="lost")
    assert Package.objects.filter(reference="SO-1").update(reference="kept") == 1
