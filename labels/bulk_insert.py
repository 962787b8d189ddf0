"""Storing many new rows of one model.

`bulk_create` passes every value through about ten calls, which takes three times as long as SQLite takes to store it.
Most values come out as they went in, so this converts only the others, and writes the statement itself.
"""

from collections.abc import Sequence
from itertools import chain
from types import NoneType
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from labels.compiled_queries import compiled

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
    columns, left_to_database = {}, []
    fields: Sequence[Any] = model._meta.concrete_fields
    for field in fields:
        values, is_id = _values_of(field, rows), field is model._meta.auto_field
        kinds = set(map(type, values))
        is_default = [kind is NoneType if is_id else hasattr(kind, "resolve_expression") for kind in kinds]
        if all(is_default) and (is_id or (field.has_db_default() and model._meta.auto_field)):
            left_to_database.append(field.attname)
        elif any(is_default) or is_id:
            model._default_manager.bulk_create(rows)
            return
        elif kinds != {NoneType} or field.has_db_default():
            is_plain = all(issubclass(kind, _STORED_AS_IS.get(type(field), ())) for kind in kinds)
            columns[field.column] = values if is_plain else _converted(field, values, db)
    with transaction.atomic(savepoint=False):
        stored = _insert(model, columns, tuple(left_to_database), db)
    for row, given in zip(rows, stored, strict=True):
        vars(row).update(zip(left_to_database, given, strict=True))
        row._state.adding, row._state.db = False, db.alias


_latest = compiled(lambda model, names, count: model._base_manager.order_by("-pk").values_list(*names)[:count])


def _insert(
    model: type[models.Model], columns: dict[str, list[Any]], returning: tuple[str, ...], db: BaseDatabaseWrapper
) -> list[tuple[Any, ...]]:
    """Returns the values that the database gave each row in the columns of `returning`."""
    quote, rows = db.ops.quote_name, list(zip(*columns.values(), strict=True))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES "
    places = f"({', '.join(['%s'] * len(columns))})"
    with db.cursor() as cursor:
        if db.vendor == "sqlite":
            cursor.executemany(insert + places, rows)
        else:
            returned = f" RETURNING {', '.join(map(quote, returning))}" if returning else ""
            cursor.execute(insert + ", ".join([places] * len(rows)) + returned, list(chain(*rows)))
        if not returning:
            return [()] * len(rows)
        if db.vendor == "sqlite":  # The transaction is its only writer, so the last rows are these.
            return _latest(model=model, names=returning, count=len(rows))[::-1]
        return cursor.fetchall()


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
