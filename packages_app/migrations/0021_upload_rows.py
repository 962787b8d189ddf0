"""An upload's rows become orders. What was typed in an open preview is kept for when it is next opened."""

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

READING_DEFAULTS = ("country", "weight_unit", "length_unit", "currency")


def carry_choices_over(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    uploads = apps.get_model("packages_app", "Upload").objects.using(schema_editor.connection.alias)
    for pk, choices in list(uploads.values_list("pk", "choices")):
        settings = choices.get("settings", {})
        reading = {
            "mapping": choices.get("mapping"),
            "no_header": choices.get("no_header"),
            "defaults": {name: settings[name] for name in READING_DEFAULTS if name in settings},
        }
        carried_over = {name: settings.get(name, "") for name in ("provider", "sender", "weight")}
        carried_over |= {name: choices.get(name, {}) for name in ("row_weights", "sku_weights", "service", "methods")}
        carried_over["ship_again"] = choices.get("ship_again", [])
        uploads.filter(pk=pk).update(reading=reading, carried_over=carried_over)


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0020_orders")]

    operations = [
        migrations.AddField("upload", "reading", models.JSONField(default=dict)),
        migrations.AddField("upload", "carried_over", models.JSONField(null=True)),
        migrations.RunPython(carry_choices_over, migrations.RunPython.noop),
        migrations.RemoveField("upload", "choices"),
        migrations.RemoveField("upload", "pricing"),
        migrations.AddField(
            "upload",
            "new_layout",
            models.CharField(max_length=128, blank=True, help_text="The layout that it was the first to confirm."),
        ),
        migrations.AddField(
            "upload",
            "sheets",
            models.JSONField(default=list, help_text="The one that was read, then any others that hold orders."),
        ),
        migrations.AddField(
            "upload",
            "busy_until",
            models.DateTimeField(null=True, help_text="Until then, one request alone may change its rows."),
        ),
        migrations.AddField("upload", "is_imported", models.BooleanField(default=False)),
        migrations.AlterField(
            "layout", "mapping", models.JSONField(null=True, help_text="Set once an operator has confirmed it.")
        ),
        migrations.CreateModel(
            name="UploadRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("row", models.PositiveIntegerField()),
                (
                    "ships_again",
                    models.BooleanField(default=False, help_text="A second order that a person made of a known row."),
                ),
                (
                    "outcome",
                    models.CharField(
                        max_length=10,
                        choices=[
                            ("new", "New"),
                            ("changed", "Changed"),
                            ("known", "Already known"),
                            ("left_out", "Left out"),
                        ],
                    ),
                ),
                ("reference", models.TextField(blank=True, help_text="Of a row that was left out.")),
                ("reason", models.TextField(blank=True, help_text="Why it was left out.")),
                ("change", models.JSONField(null=True, help_text="Kept so that it can be undone.")),
                (
                    "order",
                    models.ForeignKey(
                        "packages_app.order",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="upload_rows",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        "packages_app.upload",
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(name="upload_row_once", fields=["upload", "row", "ships_again"])
                ]
            },
        ),
    ]
