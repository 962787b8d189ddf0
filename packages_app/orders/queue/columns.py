"""Reading a few values of very many rows."""

from typing import Any

from django.db.models import Aggregate, IntegerField, QuerySet, TextField
from pydantic_core import from_json


class JSONArray(Aggregate):
    function = "JSON_GROUP_ARRAY"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        template = "ARRAY_TO_JSON(ARRAY_AGG(%(expressions)s))::text"
        if isinstance(self.get_source_fields()[0], IntegerField):  # Joining numbers takes a third of the time.
            template = "'[' || ARRAY_TO_STRING(ARRAY_AGG(%(expressions)s), ',', 'null') || ']'"
        return self.as_sql(compiler, connection, template=template)


def read_columns(rows: QuerySet[Any], *columns: Any) -> list[list[Any]]:
    """A list for each column, all in one order. A date comes as ISO text.

    The database sends each as one JSON array, which is several times quicker than fetching a tuple for each row.
    """
    arrays = {f"column_{place}": JSONArray(column) for place, column in enumerate(columns)}
    found = rows.aggregate(**arrays)
    return [from_json(found[name] or "[]") for name in arrays]
