from decimal import Decimal

import pytest
from playwright.sync_api import expect

from labels.models import Event, Label
from labels.money import Money
from labels.purchase import actions
from packages_app.models import Package
from packages_app.packages.registration import register, start_and_wait
from tests.packages_app.postage import TORONTO
from tests.packages_app.samples import RECIPIENT, shipment_input
from tests.support.keyboard import press, scan_keys
from tests.support.panels import wait_for_panels
from tests.support.print_dialog import wait_for_print_buttons
from tests.support.product import wait_until


@pytest.fixture
def bench(page, live_server, operator):
    page.context.add_cookies(
        [{"name": "sessionid", "value": operator.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.goto(f"{live_server.url}/register/")
    return page


def test_register_print_and_next_by_keyboard(house, bench):
    expect(bench.locator("#id_name")).to_be_focused()
    bench.select_option("#id_country", "BR")
    expect(bench.locator("#id_district")).to_be_visible()
    bench.select_option("#id_country", "US")
    expect(bench.locator("#id_district")).to_be_hidden()
    for field in RECIPIENT.keys() - {"country"}:
        bench.fill(f"#id_{field}", RECIPIENT[field])
    bench.fill("#id_weight", "2 lb 3 oz")
    press(bench, "Enter")
    expect(bench.locator("#print")).to_be_focused()

    scan_keys(bench, "\n\n")  # A double press.
    expect(bench.locator(".state h2")).to_have_text("Sent to the print dialog")
    expect(bench.locator("#did-print")).to_be_visible()
    press(bench, "y")
    expect(bench.locator(".state h2")).to_have_text("Printed")
    expect(bench.locator("#next")).to_be_focused()
    assert Event.objects.filter(kind__endswith="printed").count() == 1

    press(bench, "n")
    expect(bench.locator("#id_name")).to_be_focused()


def test_print_gets_the_focus_only_once_the_pages_scripts_are_listening(house, bench, live_server):
    held = []
    bench.route("**/printing/buttons.js", lambda route: held.append(route))
    bench.goto(live_server.url + register(shipment_input()).get_absolute_url(), wait_until="commit")
    wait_until(lambda: bench.evaluate("document.readyState") == "interactive" and held)
    bench.wait_for_timeout(300)  # Time for several frames.
    assert bench.evaluate("document.activeElement.tagName") == "BODY"

    held[0].continue_()
    press(bench, "Enter")
    expect(bench.locator("#print-frame")).to_have_attribute("data-printed", "yes")


def test_a_pending_page_turns_ready_by_itself_and_leaves_the_focus_alone(provider, sandbox, bench, live_server):
    sandbox.stop()
    package = register(shipment_input())
    bench.goto(live_server.url + package.get_absolute_url())
    bench.focus("#next")

    sandbox.start()
    actions.retry_now(package.label, "test")
    start_and_wait(Package.objects.get())

    expect(bench.locator("img.paper")).to_be_visible()
    expect(bench.locator("#next")).to_be_focused()
    expect(bench.locator("#live")).to_have_attribute("hx-trigger", "refresh")


def type_package(page, **changes):
    address = RECIPIENT | changes
    page.select_option("#id_country", address.pop("country"))
    for field, text in address.items():
        page.fill(f"#id_{field}", text)
    page.fill("#id_weight", "1.5 kg")
    wait_for_panels(page)


def test_prices_arrive_without_taking_the_focus_and_one_is_chosen_by_keyboard(house, post, bench):
    type_package(bench)
    expect(bench.locator(".rate")).to_have_count(5)
    expect(bench.locator("#id_weight")).to_be_focused()
    expect(bench.locator("#customs")).to_be_hidden()

    bench.focus("#and-next")
    press(bench, "Tab", "ArrowDown", "ArrowDown", "ArrowDown")
    bench.click("#accept")
    expect(bench.locator("#id_street1")).to_have_value("90 Church Street")
    wait_for_panels(bench)
    expect(bench.locator(".rate:has(:checked)")).to_contain_text("USPS Priority")
    expect(bench.locator("#offline")).to_be_hidden()
    press(bench, "Enter")

    expect(bench.locator("#print")).to_be_focused()
    label = Label.objects.get()
    assert (label.provider, label.shipment.service) == (post, "USPS Priority")
    assert label.shipment.quoted == Money(Decimal("9.50"), "USD")


def test_an_international_package_gets_its_lines_and_its_forms_come_before_the_next(post, bench):
    type_package(bench, **TORONTO)
    for place, description in enumerate(("Mug", "Pen")):
        bench.fill(f"#id_line-{place}-description", description)
        bench.fill(f"#id_line-{place}-unit_value", "4,10")
        bench.fill(f"#id_line-{place}-unit_weight_g", "200 g")
        bench.fill(f"#id_line-{place}-hs_code", "691200")
        wait_for_panels(bench)
        bench.click("#add-line")
    press(bench, "Enter")
    expect(bench.locator("#print")).to_be_focused()
    assert [line.description for line in Label.objects.get().shipment.customs.lines] == ["Mug", "Pen"]

    press(bench, "Enter")
    expect(bench.locator(".state h2")).to_have_text("Sent to the print dialog")
    expect(bench.locator("#forms")).to_be_focused()
    wait_for_print_buttons(bench)
    press(bench, "Enter")
    expect(bench.locator("#next")).to_be_focused()
