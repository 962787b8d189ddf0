import pypdfium2
import pytest
from django.db import IntegrityError
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect
from pytest_django.asserts import assertInHTML

from labels import chunking
from labels.models import Label
from packages_app.handovers import loading, scan_to_load
from packages_app.models import Handover, LoadedBox, Package
from packages_app.packages import filters, registration
from packages_app.packages.actions import cancel_or_void
from tests.packages_app.batches.pages import line, run_batch
from tests.packages_app.samples import at_once, shipment_input
from tests.support.keyboard import press, scan_keys, type_text
from tests.support.print_dialog import answer


@pytest.fixture
def printed(operator, house):
    def make(reference, **options):
        package = registration.register(shipment_input(reference), provider=house, **options)
        operator.post(f"/packages/{package.pk}/print/")
        answer(operator)
        return package

    return make


@pytest.fixture
def truck(transactional_db):
    return Handover.objects.create(name="Noon truck")


def scan(client, handover, code):
    result = client.post(handover.get_absolute_url(), {"code": code}).context["result"]
    return result.title, result.sound


def list_text(client, handover):
    pdf = pypdfium2.PdfDocument(client.get(f"/handovers/{handover.pk}/list.pdf").content)
    return pdf[0].get_textpage().get_text_range()


def test_the_page_counts_the_boxes_and_names_the_missing(operator, printed, truck):
    for reference in ("A-1", "A-2", "A-3", "BACK"):
        printed(reference)
    Package.objects.filter(reference="BACK").update(is_return=True)
    registration.register(shipment_input("UNPRINTED"))

    assert scan(operator, truck, "A-1") == scan(operator, truck, "A-3") == ("Loaded", "good")

    page = operator.get(truck.get_absolute_url())
    assert "2 of 3" in page.text
    assert [package.reference for package in page.context["page"]] == ["A-2"]
    assert operator.get(truck.get_absolute_url(), {"seen": page.context["version"]}).status_code == 204


def test_each_bad_scan_is_refused_with_its_reason(operator, printed, truck, make_provider, sandbox):
    cancel_or_void(printed("VOID"), "olga")
    registration.register(shipment_input("UNPRINTED"))
    registration.register(shipment_input("WAITS"), provider=make_provider("paused", sandbox, paused=True), wait=0)
    Package.objects.filter(pk=printed("BACK").pk).update(is_return=True)
    printed("TWO"), printed("TWO", allow_duplicate=True)
    other, gone = Handover.objects.create(name="Other"), Handover.objects.create(name="Gone")
    for handover, reference in ((truck, "HERE"), (other, "THERE"), (gone, "GONE")):
        loading.load(handover, [printed(reference).pk], "olga")
    loading.close(gone, "olga")

    for code, result in {
        "VOID": ("Voided", "bad"),
        "WAITS": ("Not ready", "bad"),
        "UNPRINTED": ("Not printed", "bad"),
        "BACK": ("Return label", "bad"),
        "TWO": ("Which box?", "wait"),
        "HERE": ("Already scanned", "wait"),
        "THERE": ("On another handover", "bad"),
        "GONE": ("Already shipped", "bad"),
        "<b>\0" + "9" * 5000: ("Unknown code", "bad"),
    }.items():
        assert scan(operator, truck, code) == result
    assert truck.boxes.count() == 1


def test_a_label_that_another_program_printed_is_loaded_by_its_own_barcode(operator, house, truck):
    package = registration.register(shipment_input())
    assert scan(operator, truck, package.label.tracking_number) == ("Loaded", "good")
    assert not filters.filter_packages("to_print").exists()


def test_a_carriers_truck_expects_and_takes_only_its_boxes(operator, printed):
    ours, _ = printed("OURS"), printed("OTHERS")
    Label.objects.filter(package=ours).update(carrier="UPS")
    for _ in range(2):
        operator.post("/handovers/", {"name": "", "carrier": "UPS", "token": "one"})
    truck = Handover.objects.get()

    assert truck.name.startswith("UPS ")
    assert scan(operator, truck, "OTHERS") == ("Wrong carrier", "bad")
    assert loading.take_all(truck, timezone.now(), "olga") == 1
    assert truck.boxes.get().package == ours


def test_a_box_scanned_onto_several_trucks_at_once_is_on_one(printed, transactional_db):
    package, trucks = printed("A-1"), [Handover.objects.create(name=str(number)) for number in range(4)]
    titles = at_once(4, lambda number: scan_to_load.scan(trucks[number], "A-1", "olga").title)
    assert sorted(titles) == ["Loaded"] + ["On another handover"] * 3
    with pytest.raises(IntegrityError):
        LoadedBox.objects.create(handover=Handover.objects.create(name="Fifth"), package=package)


def test_take_all_leaves_what_was_printed_since_and_discard_puts_all_back(operator, printed, truck, monkeypatch):
    monkeypatch.setattr(chunking, "ROWS_PER_TRANSACTION", 2)
    for number in range(5):
        printed(f"A-{number}")
    drawn_at = operator.get(truck.get_absolute_url()).context["now"]
    printed("LATER")

    assert "5 of 6" in operator.post(f"/handovers/{truck.pk}/take-all/", {"printed_by": drawn_at}, follow=True).text

    operator.post(f"/handovers/{truck.pk}/discard/")
    assert (filters.ready_to_load().count(), Handover.objects.count()) == (6, 0)


def test_closing_ships_the_boxes_and_freezes_the_list(operator, api, printed, truck):
    package, late = printed("A-1"), printed("A-2")
    assert "Nothing is on this handover" in operator.post(f"/handovers/{truck.pk}/close/", follow=True).text
    scan(operator, truck, "A-1")
    assert api.get(f"/api/v1/packages/{package.pk}").json()["shipped_at"] is None
    assert operator.get(f"/handovers/{truck.pk}/list.pdf").status_code == 302

    for _ in range(2):
        assert operator.post(f"/handovers/{truck.pk}/close/").url.endswith("#print")

    assert api.get(f"/api/v1/packages/{package.pk}").json()["shipped_at"]
    history = operator.get(package.get_absolute_url()).context["history"]
    assert [entry.title for entry in history.entries[:2]] == ["Shipped", "Loaded"]
    assert "has been shipped" in operator.get(f"/packages/{package.pk}/cancel/").text
    assert scan(operator, truck, "A-2") == ("Closed", "bad")
    operator.post(truck.get_absolute_url(), {"package": package.pk})
    operator.post(f"/handovers/{truck.pk}/discard/")
    text = list_text(operator, truck)
    assert package.label.tracking_number in text
    assert late.label.tracking_number not in text


def test_a_label_voided_after_its_scan_blocks_closing_or_is_marked_on_the_list(operator, printed, truck):
    before, after = printed("BEFORE"), printed("AFTER")
    loading.take_all(truck, timezone.now(), "olga")
    cancel_or_void(before, "olga")
    assert "Take it off first" in operator.post(f"/handovers/{truck.pk}/close/", follow=True).text

    operator.post(truck.get_absolute_url(), {"package": before.pk})
    operator.post(f"/handovers/{truck.pk}/close/")
    cancel_or_void(after, "olga")

    assert "voided after they were loaded" in operator.get(truck.get_absolute_url()).text
    assert f"VOIDED {after.label.tracking_number}" in list_text(operator, truck)
    assert "BEFORE" not in list_text(operator, truck)


def test_from_today_to_the_signed_list_by_keyboard(operator, printed, page, live_server):
    numbers = [printed(f"A-{number}").label.tracking_number for number in range(3)]
    session = {"name": "sessionid", "value": operator.cookies["sessionid"].value, "url": live_server.url}
    page.context.add_cookies([session])
    page.goto(live_server.url)
    result, count = page.locator("#scan-result h2"), page.locator(".load h2")

    press(page, "h")
    expect(page.locator("#id_name")).to_be_focused()
    type_text(page, "Noon truck")
    press(page, "Enter")
    expect(page.locator("#code")).to_be_focused()
    scan_keys(page, f"{numbers[0]}\n{numbers[1]}\n{numbers[1]}\n")
    expect(result).to_have_text("Already scanned")
    scan_keys(page, f"{numbers[2]}\n")
    expect(count).to_have_text("3 of 3")
    press(page, "Tab", "Enter")
    expect(count).to_have_text("2 of 3")
    expect(page.locator("#boxes")).to_contain_text("A-2")

    press(page, "Tab", "Enter")
    expect(page.get_by_role("link", name="Keep loading")).to_be_focused()
    press(page, "Shift+Tab")
    scan_keys(page, f"{numbers[2]}\n\n")
    expect(page.locator("#scan-ignored")).to_be_visible()
    page.wait_for_timeout(400)
    assert Handover.objects.get().closed_at is None
    press(page, "Enter")
    expect(page.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    press(page, "d")
    expect(page.locator("#shipped-today strong")).to_have_text("2")

    registration.register(shipment_input("NEW"))
    expect(page.locator("#to-print strong")).to_have_text("1")
    press(page, "/")
    expect(page.locator("#search")).to_be_focused()
    scan_keys(page, "a-0\n")
    expect(page.locator("tbody .badge")).to_have_text("Shipped")


def test_a_loaded_box_that_another_program_printed_is_not_to_print(operator, house, truck):
    batch = run_batch(operator, line(1), line(2))
    box = batch.packages.get(reference="SO-1")
    scan(operator, truck, box.label.tracking_number)

    assertInHTML("<h2>Loaded</h2>", operator.get(box.get_absolute_url()).text)
    assert "1 to print" in operator.get("/batches/").text
    assert operator.get(batch.get_absolute_url()).context["progress"].unprinted == 1
    assert operator.post("/scan/", {"code": "SO-1"}).context["result"].title == "Already loaded"
    operator.post(f"/batches/{batch.pk}/print/", {"which": "new"})
    answer(operator)
    assert [each.reference for each in Package.objects.exclude(printed_at=None)] == ["SO-2"]

    loading.close(truck, "olga")
    assertInHTML("<h2>Shipped</h2>", operator.get(box.get_absolute_url()).text)


def test_every_page_of_a_discarded_handover_says_so(operator, truck):
    url = truck.get_absolute_url()
    posts = [url, *(reverse(f"handovers:{name}", args=[truck.pk]) for name in ("take-all", "close"))]
    loading.discard(truck)
    for reply in (operator.get(url), *(operator.post(each, {"code": "SO-1"}) for each in posts)):
        assert "This handover was discarded." in reply.text
    assert operator.get(url, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    with pytest.raises(loading.HandoverRefused, match="discarded"):
        loading.load(truck, [], "olga")
