import pytest
from django.db import transaction

from labels import clock
from labels.models import Label
from labels.purchase.changes import Changes
from tests.support.labels import fresh, new_label


@pytest.fixture
def label(provider):
    label = new_label(provider)
    Label.objects.update(draft={"rate": {"service": "Ground"}})
    return label


def test_an_edit_inside_a_json_field_is_saved(label):
    with transaction.atomic():
        changes = Changes(clock.now())
        [locked] = changes.lock(Label.objects.all())
        locked.draft["rate"]["service"] = "Express"
        locked.earlier_providers.append(7)
        changes.save()

    assert (fresh(label).draft, label.earlier_providers) == ({"rate": {"service": "Express"}}, [7])


def test_an_unchanged_label_is_not_written(label, django_assert_num_queries):
    with transaction.atomic():
        changes = Changes(clock.now())
        changes.lock(Label.objects.all())
        with django_assert_num_queries(0):
            changes.save()
