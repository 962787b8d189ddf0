"""Storing many new rows of one model.

`bulk_create` passes every value through about ten calls, which takes three times as long as SQLite takes to store it.
Most values come out as they went in, so this converts only the others, and runs one prepared statement for all rows.
"""

from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

MIN_ROWS = 10  # For fewer, reading their ids back would take longer than is saved.
# By a field's exact class, since a subclass may convert its values, as the encrypted fields do.
_STORED_AS_IS: dict[type, type] = {
    models.BigIntegerField: int,
    models.BooleanField: bool,
    models.CharField: str,
    models.ForeignKey: int,
    models.IntegerField: int,
    models.OneToOneField: int,
    models.PositiveIntegerField: int,
    models.PositiveSmallIntegerField: int,
    models.TextField: str,
}


def insert_all(rows: Sequence[models.Model]) -> None:
    """As `bulk_create`, for rows of plain values. `auto_now` and expressions other than `db_default` need that."""
    if not rows:
        return
    model, db = type(rows[0]), connections[DEFAULT_DB_ALIAS]
    if db.vendor != "sqlite" or len(rows) < MIN_ROWS or any(row.pk for row in rows) or not model._meta.auto_field:
        model._default_manager.bulk_create(rows)
        return
    columns, left_to_database = {}, []
    fields: Sequence[Any] = model._meta.concrete_fields
    for field in fields:
        values = _values_of(field, rows)
        kinds = set(map(type, values))
        is_default = [hasattr(kind, "resolve_expression") for kind in kinds]
        if all(is_default) and field.has_db_default():
            left_to_database.append(field.attname)
        elif any(is_default):
            model._default_manager.bulk_create(rows)
            return
        elif kinds != {type(None)} or field.has_db_default():
            is_plain = all(issubclass(kind, _STORED_AS_IS.get(type(field), ())) for kind in kinds)
            columns[field.column] = values if is_plain else _converted(field, values, db)
    names, places = ", ".join(map(db.ops.quote_name, columns)), ", ".join(["%s"] * len(columns))
    statement = f"INSERT INTO {db.ops.quote_name(model._meta.db_table)} ({names}) VALUES ({places})"
    with transaction.atomic(savepoint=False), db.cursor() as cursor:
        cursor.executemany(statement, list(zip(*columns.values(), strict=True)))
        # The transaction is SQLite's only writer, so the last rows are these.
        stored = list(model._base_manager.order_by("-pk").values_list("pk", *left_to_database)[: len(rows)])
    for row, values in zip(rows, reversed(stored), strict=True):
        for name, value in zip((model._meta.pk.attname, *left_to_database), values, strict=True):
            setattr(row, name, value)
        row._state.adding, row._state.db = False, db.alias


def _values_of(field: Any, rows: Sequence[models.Model]) -> list[Any]:
    name = field.attname
    if field.is_relation:  # A related row may have got its id since it was assigned.
        for row in rows:
            if getattr(row, name) is None and (related := field.get_cached_value(row, default=None)):
                setattr(row, field.name, related)
    return [getattr(row, name) for row in rows]


def _converted(field: Any, values: list[Any], db: BaseDatabaseWrapper) -> list[Any]:
    """Rows that are stored together mostly share their times, and their empty lists."""
    converted: list[Any] = []
    previous: object = object()
    for value in values:
        is_same = value is previous or (value in ([], {}) and value == previous)
        converted.append(converted[-1] if is_same else field.get_db_prep_save(value, db))
        previous = value
    return converted
