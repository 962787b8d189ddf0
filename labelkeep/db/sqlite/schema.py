from typing import Any

from django.db.backends.sqlite3 import schema


class DatabaseSchemaEditor(schema.DatabaseSchemaEditor):
    def _remake_table(self, model: Any, *args: Any, **kwargs: Any) -> None:
        """The copy would count on from its highest id, and so reuse the numbers that a restore has skipped."""
        table, last_id = model._meta.db_table, None
        if not self.collect_sql:
            with self.connection.cursor() as cursor:
                [last_id] = cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table]).fetchone()
        super()._remake_table(model, *args, **kwargs)  # type: ignore[misc]
        if last_id:
            self.execute("UPDATE sqlite_sequence SET seq = %s WHERE name = %s", [last_id, table])
