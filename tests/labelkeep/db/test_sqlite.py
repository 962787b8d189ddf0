import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction
from filelock import FileLock, Timeout

from labelkeep.db.sqlite import base
from labels.models import Provider, Serial

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="They test the SQLite backend."),
]


def another_process():
    """The operating system treats each opening of the lock file as a rival."""
    return FileLock(f"{connection.settings_dict['NAME']}.lock", timeout=0)


def is_locked():
    try:
        with another_process():
            return False
    except Timeout:
        return True


def on_own_connection(work):
    with contextlib.closing(connection):
        return work()


def in_a_transaction():
    with transaction.atomic():
        return Provider.objects.create(name="acme")


WRITES = {
    "insert": lambda: Provider.objects.create(name="acme"),
    "bulk insert": lambda: Provider.objects.bulk_create([Provider(name="acme"), Provider(name="other")])[0],
    "transaction": in_a_transaction,
}


@pytest.mark.parametrize("write", WRITES)
def test_a_write_is_committed_before_the_lock_is_given_up(write, monkeypatch):
    release, seen = base.WriteLock.release, []

    def look_then_release(lock):
        with ThreadPoolExecutor(1) as pool:
            seen.append(pool.submit(on_own_connection, Provider.objects.exists).result())
        release(lock)

    with monkeypatch.context() as patch:
        patch.setattr(base.WriteLock, "release", look_then_release)
        made = WRITES[write]()
    assert (seen, made.pk) == ([True], Provider.objects.get(name="acme").pk)


@pytest.mark.parametrize("write", WRITES)
def test_a_failed_write_gives_up_the_lock(write):
    WRITES[write]()
    with pytest.raises(IntegrityError):
        WRITES[write]()
    assert not is_locked()


@pytest.mark.parametrize("write", WRITES)
def test_another_process_holds_up_writes_for_a_limited_time_and_never_reads(write, monkeypatch):
    monkeypatch.setattr(base, "WAIT_S", 0.05)
    with another_process():
        with pytest.raises(OperationalError, match="locked"):
            WRITES[write]()
        assert not Provider.objects.exists()
    assert WRITES[write]().pk


def test_a_commit_that_fails_gives_up_the_lock():
    with pytest.raises(IntegrityError):  # Foreign keys are checked at the commit.
        transaction.atomic(Provider.objects.create)(name="acme", fallback_id=10**6)
    assert not is_locked()


def test_closing_the_connection_gives_up_the_lock():
    with transaction.atomic():
        assert is_locked()
        connection.close()
        assert not is_locked()


def test_threads_that_read_and_then_write_lose_nothing():
    Serial.objects.create(series="A")

    def count_up():
        for _ in range(10):
            with transaction.atomic():
                Serial.objects.update(last=Serial.objects.get().last + 1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(on_own_connection, [count_up] * 8))
    assert Serial.objects.get().last == 80


def test_a_commit_reaches_the_disk_on_macos_too():
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA fullfsync").fetchone() == (1,)
