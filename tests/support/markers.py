"""Marks that follow from a test's fixtures, so that they stay right when tests are added or moved."""

import pytest

SLOW = {"playwright", "product", "site", "redis_server", "postgresql_url", "cups", "live_server"}
DATABASE = {"db", "transactional_db", "live_server"}


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
        if DATABASE.intersection(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)
