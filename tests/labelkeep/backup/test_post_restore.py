import re
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from fallback_worker.models import Heartbeat, Role
from fallback_worker.monitoring import heartbeats, problems
from labelkeep.backup import backups, comparison, post_restore
from labelkeep.backup.models import Schedule
from labelkeep.status import banner, provider_export
from labels.models import CallKind, Label, Printer, PrintJob, Serial, Status
from labels.providers.house import make_sscc
from labels.purchase import actions, restoring
from labels.purchase.explain import explain
from labels.purchase.provider_changes import save_provider
from packages_app.models import Batch
from packages_app.packages.senders import save_sender
from tests.packages_app.orders.samples import queue
from tests.packages_app.samples import SENDER, details
from tests.support.labels import fresh, new_label, new_labels, purchases_sent, run_for

PAGE = "/admin/backup/restore/"


def restore():
    return post_restore.prepare(timezone.now() - timedelta(hours=1), [])


def resume(record):
    post_restore.confirm(record, {}, "root", trust_new=True)


@pytest.mark.parametrize("terms", [{}, {"free": True}, {"idempotent": True}, {"idempotent": True, "lookup": True}])
def test_no_provider_setting_lets_an_unfinished_label_be_bought(make_provider, sandbox, clock, terms):
    provider = make_provider("acme", sandbox, **terms)
    label = new_label(provider)
    resume(restore())
    run_for(clock, 3600, provider, tick_s=300)

    assert fresh(label).awaits_decision
    assert "restored from a backup" in explain(label).text
    assert label.attempts.filter(call=CallKind.LOOK_UP).count() == ("lookup" in terms)
    actions.retry_unfinished(Label.objects.all(), "root")
    run_for(clock, 600, provider, tick_s=300)
    assert purchases_sent(sandbox) == 0

    actions.decide_not_bought(label, "root")
    run_for(clock, 1, provider)
    assert fresh(label).status == Status.READY


def test_the_backed_up_sites_worker_is_not_called_alive(db):
    Heartbeat.objects.create(role=Role.WORKER, host="old", pid=1, started_at=timezone.now(), seen_at=timezone.now())
    restore()
    assert heartbeats.process_statuses() == []
    assert Role.WORKER in heartbeats.silent_roles()


def test_the_pause_outlasts_saving_a_provider_and_covers_new_ones(provider, make_provider, sandbox, clock):
    record = restore()
    save_provider(provider)
    house = make_provider("own")
    labels = [new_label(provider), new_label(house)]
    run_for(clock, 2, provider, house)

    assert not sandbox.ledger.calls
    assert all("restored" in explain(Label.objects.get(pk=label.pk)).text for label in labels)
    assert "restored" in banner.current().warning
    resume(record)
    run_for(clock, 1, provider, house)
    assert {fresh(label).status for label in labels} == {Status.READY}


def test_unstored_rows_and_waiting_print_jobs_are_in_doubt_too(house):
    batch = Batch.objects.create(provider=house, sender=save_sender(SENDER))
    queue(batch, details())
    job = PrintJob.objects.create(printer=Printer.objects.create(name="Zebra"), title="Labels")
    restore()

    assert batch.packages.get().label.awaits_decision
    assert (fresh(job).state, job.due_at) == (PrintJob.State.UNSURE, None)


def test_a_small_sscc_series_goes_on_from_the_number_that_an_admin_gives(make_provider, client, admin_user):
    prefix = "061414112345"
    provider = make_provider("own", gs1_prefix=prefix, adapter_settings={"first_serial": 1})
    new_labels(provider, 3)
    record = restore()
    client.force_login(admin_user)
    assert Serial.objects.get(series=prefix).last == 3

    for wrong in ("", make_sscc(prefix, 2), make_sscc("999999999999", 50)):
        client.post(PAGE, {"understood": "on", prefix: wrong})
        assert fresh(record).confirmed_at is None
    client.post(PAGE, {"understood": "on", prefix: make_sscc(prefix, 12_050)})
    assert new_label(provider).tracking_number == make_sscc(prefix, 12_051)


def test_a_prefix_that_the_backup_never_used_does_not_start_where_it_did_before(make_provider):
    at_random = make_provider("random", gs1_prefix="0614141")
    chosen = make_provider("chosen", gs1_prefix="9521234", adapter_settings={"first_serial": 5_000_001})
    resume(restore())

    assert not Serial.objects.filter(series="0614141").exists()
    assert new_label(at_random).tracking_number > make_sscc("0614141", 10**9 - 1)
    assert new_label(chosen).tracking_number > make_sscc("9521234", 5_000_000 + 100_000 + 36_000)


def test_an_admin_is_asked_about_a_small_series_that_began_after_the_backup(make_provider):
    make_provider("own", gs1_prefix="061414112345")
    assert restore().small_series == ["061414112345"]


def test_an_export_settles_what_it_shows_clearly(make_provider, sandbox, client, admin_user):
    provider = make_provider("mute", sandbox)
    sold, twice, respelt, absent = (new_label(provider, reference) for reference in ("A", "B", "#0012", "D"))
    resume(restore())
    client.force_login(admin_user)
    export = SimpleUploadedFile("sold.csv", b"Tracking Code,Reference\nT1,A\nT2,B\nT3,B\nT4,12\n")
    preview = client.post(f"{PAGE}match/", {"export": export}).text
    assert restoring.in_doubt().count() == 4

    token = re.search(r'name="token" value="(\w+)"', preview)[1]
    client.post(f"{PAGE}match/", {"token": token, "buy_absent": "on"})
    assert (fresh(sold).tracking_number, sold.awaits_file) == ("T1", True)
    assert set(restoring.in_doubt()) == {twice, respelt}
    assert (fresh(absent).status, absent.is_unbought) == (Status.PENDING, True)


def test_a_copy_that_is_older_than_the_backup_cannot_say_what_is_missing(house, tmp_path, transactional_db):
    if connection.vendor != "sqlite":
        pytest.skip("Only an embedded database is compared.")
    older, newer = tmp_path / "older", tmp_path / "newer"
    for copy in (older, newer):
        new_label(house, copy.name)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(copy)])

    assert comparison.compare(newer, older).is_complete
    assert comparison.compare(older, newer) is None

    restore()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(tmp_path / "standby")])
    assert not comparison.compare(newer, tmp_path / "standby").is_complete


def test_any_export_is_read_or_refused_and_never_invents_a_purchase(make_provider, sandbox):
    label = new_label(make_provider("mute", sandbox), "A")
    restore()
    pieces = st.sampled_from([b"A", b"T1", b",", b"\n", b"\r", b'"', b"\0", b"\xff", b"A,T1\n"]) | st.binary(max_size=4)

    @settings(derandomize=True, max_examples=100, deadline=None, database=None)
    @given(st.sampled_from([b"reference,tracking_number\n", b""]), st.lists(pieces).map(b"".join))
    def check(header, body):
        with suppress(ValidationError):
            found = provider_export.match(header + body, restoring.in_doubt())
            assert len(found.bought) + len(found.absent) + len(found.unclear) == 1
            assert b"A" in body or not found.bought
            assert all(pk == label.pk and number.isprintable() for pk, number, _ in found.bought)

    check()


def test_nightly_backups_rotate_and_a_failure_is_reported(transactional_db, clock, tmp_path):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL is backed up with pg_dump.")
    folder = tmp_path / "nas"
    Schedule.objects.create(folder=str(folder), keep=2)
    backups.run_nightly_if_due()
    assert "backup" in {problem.kind for problem in problems.current()}

    folder.mkdir()
    (folder / "labelkeep-backup-20000101T000000Z.zip").touch()
    for _ in range(3):
        clock.shift(timedelta(days=1))
        backups.run_nightly_if_due()
    taken = set(folder.iterdir())
    clock.shift(1)
    backups.run_nightly_if_due()
    assert set(folder.iterdir()) == taken
    assert sorted(path.name.split("-")[1] for path in taken) == ["backup", "nightly", "nightly"]
    assert "backup" not in {problem.kind for problem in problems.current()}
