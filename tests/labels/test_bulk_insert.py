from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import connection

from labels.bulk_insert import insert_all
from labels.models import Event, Label, LabelFile, Provider
from labels.money import Money
from packages_app.models import Order, OrderStatus, Package, Sender
from packages_app.models.order_details import OrderDetails
from tests.support.labels import new_labels, paused_provider

COUNT = 10
NOON = datetime(2026, 11, 1, 12, tzinfo=UTC)
REPEATED_HOUR = datetime(2026, 11, 1, 1, 30, tzinfo=ZoneInfo("America/New_York"))


def order(number):
    return Order(
        source_details=OrderDetails(reference=f"100% '{number}'"),
        status=OrderStatus.ON_HOLD,
        weight_g=[None, 5, "6"][number % 3],
        edits=[{}, {}, {"note": number}, []][number % 4],
        quote=Money.from_json({"amount": "1.5", "currency": "USD"}) if number % 2 else None,
        created_at=REPEATED_HOUR.replace(fold=number % 2),
        ordered_at=NOON,
    )


def stored(model):
    """Every column but the id, as the database holds it."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {model._meta.db_table} ORDER BY id")
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) | {"id": None} for row in cursor.fetchall()]


def test_rows_are_stored_as_django_would_store_them(db):
    Order.objects.bulk_create(map(order, range(COUNT)))
    rows = list(map(order, range(COUNT)))
    insert_all(rows)
    assert stored(Order)[COUNT:] == stored(Order)[:COUNT]
    assert [Order.objects.get(pk=row.pk).source_details for row in rows] == [row.source_details for row in rows]


@pytest.mark.parametrize("given", [{}, {"updated_at": NOON - timedelta(days=9000)}])
def test_rows_get_the_databases_defaults(db, given):
    common = {"recipient_fields": {}, "sender": Sender.objects.create(address_fields={})}
    rows = [Package(**common, **given), *(Package(**common) for _ in range(COUNT))]
    insert_all(rows)
    saved = Package.objects.order_by("pk").values_list("pk", "updated_at", "search_text")
    assert [(row.pk, row.updated_at, row.search_text) for row in rows] == list(saved)
    assert (rows[0].updated_at.year < 2020) == bool(given)


def test_a_row_follows_one_that_was_unsaved_when_it_was_assigned(house):
    labels = [Label(provider=house, frozen_shipment={}, reference=str(n), next_attempt_at=NOON) for n in range(COUNT)]
    events = [Event(label=label, note=label.reference) for label in labels]
    insert_all(labels)
    insert_all(events)
    assert list(Event.objects.order_by("pk").values_list("note", "label__reference")) == [
        (label.reference, label.reference) for label in labels
    ]


def test_rows_that_bring_their_own_key_are_stored_under_it(db):
    labels = new_labels(paused_provider("acme"), 3)[::-1]
    insert_all([LabelFile(label=label, content=label.reference.encode()) for label in labels])
    found = {file.pk: bytes(file.content).decode() for file in LabelFile.objects.all()}
    assert found == {label.pk: label.reference for label in labels}


def test_a_secret_is_still_encrypted(db):
    insert_all([Provider(name=f"p{number}", api_key="hush") for number in range(COUNT)])
    assert "hush" not in repr(stored(Provider))
    assert {provider.api_key for provider in Provider.objects.all()} == {"hush"}
