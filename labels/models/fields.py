"""A JSON column whose Python value is typed."""

from typing import Any

from django.db import models

from labels.serialization import type_adapter


class TypedJSONField(models.JSONField):
    """Holds a `value_type`, such as `list[Item]`. Migrations see a plain JSONField, so the type can change freely."""

    def __init__(self, value_type: Any, *, omit_defaults: bool = False, **options: Any) -> None:
        self.value_type, self.omit_defaults = value_type, omit_defaults
        super().__init__(**options)

    def deconstruct(self) -> Any:
        name, _path, args, options = super().deconstruct()
        return name, "django.db.models.JSONField", args, options

    def clone(self) -> Any:
        _name, _path, args, options = self.deconstruct()
        return models.JSONField(*args, **options)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self.to_python(super().from_db_value(value, expression, connection))

    def to_python(self, value: Any) -> Any:
        return None if value is None else type_adapter(self.value_type).validate_python(value)

    def get_prep_value(self, value: Any) -> Any:
        if value is None or hasattr(value, "resolve_expression"):
            return value
        adapter = type_adapter(self.value_type)
        return adapter.dump_python(self.to_python(value), mode="json", exclude_defaults=self.omit_defaults)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.get_prep_value(self.value_from_object(obj))
