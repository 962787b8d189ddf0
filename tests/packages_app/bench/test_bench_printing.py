import re

import pypdfium2
import pytest

from labels.models import Label, LabelFile, PrintJob
from labels.purchase import actions
from packages_app.bench import auto_print, jobs
from packages_app.models import Bench, Package, Printout
from packages_app.packages import registration
from tests.packages_app.batches.pages import ABROAD, abroad, buy, line, pages_of, paste, run_batch
from tests.packages_app.samples import at_once, shipment_input, typed


def orders(pages):
    return [re.search(r"SO-\d+", page)[0] + "s" * ("packing slip" in page.lower()) for page in pages]


def test_a_double_click_sends_one_label_and_the_page_says_sent(house, bench, operator, paper):
    url = registration.register(shipment_input()).get_absolute_url()
    at_once(3, lambda _: operator.post(f"{url}print/", {"token": "one"}))
    assert orders(paper()) == ["SO-1"]
    assert "sent to Zebra" in operator.get(url).text
    operator.post(f"{url}print/", {"token": "two"})
    assert len(paper()) == 2


def test_a_cancelled_job_leaves_its_label_unprinted(house, bench, operator, paper, raw_printer):
    raw_printer.off()
    url = registration.register(shipment_input()).get_absolute_url()
    operator.post(f"{url}print/")
    assert not paper()
    assert "Waiting for Zebra" in operator.get(url).text
    assert "Zebra needs a look" in operator.get("/packages/").text
    operator.post(f"/printers/jobs/{PrintJob.objects.get().pk}/", {"action": "cancel"})
    assert Package.objects.get().printed_at is None
    assert "Ready to print" in operator.get(url).text


@pytest.mark.parametrize(("damaged", "good"), [(["SO-2"], ["SO-1", "SO-3"]), (["SO-1", "SO-2", "SO-3"], [])])
def test_an_unreadable_label_stays_unprinted_and_the_rest_of_its_job_prints(
    house, bench, operator, paper, damaged, good
):
    batch = run_batch(operator, *map(line, range(1, 4)))
    for label in Label.objects.filter(reference__in=damaged):
        LabelFile.objects.create(label=label, content=b"%PDF-1.7 cut short")
    Label.objects.filter(reference__in=damaged).update(drawn=False)
    run = operator.post(f"/batches/{batch.pk}/print/")["Location"]
    assert orders(paper()) == orders(paper()) == good
    assert sorted(Package.objects.filter(printed_at=None).values_list("reference", flat=True)) == damaged
    assert re.search(rf"not sent.*{damaged[0]}.*damaged", operator.get(run).text, re.DOTALL)


def test_what_may_not_have_printed_is_sent_again_once_and_only_when_asked(house, bench, operator, paper, raw_printer):
    raw_printer.jams = 1
    url = registration.register(shipment_input()).get_absolute_url()
    operator.post(f"{url}print/")
    assert paper() == paper() == []
    assert "may not have printed" in operator.get(url).text
    again = f"/printers/jobs/{PrintJob.objects.get().pk}/"
    at_once(3, lambda _: operator.post(again, {"action": "again"}))
    assert orders(paper()) == ["SO-1"]
    assert "sent to Zebra" in operator.get(url).text


def test_a_run_has_its_slips_between_and_leaves_out_what_was_voided_since(house, bench, operator, paper):
    batch = run_batch(operator, *map(line, range(1, 4)))
    run = operator.post(f"/batches/{batch.pk}/print/", {"slips": ["0", "1"]})["Location"]
    actions.cancel(Label.objects.get(reference="SO-2"), "olga")
    assert orders(paper()) == ["SO-1", "SO-1s", "SO-3", "SO-3s"]
    assert "sent to Zebra" in operator.get(run).text
    operator.post(f"/batches/{batch.pk}/slips.pdf")
    assert orders(paper()[4:]) == ["SO-1s", "SO-3s"]


@pytest.mark.parametrize("first", [2, 3, 4])
def test_a_reprint_takes_the_place_of_what_still_waits(house, bench, operator, paper, monkeypatch, first):
    monkeypatch.setattr(jobs, "PER_JOB", 2)
    batch = run_batch(operator, *map(line, range(1, 6)))
    run = operator.post(f"/batches/{batch.pk}/print/")["Location"]
    for _ in range(2):
        operator.post(run, {"first": first, "token": "one"})
    assert orders(paper()) == [f"SO-{number}" for number in range(1, 6)]


def test_sheets_start_at_the_place_asked_for_and_the_next_print_goes_on_from_there(house, operator):
    operator.post("/bench/", {"bench": "", "paper": "a4"})
    batch = run_batch(operator, *map(line, range(1, 4)))
    page = operator.post(f"/batches/{batch.pk}/print/", {"start": "4"}, follow=True)
    pdf = operator.get(re.search(r'href="([^"]+)"[^>]*id="run-pdf"', page.text)[1].replace("&amp;", "&"))
    assert [sorted(set(re.findall(r"SO-\d", sheet))) for sheet in pages_of(pdf)] == [["SO-1"], ["SO-2", "SO-3"]]
    assert "<option selected>3</option>" in operator.get(batch.get_absolute_url()).text


@pytest.mark.parametrize("cookie", ["99", "nonsense", "9" * 30])
def test_a_bench_that_is_gone_means_the_dialog(house, operator, cookie):
    operator.cookies["bench"] = cookie
    url = registration.register(shipment_input()).get_absolute_url()
    assert pypdfium2.PdfDocument(operator.post(f"{url}print/", follow=True).content)[0].get_size() == (288, 432)


def test_registering_twice_at_once_prints_one_label(house, bench, operator, paper):
    Bench.objects.update(auto=Bench.Auto.LABEL_OR_TICKET)
    at_once(3, lambda _: operator.post("/register/", typed()))
    at_once(2, lambda _: auto_print.print_due())
    assert orders(paper()) == ["SO-1"]


@pytest.mark.parametrize(
    ("auto", "by_hand", "kinds"),
    [("ticket", False, ["ticket"]), ("label", True, ["ticket"]), ("label", False, ["label"])],
)
def test_a_late_label_prints_by_itself_unless_its_box_has_a_ticket(refused, bench, operator, rf, auto, by_hand, kinds):
    Bench.objects.update(auto=auto)
    request = rf.post("/", headers={"Cookie": f"bench={bench.pk}"})
    auto_print.after_register(request, [refused])
    if by_hand:
        operator.post(f"/packages/{refused.pk}/print/", {"what": "ticket"})
    assert operator.post(f"/packages/{refused.pk}/retry/", follow=True).context["package"].status == "ready"
    at_once(3, lambda _: auto_print.print_due())
    auto_print.after_register(request, [refused])
    assert list(Printout.objects.values_list("kind", flat=True)) == kinds
    assert PrintJob.objects.count() == 1


def test_a_bench_with_the_dialog_is_handed_its_label_once(house, operator):
    operator.post("/bench/", {"bench": Bench.objects.create(name="Kiosk", auto="ticket").pk})
    assert "auto-print" in operator.post("/register/", typed(), follow=True).text
    assert orders(pages_of(operator.post("/bench/print/"))) == ["SO-1"]
    assert operator.post("/bench/print/").status_code == 204
    assert "auto-print" not in operator.get("/register/").text


def test_forms_printed_from_the_packages_page_clear_its_batchs_warning(operator, post):
    preview = paste(operator, abroad(1), header=ABROAD, currency="usd")
    batch = buy(operator, preview).context["batch"]
    operator.post(f"/batches/{batch.pk}/print/")
    assert "are not printed yet" in operator.get(batch.get_absolute_url()).text
    assert pages_of(
        operator.post(f"/packages/{batch.packages.get(status='ready').pk}/print/", {"what": "forms"}, follow=True)
    )
    assert "are not printed yet" not in operator.get(batch.get_absolute_url()).text


def test_an_admin_cannot_ask_a_dialog_to_print_late_labels(admin_client, zebra):
    bench = {"name": "Dock", "dialog_paper": "4x6", "auto": "label"}
    assert "needs a printer" in admin_client.post("/admin/packages_app/bench/add/", bench).text
    assert (
        "Zebra" in admin_client.post("/admin/packages_app/bench/add/", bench | {"printer": zebra.pk}, follow=True).text
    )
    assert Bench.objects.get().printer == zebra


def test_the_api_gives_any_paper_and_zpl(house, operator, api):
    batch = run_batch(operator, *map(line, range(1, 4)))
    for url, count in (
        (f"/api/v1/packages/{batch.packages.first().pk}/label", 1),
        (f"/api/v1/batches/{batch.pk}/labels", 3),
    ):
        sheets = pypdfium2.PdfDocument(api.get(f"{url}.pdf?paper=letter&start=3").content)
        assert (len(sheets), sheets[0].get_size()) == (1 + (count > 2), (612, 792))
        assert api.get(f"{url}.zpl").content.count(b"^XA^PW812") == count
        assert api.get(f"{url}.zpl?dpi=300&slips=true").content.count(b"^XA^PW1200") == 2 * count
        for query in ("pdf?paper=a3", "pdf?start=5&paper=a4", "pdf?start=0", "zpl?dpi=600", "zpl?paper=a4"):
            reply = api.get(f"{url}.{query}")
            assert (reply.status_code, list(reply.json()["fields"])) == (422, [re.search(r"\?(\w+)", query)[1]])
    assert not Printout.objects.exists()
