from typing import Any

import django.utils.timezone
from django.db import migrations, models
from django.db.models.fields.json import KT
from django.db.models.functions import Cast


def name_packages(apps: Any, schema_editor: Any) -> None:
    waiting = apps.get_model("fallback_worker", "WebhookDelivery").objects.filter(due_at__isnull=False)
    about_packages = waiting.using(schema_editor.connection.alias).exclude(payload__type="batch.finished")
    about_packages.update(package_id=Cast(KT("payload__data__id"), models.BigIntegerField()))


class Migration(migrations.Migration):
    dependencies = [
        ("fallback_worker", "0003_plain_names"),
    ]

    operations = [
        migrations.RemoveIndex(model_name="webhookdelivery", name="webhook_queue"),
        migrations.CreateModel(
            name="Crash",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("place", models.CharField(max_length=200, unique=True)),
                (
                    "error",
                    models.CharField(
                        help_text="Only its type: its text could quote an address or a key.", max_length=200
                    ),
                ),
                ("count", models.PositiveBigIntegerField(default=0)),
                ("first_at", models.DateTimeField()),
                ("last_at", models.DateTimeField()),
            ],
            options={
                "verbose_name_plural": "crashes",
            },
        ),
        migrations.AddField(
            model_name="heartbeat",
            name="started_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="Of this process, or of one that it replaced."
            ),
        ),
        migrations.AddField(
            model_name="webhookdelivery",
            name="package_id",
            field=models.BigIntegerField(help_text="Empty for an event about a batch.", null=True),
        ),
        migrations.AddField(
            model_name="webhookdelivery",
            name="priority",
            field=models.PositiveIntegerField(default=1, help_text="The lowest goes first."),
        ),
        migrations.AddIndex(
            model_name="webhookdelivery",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)),
                fields=["endpoint", "priority", "id", "due_at"],
                name="webhook_priority",
            ),
        ),
        migrations.AddIndex(
            model_name="webhookdelivery",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)),
                fields=["endpoint", "package_id", "id"],
                name="webhook_package",
            ),
        ),
        migrations.RunPython(name_packages, migrations.RunPython.noop),
    ]
