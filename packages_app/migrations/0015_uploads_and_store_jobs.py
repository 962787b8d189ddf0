import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def create_jobs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A batch that was only partly stored gets a job that is due at once."""
    database = schema_editor.connection.alias
    StoreJob = apps.get_model("packages_app", "StoreJob")
    staged = apps.get_model("packages_app", "StagedRows").objects.using(database)
    batch_ids = staged.order_by("batch_id").values_list("batch_id", flat=True).distinct()
    StoreJob.objects.using(database).bulk_create(StoreJob(batch_id=pk) for pk in batch_ids)


def restore_deadlines(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    batches = apps.get_model("packages_app", "Batch").objects.using(schema_editor.connection.alias)
    batches.filter(staged_rows__isnull=False).update(storing_until=django.utils.timezone.now())


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0014_preferences_and_raw_values")]

    operations = [
        migrations.RenameModel("Draft", "Upload"),
        migrations.AlterModelTable("UnstoredRows", "packages_app_unstoredrows"),
        migrations.RenameModel("UnstoredRows", "StagedRows"),
        migrations.AlterField(
            "StagedRows",
            "batch",
            models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="staged_rows", to="packages_app.batch"
            ),
        ),
        migrations.CreateModel(
            name="StoreJob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, null=True, verbose_name="next try"
                    ),
                ),
                ("lease", models.UUIDField(null=True)),
                ("tries", models.PositiveIntegerField(default=0)),
                ("last_error", models.TextField(blank=True)),
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="packages_app.batch"
                    ),
                ),
            ],
            options={"abstract": False},
        ),
        migrations.RunPython(create_jobs, restore_deadlines),
        migrations.RemoveField("Batch", "storing_until"),
    ]
