from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0010_adapter_settings_and_manifests"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("provider__gt", 0)), fields=["provider", "id"], name="attempt_provider"
            ),
        ),
    ]
