"""What happened after the backup stays as it ended. The test database plays both the old site and the restored one."""

import re
import sqlite3
from contextlib import closing
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from labelkeep.backup import comparison, post_restore
from labelkeep.backup.models import Restore
from labels.models import Label, LabelFile, Provider, Status, Void
from labels.purchase import moving, voids
from packages_app.models import MissingPackage, Package
from packages_app.models.order import reference_key
from packages_app.packages import actions, registration
from packages_app.packages.duplicates import Duplicate
from packages_app.packages.senders import save_sender
from packages_app.packages.shipment_input import ShipmentInput
from packages_app.privacy import erasing
from tests.packages_app.samples import SENDER, details, shipment_input
from tests.support.labels import fresh, purchases_sent, run_for

PAGE = "/admin/backup/restore/"


class Site:
    def __init__(self, folder):
        self.backup, self.replaced = folder / "backup", folder / "replaced"

    def back_up(self, path=None):
        (path := path or self.backup).unlink(missing_ok=True)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])

    def restore(self, *, can_read_replaced=True):
        self.back_up(self.replaced)
        with closing(sqlite3.connect(self.backup)) as source:
            source.backup(connection.connection)
        old = comparison.compare(self.replaced, self.backup) if can_read_replaced else None
        return post_restore.prepare(timezone.now() - timedelta(hours=1), [], old)


@pytest.fixture
def sender(db):
    return save_sender(SENDER)


@pytest.fixture
def site(transactional_db, tmp_path, sender, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("Only an embedded database is compared.")
    monkeypatch.setattr("labels.purchase.waiting.start_and_wait", lambda *args, **options: None)
    return Site(tmp_path)


def register(reference, provider, **options):
    return registration.register(shipment_input(reference), provider=provider, **options)


def resume(record):
    post_restore.confirm(record, {}, "root", trust_new=True)


def move(package, target):
    moving.move(Label.objects.filter(package=package), target, "root")


def states():
    columns = ("status", "label__status", "label__provider__name", "label__tracking_number", "recipient_fields")
    return {reference: rest for reference, *rest in Package.objects.values_list("reference", *columns)}


@pytest.fixture
def history(site, provider, make_provider, sandbox, clock):
    """A backup of pending packages, each of which then ends in its own way. Returns how they ended."""
    other = make_provider("other", sandbox)
    voided, cancelled, moved = (register(reference, provider) for reference in ("VOIDED", "CANCELLED", "MOVED"))
    site.back_up()
    actions.cancel_or_void(cancelled, "olga")
    move(moved, other)
    run_for(clock, 2, provider, other)
    actions.cancel_or_void(fresh(voided), "olga")
    voids.send_due()
    return states()


def test_each_stays_as_it_ended_and_no_provider_is_asked_again(history, site, sandbox, clock):
    void_state, calls = Void.objects.get().state, len(sandbox.ledger.calls)
    file = LabelFile.objects.get(label__reference="MOVED").content
    resume(site.restore())
    run_for(clock, 60, *Provider.objects.all(), tick_s=30)
    voids.send_due()

    assert states() == history
    assert {each[0] for each in history.values()} == {Status.VOIDED, Status.CANCELLED, Status.READY}
    assert (Void.objects.get().state, len(sandbox.ledger.calls)) == (void_state, calls)
    assert LabelFile.objects.get().content == file
    assert not MissingPackage.objects.filter(takes_reference=True).exists()


def test_a_downloaded_list_ends_them_the_same_way(admin_user, history, site, client):
    site.restore()
    client.force_login(admin_user)
    download = client.get(f"{PAGE}missing.csv").content
    resume(site.restore(can_read_replaced=False))
    client.force_login(admin_user)
    Label.objects.update(status=Status.NEEDS_ATTENTION, next_attempt_at=None)  # The look-ups found nothing.

    preview = client.post(f"{PAGE}match/", {"export": SimpleUploadedFile("missing.csv", download)}).text
    token = re.search(r'name="token" value="(\w+)"', preview)[1]
    client.post(f"{PAGE}match/", {"token": token, "buy_absent": "on"})
    now = states()
    assert (now["VOIDED"], now["CANCELLED"]) == (history["VOIDED"], history["CANCELLED"])
    assert now["MOVED"][2:] == history["MOVED"][2:]


def test_a_ready_label_stays_voided_and_its_unsent_void_is_sent(site, provider, clock):
    package = register("A", provider)
    run_for(clock, 1, provider)
    site.back_up()
    actions.cancel_or_void(fresh(package), "olga")
    resume(site.restore())

    assert (fresh(package).status, Void.objects.get().state) == (Status.VOIDED, Void.State.WAITING)
    voids.send_due()
    assert Void.objects.get().state == Void.State.DONE


def test_an_edit_is_kept_and_an_unbought_label_is_still_in_doubt(site, make_provider, sandbox, sender):
    provider = make_provider("mute", sandbox)
    package = register("A", provider)
    site.back_up()
    same = {"provider": provider, "sender": sender, "allow_duplicate": False, "actor": "olga"}
    edit = ShipmentInput.from_json(details("B", street1="9 New Road"))
    registration.correct(package, edit, label_id=package.label_id, **same)
    site.restore()

    package = Package.objects.get()
    assert (package.reference, package.recipient.street1) == ("B", "9 New Road")
    assert package.label.shipment.recipient.street1 == "9 New Road"
    assert package.label.awaits_decision


def test_a_label_of_a_provider_that_the_backup_lacks_is_not_filed_elsewhere(site, make_provider, sandbox, clock):
    package = register("A", make_provider("mute", sandbox))
    site.back_up()
    move(package, newer := make_provider("newer", sandbox))
    run_for(clock, 1, newer)
    number = Label.objects.get().tracking_number
    site.restore()

    label = Label.objects.get()
    assert label.awaits_decision
    assert label.events.filter(note=f"mute → newer {number}").exists()


def test_a_lost_reference_stays_refused_through_a_second_restore(site, provider, sandbox, clock):
    site.back_up()
    bought, cancelled = register("N-3", provider), register("N-4", provider)
    actions.cancel_or_void(cancelled, "olga")
    run_for(clock, 1, provider)
    number = fresh(bought.label).tracking_number
    for _ in range(2):
        resume(site.restore())
        with pytest.raises(Duplicate, match=number):
            register("N-3", provider)

    post_restore.close_gap("root")
    register("N-4", provider), register("N-3", provider, allow_duplicate=True)
    run_for(clock, 1, provider)
    assert purchases_sent(sandbox) == 3


def test_the_download_forgets_an_erased_recipient(site, house, admin_client, admin_user):
    site.back_up()
    register("N-3", house)
    site.restore()
    admin_client.force_login(admin_user)
    assert "Ada Quill" in admin_client.get(f"{PAGE}missing.csv").text

    erasing.erase_recipient([], "root", missing_ids=[MissingPackage.objects.get().pk])
    download = admin_client.get(f"{PAGE}missing.csv").text
    assert ("N-3" in download, "Quill" in download) == (True, False)


def test_without_a_list_an_export_says_which_references_are_taken(house, sender, admin_user, client):
    record = post_restore.prepare(timezone.now(), [])
    client.force_login(admin_user)
    for _ in range(2):
        export = SimpleUploadedFile("sold.csv", b"reference,tracking,status\nN-3,T3,\nN-4,T4,Voided\n")
        preview = client.post(f"{PAGE}match/", {"export": export}).text
        client.post(f"{PAGE}match/", {"token": re.search(r'name="token" value="(\w+)"', preview)[1]})
    resume(record)

    assert MissingPackage.objects.count() == 1
    with pytest.raises(Duplicate, match="T3"):
        register("N-3", house)
    assert register("N-4", house).status == Status.READY


def test_the_status_page_leads_an_admin_to_the_restore(db, admin_user, client):
    post_restore.prepare(timezone.now(), [])
    client.force_login(admin_user)
    assert f'href="{PAGE}"' in client.get("/status/").text


def test_the_list_of_a_restore_before_the_upgrade_is_read_from_its_file(house, sender, tmp_path):
    (tmp_path / "missing.csv").write_text(
        "change,package,reference,status,provider,tracking_number,label_url,weight_g,"
        "name,company,street1,number,street2,city,state,postal_code,country\n"
        "registered,7,0012\t,ready,own,LK7,,500,Ada Quill,,1 Main St,,,Reno,NV,89501,US\n",
        encoding="utf-8-sig",
    )
    Restore.objects.create(missing_since=timezone.now(), replaced_folder=str(tmp_path))
    import_module("labelkeep.backup.migrations.0002_lists_in_the_database").read_lists(apps, None)

    assert MissingPackage.objects.get().match_reference == reference_key("0012")
    with pytest.raises(Duplicate, match="LK7"):
        register("0012", house)


def test_a_lost_package_with_no_reference_stays_refused_through_a_second_restore(site, house):
    site.back_up()
    number = register("", house).label.tracking_number
    for _ in range(2):
        resume(site.restore())
        with pytest.raises(Duplicate, match=f"Ada Quill already has the label {number}"):
            register("", house)


def test_one_damaged_shipment_does_not_lose_the_list(site, provider, sender):
    package = register("A", provider)
    site.back_up()
    same = {"provider": provider, "sender": sender, "allow_duplicate": False, "actor": "olga"}
    registration.correct(package, shipment_input("A", street1="9 New Road"), label_id=package.label_id, **same)
    Label.objects.update(frozen_shipment={"weight_g": "heavy"})
    register("N-3", provider)
    resume(site.restore())

    with pytest.raises(Duplicate):
        register("N-3", provider)
