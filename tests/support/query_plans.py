"""How the database runs the SQL that the product really sends."""

from django.db import connection


def plan_of(queries, *fragments):
    [sql] = [query["sql"] for query in queries if all(fragment in query["sql"] for fragment in fragments)]
    with connection.cursor() as cursor:
        cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}")
        return "\n".join(str(row[-1]) for row in cursor.fetchall())
