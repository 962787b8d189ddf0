"""Queries that nearly every request makes. Django takes ten times as long to write one as the database to answer it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=Model)


@dataclass(frozen=True, slots=True)
class _Argument:
    position: int


def compiled(build: Callable[..., QuerySet[M]]) -> Callable[..., list[M]]:
    """Write the SQL of `build` once, and run it at each call.

    `build` gets a placeholder for each argument, which must be a string or a number. It selects from one table, and
    nothing else in it may vary, such as the time.
    """

    @cache
    def statement(count: int) -> tuple[type[M], str, tuple[Any, ...]]:
        queryset = build(*(RawSQL("%s", [_Argument(position)]) for position in range(count)))
        return queryset.model, *queryset.query.sql_with_params()

    def run(*arguments: str | int) -> list[M]:
        model, sql, params = statement(len(arguments))
        values = [arguments[each.position] if isinstance(each, _Argument) else each for each in params]
        return list(model._default_manager.raw(sql, values))

    return run
