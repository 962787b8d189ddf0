import pytest

from tests.packages_app.conftest import in_doubt, operator, refused, sender  # noqa: F401
from tests.support.status import keep_worker_alive


@pytest.fixture
def worker(db):
    keep_worker_alive()
