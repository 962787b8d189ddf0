from datetime import timedelta

import pytest
from django.utils import timezone

from labels.compiled_query import LIST_STEP, CompiledQuery
from labels.models import Label
from tests.support.labels import new_labels, paused_provider

COUNT = LIST_STEP + 2


@pytest.fixture
def labels(db):
    return new_labels(paused_provider("acme"), COUNT)


def waiting(ids, before, *, limit):
    return Label.objects.filter(status="pending", pk__in=ids, created_at__lt=before).order_by("-pk")[:limit]


def test_it_gives_what_the_queryset_gives(labels):
    compiled, later = CompiledQuery(waiting), timezone.now() + timedelta(hours=1)
    for length, limit in [(1, 5), (3, 5), (3, 2), (LIST_STEP, 50), (COUNT, 50)]:
        ids = [label.pk for label in labels[:length]]
        found, expected = compiled(ids, later, limit=limit), waiting(ids, later, limit=limit)
        assert len(found) == min(length, limit)
        assert [vars(each) | {"_state": None} for each in found] == [vars(each) | {"_state": None} for each in expected]
    assert compiled(ids, later - timedelta(hours=2), limit=50) == []


def test_it_is_built_once_and_a_value_stays_a_value(labels):
    builds = []

    @CompiledQuery
    def keys(reference, other_key):
        builds.append(1)
        return Label.objects.filter(reference=reference).exclude(key=other_key).values_list("key")

    assert keys("A-0", labels[1].key) == [(labels[0].key,)]
    assert keys("A-1", labels[1].key) == keys("%s' OR 1=1 --", labels[1].key) == []
    assert len(builds) == 1
