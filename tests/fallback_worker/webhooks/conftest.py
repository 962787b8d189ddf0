import pytest

from fallback_worker.models import Endpoint
from tests.packages_app.conftest import sender  # noqa: F401


@pytest.fixture
def make_endpoint(sender, transactional_db):  # noqa: F811
    """Deliveries are sent on other threads."""

    def make(name, url, **settings):
        endpoint = Endpoint(name=name, url=url, **settings)
        endpoint.new_secret()
        endpoint.save()
        return endpoint

    return make


@pytest.fixture
def endpoint(make_endpoint, hook):
    return make_endpoint("erp", hook.url)
