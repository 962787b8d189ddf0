import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from labels.migrations._operations import AddFields


def name_packages(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    waiting = apps.get_model("fallback_worker", "WebhookDelivery").objects.filter(due_at__isnull=False)
    about_packages = waiting.using(schema_editor.connection.alias).exclude(payload__type="batch.finished")
    about_packages.update(package_id=Cast(KT("payload__data__id"), models.BigIntegerField()))


class Migration(migrations.Migration):
    dependencies = [("fallback_worker", "0002_webhooks")]

    operations = [
        migrations.RenameModel("Tally", "CounterTotals"),
        migrations.RemoveConstraint("Delivery", "delivery_once"),
        migrations.RenameModel("Delivery", "AlertDelivery"),
        migrations.RenameField("AlertDelivery", "news", "kind"),
        migrations.AddConstraint(
            "AlertDelivery", models.UniqueConstraint(name="delivery_once", fields=["alert", "channel", "kind"])
        ),
        migrations.AlterModelOptions("AlertDelivery", {"verbose_name_plural": "alert deliveries"}),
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
            model_name="alert",
            name="wordings",
            field=models.JSONField(default=dict, help_text="The title and advice in each language, once it is raised."),
        ),
        migrations.AddField(
            model_name="alertdelivery",
            name="refused",
            field=models.JSONField(default=dict, help_text="The SMTP code for each recipient that has not got it."),
        ),
        migrations.AddField(
            model_name="heartbeat",
            name="started_at",
            field=models.DateTimeField(
                default=django.utils.timezone.now, help_text="Of this process, or of one that it replaced."
            ),
        ),
        AddFields(
            model_name="endpoint",
            fields=[
                ("on_shipped", models.BooleanField(default=False, verbose_name="a package is shipped")),
                ("on_delivered", models.BooleanField(default=False, verbose_name="a package is delivered")),
                ("on_delivery_problem", models.BooleanField(default=False, verbose_name="a delivery has a problem")),
                (
                    "on_warning",
                    models.BooleanField(default=False, verbose_name="an order changes or is cancelled after its label"),
                ),
            ],
        ),
        migrations.RemoveIndex(
            model_name="webhookdelivery",
            name="webhook_queue",
        ),
        AddFields(
            model_name="webhookdelivery",
            fields=[
                ("package_id", models.BigIntegerField(help_text="Empty for an event about a batch.", null=True)),
                ("priority", models.PositiveIntegerField(default=1, help_text="The lowest goes first.")),
            ],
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
        migrations.AddIndex(
            model_name="webhookdelivery",
            index=models.Index(fields=["package_id"], name="webhook_erasable"),
        ),
        migrations.RunPython(name_packages, migrations.RunPython.noop),
    ]
