import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

MOVE_FILES = "INSERT INTO packages_app_uploadpart (upload_id, content) SELECT id, content FROM packages_app_upload"


def join_parts(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for upload in apps.get_model("packages_app", "Upload").objects.using(schema_editor.connection.alias).iterator():
        upload.content = b"".join(upload.parts.order_by("pk").values_list("content", flat=True))
        upload.save(update_fields=["content"])


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0043_index_notices_by_state")]

    operations = [
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="packages_app.upload"
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.RunSQL(MOVE_FILES, migrations.RunSQL.noop),
        migrations.RunPython(migrations.RunPython.noop, join_parts),
        # The default lets the column come back when this is reversed.
        migrations.AlterField("Upload", "content", models.BinaryField(default=b"")),
        migrations.RemoveField("Upload", "content"),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("match_reference__lte", "")),
                fields=["match_name", "created_at"],
                name="order_unreferenced",
            ),
        ),
    ]
