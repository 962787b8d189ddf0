import pytest

from labels.models import Printer
from packages_app.models import Bench


@pytest.fixture
def as_kiosk(operator):
    """The operator's browser prints with no dialog, so its labels count as printed at once."""
    operator.cookies["kiosk"] = "1"


@pytest.fixture
def zebra(raw_printer, transactional_db):
    """Jobs are sent on other threads."""
    return Printer.objects.create(name="Zebra", address="127.0.0.1", port=raw_printer.port, language="pdf")


@pytest.fixture
def bench(zebra, operator):
    bench = Bench.objects.create(name="Bench 1", printer=zebra)
    operator.post("/bench/", {"bench": bench.pk})
    return bench


@pytest.fixture
def paper(raw_printer):
    """Runs the queues, and returns the text of each page that the printer has had."""
    import pypdfium2

    from labels.printing import spool

    def pages():
        spool.send_due()
        documents = map(pypdfium2.PdfDocument, raw_printer.printed)
        return [page.get_textpage().get_text_bounded() for document in documents for page in document]

    return pages


@pytest.fixture
def screen(page, live_server, operator):
    page.context.add_cookies(
        [{"name": "sessionid", "value": operator.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(f"{live_server.url}/bench/")
    return page
