"""A label used to count as printed as soon as it was in a printer's queue. Its printout keeps that time."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, OuterRef


def clear_printed_at(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    labels = apps.get_model("packages_app", "Printout").objects.filter(kind="label")
    waiting = labels.filter(job__state="waiting").values("package")
    # A package that was printed before its first printout was made really was printed.
    queued_first = labels.filter(package=OuterRef("pk"), at__lte=OuterRef("printed_at"))
    left = labels.filter(package=OuterRef("pk")).exclude(job__state__in=["waiting", "dropped"])
    packages = apps.get_model("packages_app", "Package").objects
    packages.filter(Exists(queued_first), ~Exists(left), pk__in=waiting, loaded_at=None).update(printed_at=None)


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0032_bench_next_place")]

    operations = [migrations.RunPython(clear_printed_at, migrations.RunPython.noop)]
