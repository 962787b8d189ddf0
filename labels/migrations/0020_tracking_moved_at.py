from typing import Any

from django.db import migrations, models


def date_known_parcels(apps: Any, schema_editor: Any) -> None:
    """The next refresh corrects those that are still on their way."""
    answered = apps.get_model("labels", "Tracking").objects.filter(checked_at__isnull=False)
    answered.update(moved_at=models.F("checked_at"))


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0019_site_settings"),
    ]

    operations = [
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
        migrations.RunPython(date_known_parcels, migrations.RunPython.noop),
    ]
