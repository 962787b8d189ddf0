"""Operations for every app's migrations. Django does not take a module whose name starts with `_` for a migration."""

from collections.abc import Sequence
from typing import Any

from django.db import migrations, models
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


class AddFields(Operation):
    """Several `AddField`s of one model. SQLite then copies the table once, rather than once for each field."""

    def __init__(self, model_name: str, fields: Sequence[tuple[str, "models.Field[Any, Any]"]]) -> None:
        self.model_name, self.fields = model_name, fields

    def describe(self) -> str:
        return f"Add fields {', '.join(name for name, _ in self.fields)} to {self.model_name}"

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        for name, field in self.fields:
            migrations.AddField(self.model_name, name, field).state_forwards(app_label, state)

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        model = to_state.apps.get_model(app_label, self.model_name)
        fields = [model._meta.get_field(name) for name, _ in self.fields]
        if schema_editor.connection.vendor == "sqlite":
            for field in fields:
                _add_bare_column(schema_editor, field)
            schema_editor._remake_table(model)  # It gives the columns their types, constraints and indexes.
        else:
            for field in fields:
                schema_editor.add_field(model, field)

    def database_backwards(
        self, app_label: str, schema_editor: Any, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        if schema_editor.connection.vendor == "sqlite":
            schema_editor._remake_table(to_state.apps.get_model(app_label, self.model_name))
        else:
            model = from_state.apps.get_model(app_label, self.model_name)
            for name, _ in self.fields:
                schema_editor.remove_field(model, model._meta.get_field(name))


def _add_bare_column(schema_editor: Any, field: Any) -> None:
    """SQLite adds a column without touching the rows, as long as its default is a constant."""
    value = schema_editor.effective_default(field)
    if field.has_db_default():
        sql, params = schema_editor.db_default_sql(field)
        with schema_editor.connection.cursor() as cursor:
            [value] = cursor.execute(f"SELECT {sql}", params).fetchone()
    table, column = (schema_editor.quote_name(name) for name in (field.model._meta.db_table, field.column))
    schema_editor.execute(f"ALTER TABLE {table} ADD COLUMN {column} DEFAULT {schema_editor.quote_value(value)}", None)
