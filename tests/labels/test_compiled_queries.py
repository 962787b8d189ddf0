from datetime import timedelta

import pytest
from django.utils import timezone

from labels.compiled_queries import LIST_STEP, compiled
from labels.models import Label, Provider
from tests.support.labels import new_labels, paused_provider

COUNT = LIST_STEP + 2


@pytest.fixture
def labels(db):
    return new_labels(paused_provider("acme"), COUNT)


def waiting(ids, before, *, limit):
    return Label.objects.filter(status="pending", pk__in=ids, created_at__lt=before).order_by("-pk")[:limit]


def test_it_gives_what_the_queryset_gives(labels):
    query, later = compiled(waiting), timezone.now() + timedelta(hours=1)
    for length, limit in [(1, 5), (3, 5), (3, 2), (LIST_STEP, 50), (COUNT, 50)]:
        ids = [label.pk for label in labels[:length]]
        found, expected = query(ids, later, limit=limit), waiting(ids, later, limit=limit)
        assert len(found) == min(length, limit)
        assert [vars(each) | {"_state": None} for each in found] == [vars(each) | {"_state": None} for each in expected]
    assert query(ids, later - timedelta(hours=2), limit=50) == []


def test_it_is_built_once_and_a_value_stays_a_value(labels):
    builds = []

    @compiled
    def keys(reference, other_key):
        builds.append(1)
        return Label.objects.filter(reference=reference).exclude(key=other_key).values_list("key")

    assert keys("A-0", labels[1].key) == [(labels[0].key,)]
    assert keys("A-1", labels[1].key) == keys("%s' OR 1=1 --", labels[1].key) == []
    assert len(builds) == 1


def test_each_call_gets_its_own_arguments_and_the_rows_as_they_are_now(db):
    builds = []

    def build(kind, name):
        builds.append(kind)
        return Provider.objects.filter(name=name, archived=False, kind=kind)

    find = compiled(build)
    assert find("http", "100% 'sure'") == []
    Provider.objects.create(name="other", kind="http")
    made = Provider.objects.create(name="100% 'sure'", kind="http", api_key="secret")

    [found] = find("http", "100% 'sure'")

    assert (found, found.api_key, found.account) == (made, "secret", made.account)
    assert find("house", "other") == []
    assert len(builds) == 1


def test_related_rows_come_with_the_same_query(labels, django_assert_num_queries):
    query = compiled(
        lambda pk: (
            Label.objects.filter(pk=pk).select_related("provider", "tracking").only("key", "provider", "tracking")
        )
    )
    with django_assert_num_queries(1):
        [found] = query(labels[1].pk)
        assert (found.key, found.provider.name, hasattr(found, "tracking")) == (labels[1].key, "acme", False)
