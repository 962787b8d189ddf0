"""A browser cannot tell Print from Cancel, so a label in a print dialog is not printed until something shows it."""

from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from labels.models import Event, Label, TrackingStage
from labels.signals import stage_changed
from packages_app.handovers import scan_to_load
from packages_app.models import Handover, Package, Printout, PrintRun
from packages_app.packages import actions
from packages_app.packages.registration import register
from tests.packages_app.bench.test_scan_to_ship import titles
from tests.packages_app.samples import shipment_input
from tests.support.keyboard import press
from tests.support.print_dialog import answer, questions
from tests.support.product import wait_until


@pytest.fixture
def boxes(house, sender):
    return [register(shipment_input(f"SO-{number}")) for number in (1, 2, 3)]


@pytest.fixture
def colleague(django_user_model):
    client = Client()
    client.force_login(django_user_model.objects.create_user("bo"))
    return client


def print_one(client, box):
    client.post(f"/packages/{box.pk}/print/", headers={"X-Print-Frame": "1"})


def print_new(client, boxes):
    return client.post("/prints/", {"which": "new", "package": [box.pk for box in boxes]})


def printed():
    return list(Package.objects.exclude(printed_at=None).order_by("pk").values_list("reference", flat=True))


def test_it_stays_to_print_until_the_answer_is_yes(operator, boxes):
    print_one(operator, boxes[0])
    page = operator.get(boxes[0].get_absolute_url()).text
    assert all(text in page for text in ("Sent to the print dialog", "Did the label print?"))
    assert (printed(), Event.objects.filter(kind="printed").count()) == ([], 0)
    assert boxes[0].get_absolute_url() in operator.get("/packages/", {"status": "to_print"}).text

    [question] = questions(operator)
    print_one(operator, boxes[1])
    for _press in range(2):
        operator.post("/bench/printed/", question | {"printed": "yes"})

    assert (printed(), Event.objects.filter(kind="printed").count()) == (["SO-1"], 1)
    assert len(questions(operator)) == 1


def test_nobody_else_gets_the_labels_until_the_answer_is_no(operator, colleague, boxes):
    print_new(operator, boxes)
    print_new(colleague, boxes)
    assert (PrintRun.objects.filter(count__gt=0).count(), questions(colleague)) == (1, [])

    answer(operator, "no")
    print_new(colleague, boxes)

    assert (PrintRun.objects.latest("pk").count, questions(operator), printed()) == (3, [], [])


def test_no_puts_back_only_the_latest_print(operator, boxes):
    print_one(operator, boxes[2])
    print_one(operator, boxes[1])
    print_one(operator, boxes[0])
    assert "No, SO-1 is still to print" in operator.get("/scan/").text
    [question] = questions(operator)
    for _press in range(2):
        operator.post("/bench/printed/", question | {"printed": "no"})
    answer(operator)
    assert printed() == ["SO-2", "SO-3"]


def test_a_cancelled_reprint_asks_for_print_and_leaves_out_what_was_printed_since(operator, colleague, boxes):
    reprint = operator.post(print_new(operator, boxes).url.partition("#")[0], {"first": "2"}).url.partition("#")[0]
    answer(operator, "no")
    print_new(colleague, boxes[2:])
    assert "Nothing is printed until you press Print." in operator.get(reprint).text

    operator.post(reverse("bench:print-tap", args=[PrintRun.objects.earliest("pk").pk], query={"from": 2}))
    answer(operator)

    assert printed() == ["SO-1", "SO-2"]


def test_a_voided_label_that_may_be_on_its_box_is_to_be_taken_off(operator, boxes):
    print_one(operator, boxes[0])
    actions.cancel_or_void(boxes[0], "ana")
    assert "If it printed, take it off the box" in operator.get(boxes[0].get_absolute_url()).text


def test_a_loader_is_told_of_labels_that_nobody_has_answered_for(operator, colleague, boxes):
    print_new(operator, boxes)
    truck = Handover.objects.create(name="Truck")
    scan_to_load.scan(truck, boxes[0].label.tracking_number, "bo")
    pages = [truck.get_absolute_url(), reverse("handovers:close", args=[truck.pk])]
    assert all("2 more labels went to a print dialog" in colleague.get(url).text for url in pages)
    answer(operator)
    assert not any("went to a print dialog" in colleague.get(url).text for url in pages)


def test_a_question_that_is_left_goes_to_everyone(operator, colleague, boxes):
    print_new(operator, boxes)
    Printout.objects.update(at=timezone.now() - timedelta(minutes=16))
    assert "Did all 3 labels print?" in colleague.get("/scan/").text
    answer(colleague)
    assert printed() == ["SO-1", "SO-2", "SO-3"]


def test_a_reprint_after_a_jam_answers_for_the_labels_before_it(operator, boxes):
    operator.post(print_new(operator, boxes).url.partition("#")[0], {"first": "3"})
    assert (printed(), Printout.objects.unanswered().count()) == (["SO-1", "SO-2"], 1)


def test_the_scanner_answers_with_the_label_or_the_confirm_command(operator, boxes):
    assert titles(operator, "SO-1", "SO-2", "SO-3", "SO-1")[2:] == ["Printing 1 label", "May not have printed"]
    assert (titles(operator, boxes[1].label.tracking_number), printed()) == (["1 label marked as printed"], ["SO-2"])
    assert titles(operator, "CMDCONFIRM", "SO-1") == ["2 labels marked as printed", "Already printed"]


def test_a_label_on_a_truck_or_with_the_carrier_has_printed(operator, boxes):
    print_new(operator, boxes)
    truck = Handover.objects.create(name="Truck")
    assert scan_to_load.scan(truck, "SO-1", "bo").title == "May not have printed"
    assert scan_to_load.scan(truck, boxes[0].label.tracking_number, "bo").title == "Loaded"
    stage_changed.send(Label, label=boxes[1].label, stage=TrackingStage.IN_TRANSIT)
    stage_changed.send(Label, label=boxes[2].label, stage=TrackingStage.PRE_TRANSIT)
    assert printed() == ["SO-1", "SO-2"]


def test_a_kiosk_is_not_asked(operator, boxes):
    operator.post("/bench/", {"paper": "4x6", "kiosk": "on"})
    print_one(operator, boxes[0])
    assert (printed(), questions(operator)) == (["SO-1"], [])


def test_one_key_answers_without_leaving_the_page(transactional_db, boxes, screen, live_server):
    heading, url = screen.locator(".state h2"), live_server.url + boxes[0].get_absolute_url()
    screen.goto(url)
    screen.locator("#print").click()
    expect(heading).to_have_text("Sent to the print dialog")
    screen.get_by_role("button", name="No, still to print").click()
    expect(heading).to_have_text("Ready to print")

    screen.goto(url)
    screen.locator("#print").click()
    expect(screen.locator("#did-print")).to_be_visible()
    expect(heading).to_have_text("Sent to the print dialog")
    screen.locator("#next").press("y")
    expect(heading).to_have_text("Printed")
    expect(screen.locator("#did-print")).to_be_hidden()


def test_a_refresh_that_crosses_the_answer_does_not_ask_again(transactional_db, boxes, screen, live_server):
    screen.goto(live_server.url + boxes[0].get_absolute_url())
    screen.locator("#print").click()
    expect(screen.locator("#did-print")).to_be_visible()
    held = []
    screen.route("**/bench/printed/", lambda route: held.append(route) if len(held) < 2 else route.continue_())
    screen.evaluate("htmx.trigger('#print-questions', 'refresh')")
    screen.locator("#did-print").click()
    wait_until(lambda: screen.title() and len(held) == 2)  # Playwright runs handlers only while it is called.

    for route in held:
        route.continue_()
        screen.wait_for_timeout(200)
    expect(screen.locator("#did-print")).to_be_hidden()


def test_no_takes_the_scan_off_the_screen(transactional_db, boxes, screen, live_server):
    screen.goto(f"{live_server.url}/scan/")
    screen.locator("#code").fill("SO-1")
    press(screen, "Enter")
    expect(screen.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    screen.get_by_role("button", name="No, still to print").click()
    expect(screen.locator("#scan-result h2")).to_have_text("Scan an order or a box")
    expect(screen.locator("#latest")).to_be_hidden()
