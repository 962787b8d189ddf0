"""Only data changes here, since PostgreSQL refuses to alter a table whose changed rows await their checks."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, F, OuterRef

from labels.shipment import Address
from packages_app.migrations._orders_from_batches import make_orders
from packages_app.models.package import search_text

READING_DEFAULTS = ("country", "weight_unit", "length_unit", "currency")
MOVE_FILES = "INSERT INTO packages_app_uploadpart (upload_id, content) SELECT id, content FROM packages_app_upload"
CHUNK = 2000


def create_jobs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A batch that was only partly stored gets a job that is due at once."""
    database = schema_editor.connection.alias
    StoreJob = apps.get_model("packages_app", "StoreJob")
    staged = apps.get_model("packages_app", "UnstoredRows").objects.using(database)
    batch_ids = staged.order_by("batch_id").values_list("batch_id", flat=True).distinct()
    StoreJob.objects.using(database).bulk_create(StoreJob(batch_id=pk) for pk in batch_ids)


def carry_choices_over(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """What was typed in an open preview is kept for when it is next opened."""
    uploads = apps.get_model("packages_app", "Upload").objects.using(schema_editor.connection.alias)
    for pk, choices in list(uploads.values_list("pk", "choices")):
        settings = choices.get("settings", {})
        reading = {
            "mapping": choices.get("mapping"),
            "no_header": choices.get("no_header"),
            "defaults": {name: settings[name] for name in READING_DEFAULTS if name in settings},
        }
        carried_over = {name: settings.get(name, "") for name in ("provider", "sender", "weight")}
        carried_over |= {name: choices.get(name, {}) for name in ("row_weights", "sku_weights", "service", "methods")}
        carried_over["ship_again"] = choices.get("ship_again", [])
        uploads.filter(pk=pk).update(reading=reading, carried_over=carried_over)


def mark_fetched(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Fetches were not recorded before, so the labels of a system that prints by itself would never be erased by age.

    If any package of a token was printed here, its other labels may still be waiting for that, and are left.
    """
    packages = apps.get_model("packages_app", "Package").objects.using(schema_editor.connection.alias)
    from_api = packages.filter(created_by__startswith="API: ")
    printed_here = set(from_api.exclude(printed_at=None).values_list("created_by", flat=True).distinct())
    ready = from_api.filter(status="ready", fetched_at=None, erased_at=None)
    ready.exclude(created_by__in=printed_here).update(fetched_at=F("created_at"))


def clear_printed_at(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A label used to count as printed as soon as it was in a printer's queue. Its printout keeps that time."""
    labels = apps.get_model("packages_app", "Printout").objects.filter(kind="label")
    waiting = labels.filter(job__state="waiting").values("package")
    # A package that was printed before its first printout was made really was printed.
    queued_first = labels.filter(package=OuterRef("pk"), at__lte=OuterRef("printed_at"))
    left = labels.filter(package=OuterRef("pk")).exclude(job__state__in=["waiting", "dropped"])
    packages = apps.get_model("packages_app", "Package").objects
    packages.filter(Exists(queued_first), ~Exists(left), pk__in=waiting, loaded_at=None).update(printed_at=None)


def set_units(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A site that is already set up keeps the units that its forms opened with."""
    if sender := apps.get_model("packages_app", "Sender").objects.order_by("-is_default", "pk").first():
        units = "us" if sender.address_fields.get("country") == "US" else "metric"
        apps.get_model("labels", "SiteSettings").objects.get_or_create(defaults={"units": units})


def fill_search_text(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """The worker then indexes the words."""
    rows = apps.get_model("packages_app", "Package").objects.filter(erased_at=None).order_by("pk")
    last = 0
    while chunk := list(rows.filter(pk__gt=last).values_list("pk", "reference", "recipient_fields", "items")[:CHUNK]):
        texts = [
            (search_text(reference, Address(**recipient), (item.get("sku") or "" for item in items)), pk)
            for pk, reference, recipient, items in chunk
        ]
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE packages_app_package SET search_text = %s WHERE id = %s", texts)
        last = chunk[-1][0]


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0014_orders_and_shops")]

    operations = [
        migrations.RunSQL(MOVE_FILES, migrations.RunSQL.noop),
        migrations.RunPython(carry_choices_over, migrations.RunPython.noop),
        migrations.RunPython(create_jobs, migrations.RunPython.noop),
        migrations.RunPython(make_orders, migrations.RunPython.noop),
        migrations.RunPython(mark_fetched, migrations.RunPython.noop),
        migrations.RunPython(clear_printed_at, migrations.RunPython.noop),
        migrations.RunPython(set_units, migrations.RunPython.noop),
        migrations.RunPython(fill_search_text, migrations.RunPython.noop),
    ]
