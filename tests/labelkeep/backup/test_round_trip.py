"""A backup of a working day comes back whole, and no buyer is told twice."""

import sqlite3
from contextlib import closing

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection

from labels.encryption import EncryptedTextField
from labels.manifests import sending
from labels.models import Printer, PrintJob
from labels.purchase.provider_changes import save_provider
from packages_app.handovers import loading
from packages_app.models import Handover, Package
from packages_app.orders import actions
from tests.labelkeep.backup.test_catching_up import resume, sender, site  # noqa: F401
from tests.labelkeep.backup.test_restore_commands import done
from tests.packages_app.shops.conftest import _no_product_is_remembered, connect, stand_in, woo  # noqa: F401
from tests.packages_app.shops.steps import bought, number, order, print_labels, printed, statuses, sync, tell
from tests.support.labels import run_for
from tests.support.stand_ins import easypost

# What a restore empties, writes or works through on purpose. Every other table must come back as it was.
NOT_KEPT = {
    *("django_session", "packages_app_upload", "packages_app_uploadrow", "packages_app_queuedorder"),
    *("backup_restore", "labels_restorepause", "labels_serial", "sqlite_sequence"),
    *("packages_app_missingpackage", "packages_app_restoregap", "fallback_worker_heartbeat"),
}
CHANGED_COLUMNS = {
    "labels_health": {"awaits_restore"},
    "labels_printjob": {"state", "due_at", "ended_at", "last_error"},
    "packages_app_autoprint": {"is_due"},
}


def contents(database):
    with closing(sqlite3.connect(database)) as db:
        db.row_factory = sqlite3.Row
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")} - NOT_KEPT
        rows = {table: list(map(dict, db.execute(f"SELECT * FROM {table}"))) for table in tables}
    for table, columns in CHANGED_COLUMNS.items():
        rows[table] = [{name: row[name] for name in row.keys() - columns} for row in rows[table]]
    return rows


def fill_empty_tables(database):
    """So that every model is compared, including one that is added later."""
    rows = contents(database)
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("PRAGMA ignore_check_constraints=ON")
        for model in apps.get_models(include_auto_created=True):
            if rows.pop(table := model._meta.db_table, None) == []:
                fields = [field for field in model._meta.concrete_fields if not field.generated]
                values = {f'"{each.column}"': "" if isinstance(each, EncryptedTextField) else "1" for each in fields}
                marks = ", ".join("?" * len(values))
                db.execute(f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", list(values.values()))


def unpause(provider, clock):
    provider.paused = False
    save_provider(provider)
    run_for(clock, 2, provider)


def test_every_table_comes_back_as_it_was(site, product, connect, woo, make_provider, clock):  # noqa: F811
    with easypost.Provider() as carrier:
        provider = make_provider("EasyPost", carrier, kind="easypost", paused=True)
        connect(woo, test=True)
        shipped, _waiting = woo.place(), woo.place()
        sync()
        actions.edit([order(shipped).pk], {"service": "cheapest"})
        [package] = bought(shipped)
        unpause(provider, clock)
        print_labels(package), tell()
        handover = Handover.objects.create(name="Noon truck")
        loading.load(handover, [package.pk], "olga")
        loading.close(handover, "olga")
        for _ in range(3):
            sending.send_due()
            clock.shift(20)
    PrintJob.objects.create(printer=Printer.objects.create(name="Zebra"), title="Labels")
    product.data.mkdir()
    (product.data / "secret_key").write_text(settings.SECRET_KEY)
    site.back_up(database := product.data / "labelkeep.sqlite3")
    used = {table for table, rows in contents(database).items() if rows}
    assert {"packages_app_order", "packages_app_trackingnotice", "labels_labelfile", "labels_manifestfile"} <= used
    fill_empty_tables(database)
    before = contents(database)
    assert [
        table for table, rows in before.items() if not rows and table in connection.introspection.django_table_names()
    ] == []

    done(product.run("restore", done(product.run("backup", "copies/"))))
    assert contents(database) == before
    assert (product.data / "secret_key").read_text() == settings.SECRET_KEY


@pytest.mark.parametrize("can_read_replaced", [True, False])
def test_no_buyer_is_told_twice(site, house, connect, stand_in, can_read_replaced):  # noqa: F811
    connect(stand_in)
    references = told, untold, unprinted, unbought = [stand_in.place() for _ in range(4)]
    sync()
    packages = printed(told)
    tell()
    packages += printed(untold) + bought(unprinted)
    site.back_up()
    references.append(later := stand_in.place())
    sync()
    print_labels(packages[-1])
    packages += printed(unbought, later)
    tell()
    messages = [list(stand_in.told(reference)) for reference in references]
    assert [[number(package) in each for each in own] for package, own in zip(packages, messages, strict=True)] == [
        [True]
    ] * 5

    resume(site.restore(can_read_replaced=can_read_replaced))
    print_labels(*Package.objects.all())
    tell(), sync(), tell()
    assert list(map(stand_in.told, references)) == messages
    assert "open" not in statuses().values()


def test_a_label_that_was_printed_after_the_backup_is_still_told(site, make_provider, sandbox, connect, woo, clock):  # noqa: F811
    provider = make_provider("acme", sandbox, paused=True)
    connect(woo, test=True)
    reference = woo.place()
    sync()
    [package] = bought(reference)
    site.back_up()
    unpause(provider, clock)
    print_labels(package)
    tracking_number = number(package)

    resume(site.restore())
    tell()
    [message] = woo.told(reference)
    assert tracking_number in message


def test_a_ready_label_that_was_printed_after_the_backup_is_not_offered_again(site, house, connect, woo):  # noqa: F811
    connect(woo)
    references = woo.place(), woo.place()
    sync()
    first, _second = bought(*references)
    site.back_up()
    print_labels(first)
    printed_at = dict(Package.objects.values_list("pk", "printed_at"))

    resume(site.restore())
    tell()
    assert dict(Package.objects.values_list("pk", "printed_at")) == printed_at
    assert [len(woo.told(reference)) for reference in references] == [1, 0]
