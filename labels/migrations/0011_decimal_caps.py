from decimal import ROUND_FLOOR, Decimal

import django.core.validators
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

CAPS = ("max_price", "max_daily_spend")
LARGEST = 999_999_999_999


def round_caps_down(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Prices are whole cents, so each cap still allows the same ones. A cap too large for the column is lowered."""
    providers = apps.get_model("labels", "Provider").objects.using(schema_editor.connection.alias)
    for row in providers.values("pk", *CAPS):
        caps = {name: Decimal(str(min(row[name], LARGEST))) for name in CAPS if row[name] is not None}
        rounded = {name: float(cap.quantize(Decimal("0.01"), ROUND_FLOOR)) for name, cap in caps.items()}
        if rounded:
            providers.filter(pk=row["pk"]).update(**rounded)


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0010_adapter_settings"),
    ]

    operations = [
        migrations.RunPython(round_caps_down, migrations.RunPython.noop),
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
        migrations.AlterField(
            model_name="provider",
            name="max_price",
            field=models.DecimalField(
                blank=True,
                decimal_places=2,
                help_text="In the account's currency. A dearer label waits for a person. Empty: no cap.",
                max_digits=14,
                null=True,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="cap for one label",
            ),
        ),
    ]
