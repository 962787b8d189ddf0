from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import transaction

from labels import clock
from labels.models import Label
from labels.purchase.changes import Changes
from tests.support.labels import fresh, new_label, new_labels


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


def test_many_labels_each_get_their_own_values(provider):
    new_labels(provider, 130)
    now = clock.now()

    def values(label):
        odd = label.pk % 2
        return {
            "draft": {"n": label.pk},
            "price": Decimal(label.pk) / 4,
            "called_at": now - timedelta(seconds=label.pk),
            "account": label.key if odd else None,
            "carrier": "The same",
        }

    with transaction.atomic():
        changes = Changes(now)
        for label in changes.lock(Label.objects.all()):
            vars(label).update(values(label))
        changes.save()

    for label in Label.objects.all():
        assert {name: getattr(label, name) for name in values(label)} == values(label)
