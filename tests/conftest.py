import random
from datetime import UTC, datetime

import hypothesis
import pytest
import time_machine
from django.core.cache import cache
from django.utils import translation

from labelkeep.cli import memory
from labelkeep.sandbox import Sandbox
from labels.models import Provider, SiteSettings
from labels.purchase.dispatcher import dispatcher
from labels.purchase.provider_changes import save_provider
from tests.support.clock import Clock

pytest_plugins = [
    "tests.support.database",
    "tests.support.gated_carrier",
    "tests.support.markers",
    "tests.support.product",
    "tests.support.browser",  # After the plugins that it imports.
    "tests.support.printers",
    "tests.support.servers",
    "tests.support.tls",
]

# A property test gives the same result on every run, however busy the machine is.
hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")


def pytest_collection_finish():
    memory.collect_garbage_less()  # As a server does once it has started.


@pytest.fixture(autouse=True)
def _sandboxes_stop_at_once(monkeypatch):
    """Hundreds of tests stop one, and each would wait for its next poll."""
    monkeypatch.setattr("labelkeep.sandbox.server.STOP_POLL_S", 0.005)


@pytest.fixture(autouse=True)
def _default_site_settings(monkeypatch):
    """They change only when a test saves them, so tests without a database can show a weight."""
    monkeypatch.setattr(SiteSettings, "MAX_AGE_S", float("inf"))
    monkeypatch.setattr(SiteSettings, "_remembered", (0, SiteSettings()))


@pytest.fixture(autouse=True)
def _patient_limits(monkeypatch):
    """A busy machine can pass these limits of a second or two. A test of one sets it again."""
    monkeypatch.setattr("labelkeep.health.readiness.REDIS_TIMEOUT_S", 20)
    monkeypatch.setattr("labels.documents.carrier_files.BLANK_CHECK_LIMIT_S", 20)
    monkeypatch.setattr("packages_app.shops.last_look.DEADLINE_S", 20)


@pytest.fixture(autouse=True)
def _empty_cache():
    cache.clear()


@pytest.fixture(autouse=True)
def _default_language():
    """A test client's request leaves its language active on this thread, where the next test would find it."""
    yield
    translation.deactivate()


@pytest.fixture
def sandbox():
    with Sandbox() as carrier:
        yield carrier


def _saved_provider(**settings):
    provider = Provider(**settings)
    provider.full_clean()
    save_provider(provider)
    return provider


@pytest.fixture
def make_provider(transactional_db):
    """Providers are made on a database that commits, since the calls run on other threads."""

    def make(name, carrier=None, **settings):
        where = {"kind": "http", "url": carrier.url, "api_key": carrier.api_key} if carrier else {"kind": "house"}
        return _saved_provider(name=name, **where | settings)

    yield make
    _let_calls_finish()


def _let_calls_finish():
    """Otherwise a result could be written into the next test's tables."""
    dispatcher.stop()
    dispatcher.resume()


@pytest.fixture
def provider(make_provider, sandbox):
    return make_provider("acme", sandbox, idempotent=True, lookup=True)


@pytest.fixture
def house(db, commits, monkeypatch):
    """House labels are made on the caller's thread. A test with other threads adds `transactional_db`."""
    if not commits:  # A batch starts the dispatcher's thread, which could not see this test's rows.
        monkeypatch.setattr(dispatcher, "start", lambda *args, **options: None)
    yield _saved_provider(name="own", kind="house")
    _let_calls_finish()


@pytest.fixture
def clock(monkeypatch):
    """`clock.shift(seconds)` moves the time on, and `clock.step(seconds)` only the wall clock. Jitter is seeded."""
    random.seed(1)
    monkeypatch.setattr("labels.clock.now", lambda: datetime.now(UTC))  # PostgreSQL's own clock cannot be moved.
    with time_machine.travel(datetime.now(UTC)) as traveller:
        clock = Clock(traveller)
        monkeypatch.setattr("labels.real_time.reading", clock.real_reading)
        yield clock
