"""Fetches were not recorded before, so the labels of a system that prints by itself would never be erased by age."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F


def mark_fetched(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """If any package of a token was printed here, its other labels may still be waiting for that, and are left."""
    packages = apps.get_model("packages_app", "Package").objects.using(schema_editor.connection.alias)
    from_api = packages.filter(created_by__startswith="API: ")
    printed_here = set(from_api.exclude(printed_at=None).values_list("created_by", flat=True).distinct())
    ready = from_api.filter(status="ready", fetched_at=None, erased_at=None)
    ready.exclude(created_by__in=printed_here).update(fetched_at=F("created_at"))


class Migration(migrations.Migration):
    dependencies = [("retention", "0002_erase_fetched_labels"), ("packages_app", "0016_missing_packages_and_fetches")]

    operations = [migrations.RunPython(mark_fetched, migrations.RunPython.noop)]
