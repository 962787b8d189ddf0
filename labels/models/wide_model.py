"""A base for the models that have dozens of columns and are made by the thousand.

Django asks each field for its default and sets it by itself, which takes longer than storing the row. These models copy
all their defaults at once. They send no `pre_init` or `post_init` signal.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from django.db import models
from django.db.models.base import ModelState


class WideModel(models.Model):
    class Meta:
        abstract = True

    def __init__(self, *values: Any, **named: Any) -> None:
        defaults = _defaults_of(type(self))
        if values or not named.keys() <= defaults.names:
            super().__init__(*values, **named)
            return
        self._state = ModelState()
        vars(self).update(defaults.shared)
        vars(self).update({name: make() for name, make in defaults.fresh.items() if name not in named})
        for name, value in named.items():
            setattr(self, name, value)

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:
        row = cls.__new__(cls)
        row._state = ModelState()
        row._state.adding, row._state.db = False, db
        vars(row).update(zip(field_names, values, strict=True))
        return row


@dataclass(frozen=True, slots=True)
class _Defaults:
    names: frozenset[str]  # Of the fields, with and without `_id`.
    shared: dict[str, Any]
    fresh: dict[str, Callable[[], Any]]  # Made for each row, such as a time or an empty list.


@cache
def _defaults_of(model: type[models.Model]) -> _Defaults:
    fields = model._meta.concrete_fields
    fresh = {field.attname: field.default for field in fields if field.has_default() and callable(field.default)}
    return _Defaults(
        names=frozenset(name for field in fields for name in (field.name, field.attname)),
        shared={field.attname: field.get_default() for field in fields if field.attname not in fresh},
        fresh=fresh,
    )
