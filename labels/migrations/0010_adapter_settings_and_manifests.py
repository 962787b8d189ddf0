from decimal import ROUND_FLOOR, Decimal

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import labels.models.site_settings
from labels.migrations._operations import AddFields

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
CAPS = ("max_price", "max_daily_spend")
LARGEST = 999_999_999_999


def columns_to_json(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    # values() and update() leave the encrypted API key alone, so the migration does not need the secret key.
    providers = apps.get_model("labels", "Provider").objects.using(schema_editor.connection.alias)
    for row in providers.values("pk", *HTTP_COLUMNS):
        providers.filter(pk=row["pk"]).update(adapter_settings={name: row[name] for name in HTTP_COLUMNS if row[name]})


def json_to_columns(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    providers = apps.get_model("labels", "Provider").objects.using(schema_editor.connection.alias)
    for pk, settings in providers.values_list("pk", "adapter_settings"):
        providers.filter(pk=pk).update(**{name: settings[name] for name in HTTP_COLUMNS if name in settings})


def round_caps_down(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Prices are whole cents, so each cap still allows the same ones. A cap too large for the column is lowered."""
    providers = apps.get_model("labels", "Provider").objects.using(schema_editor.connection.alias)
    for row in providers.values("pk", *CAPS):
        caps = {name: Decimal(str(min(row[name], LARGEST))) for name in CAPS if row[name] is not None}
        rounded = {name: float(cap.quantize(Decimal("0.01"), ROUND_FLOOR)) for name, cap in caps.items()}
        if rounded:
            providers.filter(pk=row["pk"]).update(**rounded)


def date_known_parcels(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The next refresh corrects those that are still on their way."""
    answered = apps.get_model("labels", "Tracking").objects.filter(checked_at__isnull=False)
    answered.update(moved_at=models.F("checked_at"))


def check_foreign_keys_now(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """PostgreSQL refuses to alter a table while checks of its changed rows wait for the commit."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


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
        AddFields(
            model_name="label",
            fields=[
                (
                    "pay_on_use",
                    models.BooleanField(
                        db_default=False,
                        default=False,
                        help_text="A return that is not charged yet, because no carrier has scanned it.",
                    ),
                ),
                (
                    "tracking_url",
                    models.TextField(blank=True, db_default="", help_text="The provider's. Show `tracking_link`."),
                ),
            ],
        ),
        migrations.AlterField(
            model_name="label",
            name="reason_code",
            field=models.CharField(
                blank=True,
                choices=[
                    ("working", "Working"),
                    ("queued", "Queued"),
                    ("unavailable", "Unavailable"),
                    ("throttled", "Throttled"),
                    ("paused", "Paused"),
                    ("account", "Account"),
                    ("refused", "Refused"),
                    ("invalid", "Invalid"),
                    ("duplicate", "Duplicate"),
                    ("in_doubt", "In Doubt"),
                    ("file_missing", "File Missing"),
                    ("keeps_failing", "Keeps Failing"),
                    ("too_old", "Too Old"),
                    ("price", "Price"),
                    ("crashed", "Crashed"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(
                condition=models.Q(("bought_at__isnull", False)), fields=["bought_at"], name="label_bought"
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(condition=models.Q(("carrier__gt", "")), fields=["carrier", "id"], name="label_carrier"),
        ),
        migrations.AddField(
            model_name="attempt",
            name="timer",
            field=models.JSONField(
                db_default={},
                default=dict,
                help_text="While unsettled: the real time since it ended or, failing that, began.",
            ),
        ),
        migrations.AlterField(
            model_name="attempt",
            name="call",
            field=models.CharField(
                choices=[
                    ("draft", "Prepare"),
                    ("buy", "Buy"),
                    ("look_up", "Look up"),
                    ("complete", "Complete"),
                    ("fetch", "Fetch the file"),
                ],
                max_length=10,
                verbose_name="call",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("outcome", "done"), _negated=True),
                fields=["outcome", "id"],
                name="attempt_not_done",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("call", "buy"), _negated=True), fields=["call", "id"], name="attempt_not_buy"
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(condition=models.Q(("unsettled", True)), fields=["id"], name="attempt_unsettled_by_id"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("actor", ""), _negated=True), fields=["at", "id"], name="event_time"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("actor", ""), _negated=True), fields=["actor", "at", "id"], name="event_actor"
            ),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(
                    models.Q(("actor", ""), _negated=True),
                    models.Q(("kind", "pending"), _negated=True),
                    models.Q(("kind", "ready"), _negated=True),
                ),
                fields=["kind", "at", "id"],
                name="event_uncommon",
            ),
        ),
        migrations.AddField(
            model_name="tracking",
            name="moved_at",
            field=models.DateTimeField(
                help_text="Its latest scan, or its start if it has none. Empty until the provider has answered.",
                null=True,
            ),
        ),
        migrations.AddIndex(
            model_name="tracking",
            index=models.Index(
                condition=models.Q(("moved_at__isnull", False)), fields=["stage", "moved_at"], name="tracking_moved"
            ),
        ),
        migrations.CreateModel(
            name="ClockCheck",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField()),
                ("timer", models.JSONField(help_text="The time that has really passed since then.")),
            ],
        ),
        migrations.CreateModel(
            name="Manifest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created at")),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, null=True, verbose_name="next try"
                    ),
                ),
                ("lease", models.UUIDField(null=True)),
                ("tries", models.PositiveIntegerField(default=0, verbose_name="tries")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                ("handover_number", models.BigIntegerField(db_index=True, verbose_name="handover number")),
                (
                    "key",
                    models.CharField(
                        help_text="Made from its labels, so that a restored site has the same one.",
                        max_length=64,
                        verbose_name="key",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="labels.provider",
                        verbose_name="provider",
                    ),
                ),
                ("account", models.UUIDField(null=True, verbose_name="account")),
                ("carrier", models.CharField(max_length=100, verbose_name="carrier")),
                ("sender_fields", models.JSONField(verbose_name="sender fields")),
                ("ship_date", models.DateField(verbose_name="ship date")),
                ("test", models.BooleanField(default=False, verbose_name="test")),
                ("count", models.PositiveIntegerField(verbose_name="number of labels")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting for the provider"),
                            ("making", "Being made"),
                            ("ready", "Ready"),
                            ("failed", "Needs attention"),
                            ("skipped", "No longer asked for"),
                        ],
                        default="waiting",
                        max_length=20,
                        verbose_name="state",
                    ),
                ),
                (
                    "waiting_since",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="waiting since"),
                ),
                ("remote_id", models.TextField(blank=True, verbose_name="provider's id")),
                ("timer", models.JSONField(default=dict, help_text="Runs while a request may have gone through.")),
                (
                    "settle_s",
                    models.FloatField(default=0, help_text="How long the timer runs before “not found” is trusted."),
                ),
                (
                    "erased",
                    models.BooleanField(
                        default=False,
                        help_text="One of its recipients was erased, and its files too.",
                        verbose_name="erased",
                    ),
                ),
                ("labels", models.ManyToManyField(related_name="manifests", to="labels.label")),
            ],
            options={
                "verbose_name": "manifest",
                "verbose_name_plural": "manifests",
                "indexes": [models.Index(fields=["state", "id"], name="manifest_state")],
            },
        ),
        migrations.CreateModel(
            name="ManifestFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "manifest",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="labels.manifest"
                    ),
                ),
                ("content", models.BinaryField()),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SiteSettings",
            fields=[
                ("id", models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                (
                    "units",
                    models.CharField(
                        choices=[("metric", "Kilograms and centimeters"), ("us", "Pounds, ounces and inches")],
                        default="metric",
                        max_length=10,
                        verbose_name="units",
                    ),
                ),
                (
                    "papers_language",
                    models.CharField(
                        blank=True,
                        choices=labels.models.site_settings.language_choices,
                        help_text="For house labels, packing slips, box tickets and handover lists.",
                        max_length=10,
                        verbose_name="language of printed papers",
                    ),
                ),
            ],
            options={
                "verbose_name": "units and language",
                "verbose_name_plural": "units and language",
                "constraints": [models.CheckConstraint(condition=models.Q(("id", 1)), name="one_site_settings")],
            },
        ),
        migrations.RunPython(columns_to_json, json_to_columns),
        migrations.RunPython(round_caps_down, migrations.RunPython.noop),
        migrations.RunPython(date_known_parcels, migrations.RunPython.noop),
        migrations.RunPython(check_foreign_keys_now, migrations.RunPython.noop),
        *(migrations.RemoveField(model_name="provider", name=name) for name in HTTP_COLUMNS),
        migrations.AlterField(
            model_name="provider",
            name="max_price",
            field=models.DecimalField(
                blank=True,
                decimal_places=2,
                help_text="In the account's currency. A label that costs more waits for approval. Empty: no cap.",
                max_digits=14,
                null=True,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="cap for one label",
            ),
        ),
        migrations.AlterField(
            model_name="provider",
            name="max_daily_spend",
            field=models.DecimalField(
                blank=True,
                decimal_places=2,
                help_text="Labels beyond it wait for a person. Empty: no cap.",
                max_digits=14,
                null=True,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="cap for one day",
            ),
        ),
    ]
