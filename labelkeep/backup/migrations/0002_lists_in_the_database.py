"""Move the lists of earlier restores from their files into the database, where they take references and are erased."""

import csv
from pathlib import Path

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from packages_app.models.order import reference_key
from packages_app.models.package import search_key

ADDRESS = ["name", "company", "street1", "number", "street2", "city", "state", "postal_code", "country"]


def read_lists(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    MissingPackage, Package = (apps.get_model("packages_app", name) for name in ("MissingPackage", "Package"))
    for restore in apps.get_model("backup", "Restore").objects.exclude(replaced_folder=""):
        path = Path(restore.replaced_folder, "missing.csv")
        if not path.is_file():
            continue
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            for escaped in csv.DictReader(file, restval=""):
                row = {name: cell.removeprefix("'").removesuffix("\t") for name, cell in escaped.items() if name}
                number = int(row["package"]) if row["package"].isdecimal() else None
                is_erased = Package.objects.filter(pk=number, erased_at__isnull=False).exists()
                recipient = {"name": "(erased)"} if is_erased else {name: row[name] for name in ADDRESS}
                is_here = Package.objects.filter(pk=number, label__isnull=False).exists()
                has_label = bool(row["provider"]) or row["status"] == "pending"
                MissingPackage.objects.create(
                    restore_number=restore.pk,
                    listed_at=restore.restored_at,
                    change=row["change"],
                    package_number=number,
                    reference=row["reference"],
                    match_reference=reference_key(row["reference"]),
                    takes_reference=has_label and not is_here and row["status"] not in ("cancelled", "voided"),
                    status=row["status"],
                    provider_name=row["provider"],
                    tracking_number=row["tracking_number"],
                    label_url="" if is_erased else row["label_url"],
                    weight_g=row["weight_g"],
                    recipient_fields=recipient,
                    search_name="" if is_erased else search_key(row["name"]),
                    search_company="" if is_erased else search_key(row["company"]),
                )


class Migration(migrations.Migration):
    dependencies = [("backup", "0001_initial"), ("packages_app", "0014_orders_and_shops")]

    operations = [migrations.RunPython(read_lists, migrations.RunPython.noop)]
