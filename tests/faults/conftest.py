"""One site serves all these tests: two web processes, two workers, beat, PostgreSQL and Redis."""

import contextlib
from pathlib import Path

import pytest

from tests.faults.stack import TERMS, running_stack
from tests.support.gated_carrier import GatedCarrier
from tests.support.product import table_for

GUARDED = {
    "narrow": {"max_concurrency": 3},
    "metered": {"rate_per_second": 20},
    "wide": {"max_concurrency": 64},
    "unhealthy": {"failures_to_open": 2},
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep them on one of pytest's processes, or each would start a site of its own."""
    for item in items:
        if "site" in item.fixturenames and item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("site"))


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("stack")) as stack, contextlib.ExitStack() as closing:
        tables = []
        for name in [*TERMS, *GUARDED]:
            terms = TERMS.get(name, TERMS["keyed"])
            carrier = GatedCarrier(delivers="url" if name in TERMS else "number", **terms)
            stack.carriers[name] = closing.enter_context(carrier)
            tables.append(table_for(carrier, name=name, **terms, **GUARDED.get(name, {})))
        stack.product.configure(*tables)
        *others, stack.beat = stack.start_together("web", "web", "worker", "worker", "beat")
        stack.webs, stack.workers = others[:2], others[2:]
        yield stack


@pytest.fixture
def stack(site):
    yield site
    for carrier in site.carriers.values():
        carrier.release()
    assert [process.poll() for process in (*site.webs, *site.workers, site.beat)] == [None] * 5
