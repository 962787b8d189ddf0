from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

HTTP_COLUMNS = [
    "auth_header",
    "buy_path",
    "lookup_path",
    "void_path",
    "rates_path",
    "tracking_path",
    "request_expression",
    "number_expression",
    "carrier_expression",
    "service_expression",
    "file_expression",
    "file_url_expression",
    "id_expression",
    "error_expression",
    "harmless_503",
]


def columns_to_json(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    # values() and update() leave the encrypted API key alone, so the migration does not need the secret key.
    providers = apps.get_model("labels", "Provider").objects.using(schema_editor.connection.alias)
    for row in providers.values("pk", *HTTP_COLUMNS):
        providers.filter(pk=row["pk"]).update(adapter_settings={name: row[name] for name in HTTP_COLUMNS if row[name]})


def json_to_columns(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    providers = apps.get_model("labels", "Provider").objects.using(schema_editor.connection.alias)
    for pk, settings in providers.values_list("pk", "adapter_settings"):
        providers.filter(pk=pk).update(**{name: settings[name] for name in HTTP_COLUMNS if name in settings})


class Migration(migrations.Migration):
    dependencies = [("labels", "0009_restore_and_erasure")]

    operations = [
        migrations.AddField(
            model_name="provider",
            name="adapter_settings",
            field=models.JSONField(
                blank=True, default=dict, editable=False, help_text="The settings that this kind's adapter declares."
            ),
        ),
        migrations.RunPython(columns_to_json, json_to_columns),
        *(migrations.RemoveField(model_name="provider", name=name) for name in HTTP_COLUMNS),
    ]
