"""Give stored packages their words. The worker then indexes them."""

from typing import Any

from django.db import migrations

from labels.shipment import Address
from packages_app.models.package import search_text

CHUNK = 2000


def fill(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("packages_app", "Package").objects.filter(erased_at=None).order_by("pk")
    last = 0
    while chunk := list(rows.filter(pk__gt=last).values_list("pk", "reference", "recipient_fields", "items")[:CHUNK]):
        texts = [
            (search_text(reference, Address(**recipient), (item.get("sku") or "" for item in items)), pk)
            for pk, reference, recipient, items in chunk
        ]
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE packages_app_package SET search_text = %s WHERE id = %s", texts)
        last = chunk[-1][0]


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0038_word_index")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
