"""The test database: migrated once for each set of migrations, and emptied quickly after a test that commits."""

import functools
import hashlib
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import django
import pytest
from django.conf import settings
from django.db import connection, transaction
from django.db.backends.signals import connection_created
from django.test import TransactionTestCase
from django.test.utils import setup_databases
from filelock import FileLock

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".pytest_cache" / "d" / "migrated"
FILLED_BY_MIGRATE = {"auth_permission", "django_content_type"}


@functools.cache
def migrated_sqlite():
    """The bytes of a new site's database. Migrating takes seconds, so the result is kept between runs."""
    digest = hashlib.sha256(repr((django.__version__, settings.INSTALLED_APPS)).encode())
    for app in settings.INSTALLED_APPS:
        for migration in sorted(ROOT.glob(f"{app.partition('.apps.')[0].replace('.', '/')}/migrations/*.py")):
            digest.update(migration.name.encode() + migration.read_bytes())
    cached = CACHE / f"{digest.hexdigest()}.sqlite3"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "lock"):
        if not cached.exists():
            for outdated in CACHE.glob("*.sqlite3"):
                outdated.unlink()
            _migrate(cached)
        return cached.read_bytes()


def _migrate(target):
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        command = [sys.executable, "-m", "django", "migrate", "--skip-checks", "--settings=labelkeep.settings"]
        env = os.environ | {"LABELKEEP_DATA_DIR": folder}
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        Path(folder, "labelkeep.sqlite3").replace(target)


def _delete_all_rows(test_case):
    """Django's `flush` would also rebuild every permission, which takes longer than most tests."""
    tables = set(connection.introspection.django_table_names(include_views=False)) - FILLED_BY_MIGRATE
    with transaction.atomic(), connection.cursor() as cursor:  # Foreign keys are checked at the commit.
        for table in sorted(tables):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker, django_db_modify_db_settings):
    """Takes the place of pytest-django's fixture of this name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TransactionTestCase, "_fixture_teardown", _delete_all_rows)
        if connection.vendor == "sqlite":
            connection.close()
            connection.settings_dict["NAME"] = name = connection.settings_dict["TEST"]["NAME"]
            Path(name).write_bytes(migrated_sqlite())
            yield
        else:
            with django_db_blocker.unblock():
                setup_databases(verbosity=0, interactive=False, serialized_aliases=())
            yield  # The database is left, since idle threads still hold connections. The next run replaces it.


@pytest.fixture
def commits(request):
    """Whether the test's writes are committed, so that other threads can see them."""
    marker = request.node.get_closest_marker("django_db")
    asks = marker is not None and marker.kwargs.get("transaction", False)
    return asks or not {"transactional_db", "live_server"}.isdisjoint(request.fixturenames)


@pytest.fixture(autouse=True)
def _other_threads_need_commits(commits):
    """Otherwise such a thread finds empty tables, and a test of a race could pass without racing."""
    intruders = []

    def refuse(connection, **signal):
        if not commits and threading.current_thread() is not threading.main_thread():
            intruders.append(threading.current_thread().name)
            connection.close()
            raise RuntimeError("This test needs transactional_db.")

    connection_created.connect(refuse)
    yield
    connection_created.disconnect(refuse)
    assert not intruders, "Another thread used the database, so this test needs transactional_db."
