"""A query that is written with the ORM, compiled once and run many times.

Django takes ten times as long to build and compile a simple query as the database takes to answer it. That matters
only for the few queries that nearly every request, dispatch cycle or job makes, so use a plain queryset elsewhere.

    @compiled
    def labels_of(provider_id: int, ids: list[int], *, limit: int) -> QuerySet[Label]:
        return Label.objects.filter(provider_id=provider_id, pk__in=ids)[:limit]

    labels = labels_of(7, [1, 2, 3], limit=2)

Positional arguments become the statement's parameters: the function gets placeholders, and may only compare columns
with them. A list is for an `__in` look-up, and must not be empty. Keyword arguments shape the statement, and are passed
as they are. Nothing else in the function may vary, such as the time. Its queryset gives model instances,
with no annotations, or the tuples of `values_list`.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import chain, count, islice
from typing import Any, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import DateTimeField, Model, QuerySet, UUIDField
from django.db.models.expressions import RawSQL
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

Row = TypeVar("Row")

LIST_STEP = 16  # Lists are padded to a multiple of this, so that few statements serve all lengths.
_DATETIME: Any = DateTimeField()
_UUID: Any = UUIDField()


def compiled(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """The result also takes `using`, a connection other than this thread's."""

    @lru_cache(256)
    def statement(lengths: tuple[int, ...], **shape: Hashable) -> _Statement:
        positions = count()
        return _Statement(build(*(_placeholders(length, positions) for length in lengths), **shape))

    def run(*arguments: Any, using: BaseDatabaseWrapper | None = None, **shape: Hashable) -> list[Row]:
        lists = [_padded(argument) if isinstance(argument, list) else [argument] for argument in arguments]
        values, db = list(chain(*lists)), using or connections[DEFAULT_DB_ALIAS]
        return statement(tuple(map(len, lists)), **shape).run(values, db)

    return run


@dataclass(frozen=True)
class _Parameter:
    position: int


def _placeholders(length: int, positions: Iterator[int]) -> RawSQL:
    return RawSQL(", ".join(["%s"] * length), [_Parameter(position) for position in islice(positions, length)])


def _padded(values: list[Any]) -> list[Any]:
    return values + [values[-1]] * (-len(values) % LIST_STEP)


class _Statement:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._model = queryset.model if queryset.query.default_cols else None
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._compiler, (self._sql, self._parameters) = compiler, compiler.as_sql()
        columns = [column for column, _sql, _alias in compiler.select]
        self._converters = compiler.get_converters(columns)
        if self._model:
            self._names = [columns[index].target.attname for index in compiler.klass_info["select_fields"]]
            self._related = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def run(self, values: Sequence[Any], db: BaseDatabaseWrapper) -> list[Any]:
        parameters = [
            _for_database(values[each.position], db) if isinstance(each, _Parameter) else each
            for each in self._parameters
        ]
        with db.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            rows = self._compiler.apply_converters(cursor.fetchall(), self._converters)
        return [self._instance(self._model, row) if self._model else tuple(row) for row in rows]

    def _instance(self, model: type[Model], row: Sequence[Any]) -> Model:
        """The model's own columns come first, then those of `select_related`."""
        instance = model.from_db(DEFAULT_DB_ALIAS, self._names, row[: len(self._names)])
        for related in self._related:
            related.populate(row, instance)
        return instance


def _for_database(value: int | str | datetime | UUID, db: BaseDatabaseWrapper) -> Any:
    if isinstance(value, (int, str)):
        return value
    return (_DATETIME if isinstance(value, datetime) else _UUID).get_db_prep_value(value, db)
