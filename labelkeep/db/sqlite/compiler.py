"""Django's SQL compilers, with a quicker INSERT.

Django passes every value through about ten calls, which takes far longer than SQLite takes to store it. Most values
come out as they went in, so those go straight through. The statement and its parameters are the same.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models.expressions import DatabaseDefault
from django.db.models.sql import compiler
from django.db.models.sql.compiler import SQLAggregateCompiler, SQLCompiler, SQLDeleteCompiler, SQLUpdateCompiler

from labels.models.fields import TypedJSONField

__all__ = ["SQLAggregateCompiler", "SQLCompiler", "SQLDeleteCompiler", "SQLInsertCompiler", "SQLUpdateCompiler"]

_NUMBERS = (
    models.BigIntegerField,
    models.ForeignKey,
    models.IntegerField,
    models.OneToOneField,
    models.PositiveIntegerField,
    models.PositiveSmallIntegerField,
)
_CONVERTED = (models.DateField, models.DateTimeField, models.JSONField, models.UUIDField, TypedJSONField)
# By a field's exact class, since a subclass may convert its values, as the encrypted fields do.
_STORED_AS_IS: dict[type, tuple[type, ...]] = {
    **dict.fromkeys((models.CharField, models.TextField), (str, type(None))),
    **dict.fromkeys(_NUMBERS, (int, type(None))),
    **dict.fromkeys(_CONVERTED, (type(None),)),
    models.BooleanField: (bool, type(None)),
}


class SQLInsertCompiler(compiler.SQLInsertCompiler):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._shared: dict[tuple[str, str], Any] = {}

    def prepare_value(self, field: Any, value: Any) -> Any:
        if isinstance(value, _STORED_AS_IS.get(type(field), ())):
            return value
        if not isinstance(value, (datetime, DatabaseDefault)):
            return super().prepare_value(field, value)
        # Rows that are stored together mostly share these.
        key = field.name, value.isoformat() if isinstance(value, datetime) else "default"
        if key not in self._shared:
            self._shared[key] = super().prepare_value(field, value)
        return self._shared[key]

    def assemble_as_sql(self, fields: Any, value_rows: Any) -> Any:
        if len(value_rows) < 2 or any(field is None or hasattr(field, "get_placeholder") for field in fields):
            return super().assemble_as_sql(fields, value_rows)
        placeholders: list[str] = []
        parameters: list[Sequence[Any]] = []  # Column by column.
        for field, column in zip(fields, zip(*value_rows, strict=True), strict=True):
            if not any(hasattr(kind, "as_sql") for kind in set(map(type, column))):
                placeholders.append("%s")
                parameters.append(column)
            elif all(value is column[0] for value in column):  # One expression for all rows, such as their default.
                sql, shared = self.field_as_sql(field, None, column[0])  # type: ignore[arg-type]
                placeholders.append(sql)
                parameters += [[each] * len(column) for each in shared]
            else:
                return super().assemble_as_sql(fields, value_rows)
        return [placeholders] * len(value_rows), list(zip(*parameters, strict=True))
