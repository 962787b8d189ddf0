"""A site that is already set up keeps the units that its forms opened with."""

from typing import Any

from django.db import migrations


def set_units(apps: Any, schema_editor: Any) -> None:
    if sender := apps.get_model("packages_app", "Sender").objects.order_by("-is_default", "pk").first():
        units = "us" if sender.address_fields.get("country") == "US" else "metric"
        apps.get_model("labels", "SiteSettings").objects.get_or_create(defaults={"units": units})


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0036_notice_awaits_completion"), ("labels", "0019_site_settings")]

    operations = [migrations.RunPython(set_units, migrations.RunPython.noop)]
