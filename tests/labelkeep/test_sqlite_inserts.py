from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import F, Value
from django.db.models.functions import Lower
from django.db.models.sql import InsertQuery, compiler

from labels.models import Label, Provider
from labels.money import Money
from packages_app.models import Order, OrderStatus, Package

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="It is SQLite's compiler.")
NOON = datetime(2026, 11, 1, 12, tzinfo=UTC)
REPEATED_HOUR = datetime(2026, 11, 1, 1, 30, tzinfo=ZoneInfo("America/New_York"))


def query_for(rows):
    query = InsertQuery(type(rows[0]))
    fields = [field for field in rows[0]._meta.concrete_fields if not (field.primary_key or field.generated)]
    query.insert_values(fields, rows)
    return query


def assert_same_as_django(rows):
    ours = query_for(rows).get_compiler("default")
    assert type(ours) is not compiler.SQLInsertCompiler
    assert ours.as_sql() == compiler.SQLInsertCompiler(query_for(rows), connection, "default").as_sql()


@pytest.mark.parametrize(
    "rows",
    [
        [Package(reference="100% 'A'", weight_g=1), Package(reference=7, weight_g="2", is_return=1)],
        [Package(), Package(updated_at=NOON), Package(updated_at=NOON + timedelta(1))],
        [Package(reference=Lower(Value("A"))), Package(reference="b")],
        [Package(reference=Value("A"))] * 2,
        [Label(created_at=REPEATED_HOUR), Label(created_at=REPEATED_HOUR.replace(fold=1), frozen_shipment={"a": 1})],
        [Order(status=OrderStatus.ON_HOLD, quote=Money.from_json({"amount": "1.5", "currency": "USD"})), Order()],
    ],
)
def test_an_insert_is_the_one_that_django_would_write(db, rows):
    assert_same_as_django(rows)


def test_so_is_that_of_every_models_defaults(db):
    for model in apps.get_models():
        fields = model._meta.concrete_fields
        if len(fields) > 1 and not any(
            getattr(field, "auto_now", 0) or getattr(field, "auto_now_add", 0) for field in fields
        ):
            assert_same_as_django([model(), model()])


def test_a_secret_is_still_encrypted_and_a_column_is_still_no_value(db):
    [(_sql, parameters)] = query_for([Provider(api_key="hush"), Provider()]).get_compiler("default").as_sql()
    assert "hush" not in repr(parameters)
    with pytest.raises(ValueError, match="only be used to update"):
        Package.objects.bulk_create([Package(reference=F("service")), Package()])
