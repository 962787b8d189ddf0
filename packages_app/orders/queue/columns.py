"""Reading a few values of very many rows."""

import json
from typing import Any

from django.db.models import Aggregate, QuerySet, TextField


class JSONArray(Aggregate):
    function = "JSON_GROUP_ARRAY"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="ARRAY_TO_JSON(ARRAY_AGG(%(expressions)s))::text")


def read_columns(rows: QuerySet[Any], *columns: Any) -> list[list[Any]]:
    """A list for each column, all in one order. A date comes as ISO text.

    The database sends each as one JSON array, which is several times quicker than fetching a tuple for each row.
    """
    arrays = {f"column_{place}": JSONArray(column) for place, column in enumerate(columns)}
    found = rows.aggregate(**arrays)
    return [json.loads(found[name] or "[]") for name in arrays]
