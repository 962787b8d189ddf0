"""A label used to count as printed as soon as it was in a printer's queue."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, OuterRef


def clear_printed_at(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    labels = apps.get_model("packages_app", "Printout").objects.filter(kind="label")
    waiting = labels.filter(job__state="waiting").values("package")
    left = labels.filter(package=OuterRef("pk")).exclude(job__state__in=["waiting", "dropped"])
    packages = apps.get_model("packages_app", "Package").objects
    packages.filter(~Exists(left), pk__in=waiting, loaded_at=None).update(printed_at=None)


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0032_bench_next_place")]

    operations = [migrations.RunPython(clear_printed_at, migrations.RunPython.noop)]
