import re

import pytest
from playwright.sync_api import expect

from labels import chunking
from labels.models import Event
from packages_app.bench import runs
from packages_app.bench.options import PrintOptions
from packages_app.models import Batch, Bench, PrintRun
from packages_app.models.package import PackageWarning
from packages_app.packages.actions import cancel_or_void
from tests.packages_app.batches.api_calls import upload
from tests.packages_app.batches.pages import HEADER, line, pages_of
from tests.packages_app.samples import at_once
from tests.support.print_dialog import answer_in_browser

pytestmark = pytest.mark.usefixtures("as_kiosk")


@pytest.fixture
def batch(house, api, monkeypatch):
    monkeypatch.setattr(chunking, "ROWS_PER_TRANSACTION", 2)
    upload(api, "batches", "\n".join([HEADER, *map(line, range(1, 6)), line(6, postcode="9")]), default_country="US")
    return Batch.objects.get()


def press(client, batch, which, token="one"):
    return client.post(f"/batches/{batch.pk}/print/", {"which": which, "token": token}, follow=True)


def paper(client, reply):
    """Each label's number, as its foot gives it, and its order."""
    url = f"/prints/{reply.context['run'].pk}/labels.pdf"
    pages = [page for start, _end in reply.context["parts"] for page in pages_of(client.get(url, {"from": start}))]
    return [(int(re.search(r"Label (\d+), print", page)[1]), re.search(r"SO-\d", page)[0]) for page in pages]


def recorded():
    return [Event.objects.filter(kind=kind).count() for kind in ("printed", "reprinted")]


def test_a_selection_then_the_rest_then_everything_again(operator, batch):
    ids = list(batch.packages.filter(reference__in=["SO-4", "SO-2", "SO-6"]).values_list("pk", flat=True))
    selection = operator.post("/prints/", {"package": [*reversed(ids), "x"]}, follow=True)
    assert paper(operator, selection) == [(1, "SO-2"), (2, "SO-4")]
    assert "1 package has no label" in selection.text
    assert paper(operator, press(operator, batch, "new")) == [(1, "SO-1"), (2, "SO-3"), (3, "SO-5")]
    assert "No label is waiting" in press(operator, batch, "new", token="two").text
    assert recorded() == [5, 0]
    assert len(paper(operator, press(operator, batch, "all"))) == 5
    assert recorded() == [5, 5]


@pytest.mark.parametrize("which", ["new", "all"])
def test_a_double_click_is_one_print(operator, batch, which):
    assert paper(operator, press(operator, batch, which)) == paper(operator, press(operator, batch, which))
    assert (PrintRun.objects.count(), recorded()) == (1, [5, 0])


def test_two_operators_never_both_get_a_label_that_was_not_yet_printed(batch, transactional_db):
    at_once(3, lambda _: runs.start_run(batch.packages.all(), PrintOptions(Bench(), ""), only_new=True))
    assert (sum(run.count for run in PrintRun.objects.all()), recorded()) == (5, [5, 0])


@pytest.mark.parametrize("found_by", ["3", "SO-3"])
def test_a_reprint_keeps_the_numbers_and_leaves_out_what_was_voided(operator, batch, found_by):
    run = press(operator, batch, "new").context["run"]
    cancel_or_void(batch.packages.get(reference="SO-4"), "olga")
    again = operator.post(run.get_absolute_url(), {"first": found_by}, follow=True)
    assert paper(operator, again) == [(3, "SO-3"), (5, "SO-5")]
    assert recorded() == [5, 2]


def test_a_number_past_the_end_reprints_nothing(operator, batch):
    run = press(operator, batch, "new").context["run"]
    assert "run from 1 to 5" in operator.post(run.get_absolute_url(), {"first": "6"}).text
    assert recorded() == [5, 0]


def test_a_print_too_large_for_one_pdf_comes_in_parts_that_miss_nothing(operator, batch, monkeypatch):
    monkeypatch.setattr(runs, "MAX_PAGES", 2)
    reply = press(operator, batch, "new")
    assert reply.context["parts"] == [(1, 2), (3, 4), (5, 5)]
    assert paper(operator, reply) == [(number, f"SO-{number}") for number in range(1, 6)]


def test_a_reference_that_is_also_a_labels_number_is_asked_about(operator, batch):
    batch.packages.filter(reference="SO-2").update(reference="#004", search_reference="004", search_number="4")
    batch.packages.filter(reference="SO-4").update(reference="Web", search_reference="web", search_number="")
    url = press(operator, batch, "new").context["run"].get_absolute_url()
    asked = operator.post(url, {"first": "4"})
    assert re.findall(r"From label (\d), order (\S+)", asked.text) == [("4", "Web"), ("2", "#004")]
    assert recorded() == [5, 0]
    for typed, first in (({"first": "4", "chosen": "2"}, 2), ({"first": "so 3"}, 3), ({"first": "WE"}, 4)):
        assert operator.post(url, typed, follow=True).context["first"] == first


def test_a_stopped_package_is_not_counted_as_one_to_print(operator, batch):
    batch.packages.filter(reference="SO-2").update(warning=PackageWarning.values[-1])
    assert "Print what is ready (4)" in operator.get(batch.get_absolute_url()).text
    assert "4 to print" in operator.get("/batches/").text
    assert len(paper(operator, press(operator, batch, "new"))) == 4
    assert re.findall(r"Print (?:all|what|those).*\(\d\)", operator.get(batch.get_absolute_url()).text) == [
        "Print all (4)"
    ]


def test_a_tablet_records_a_print_at_the_tap_without_what_was_printed_meanwhile(operator, batch):
    operator.cookies["needs_tap"] = "1"
    for _ in range(2):
        waiting = press(operator, batch, "new")
    run = waiting.context["run"]
    assert (run.count, recorded(), "If no print dialog opens" in waiting.text) == (5, [0, 0], False)
    operator.post(f"/packages/{batch.packages.get(reference='SO-2').pk}/print/")
    for _ in range(2):
        opened = operator.post(f"/prints/{run.pk}/tap/", {"token": "tap"}, follow=True)
    assert [re.search(r"SO-\d", page)[0] for page in pages_of(opened)] == ["SO-1", "SO-3", "SO-4", "SO-5"]
    assert recorded() == [5, 0]

    assert "until you press Print" in operator.post(run.get_absolute_url(), {"first": "4"}, follow=True).text
    assert recorded() == [5, 0]
    assert len(pages_of(operator.post(f"/prints/{run.pk}/tap/?from=4", follow=True))) == 2
    assert recorded() == [5, 2]


def test_a_tablets_browser_asks_for_the_tap(batch, screen, live_server):
    screen.add_init_script("Object.defineProperty(navigator, 'pdfViewerEnabled', {value: false})")
    screen.goto(live_server.url + batch.get_absolute_url())
    screen.click("#print")
    expect(screen.locator("#tap-to-print")).to_be_visible()
    expect(screen.locator("#run-pdf")).to_be_hidden()
    assert recorded() == [0, 0]
    with screen.context.expect_event("response", lambda reply: reply.headers.get("content-type") == "application/pdf"):
        screen.click("#tap-to-print")
    screen.wait_for_url(lambda url: "tap=" not in url)
    answer_in_browser(screen)
    assert recorded() == [5, 0]
