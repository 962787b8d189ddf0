import pytest

from labels.models import Logo


@pytest.fixture(autouse=True)
def _no_logo_without_a_database(request, monkeypatch):
    """The logo is all that a drawn label reads from the database, so most of these tests can do without one."""
    if not ({"db", "transactional_db"} & set(request.fixturenames) or request.node.get_closest_marker("django_db")):
        monkeypatch.setattr(Logo, "current", lambda: None)
