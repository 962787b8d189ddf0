import pytest
from playwright.sync_api import expect

from packages_app.models import Package
from packages_app.packages.registration import register
from packages_app.packages.shipment_input import ShipmentInput
from tests.packages_app.samples import details
from tests.support.keyboard import press, type_text
from tests.support.print_dialog import answer_in_browser

COUNT_KEYS = "addEventListener('keydown', () => { sessionStorage.keys = Number(sessionStorage.keys ?? 0) + 1; }, true)"


@pytest.fixture
def form(house, operator, live_server, page):
    register(ShipmentInput.from_json(details("OLD") | {"length_mm": 305, "width_mm": 203, "height_mm": 102}))
    page.context.add_cookies(
        [{"name": "sessionid", "value": operator.cookies["sessionid"].value, "url": live_server.url}]
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.add_init_script(COUNT_KEYS)
    page.goto(f"{live_server.url}/register/")
    expect(page.locator("#id_name")).to_be_focused()
    return page


def choose_ada(page):
    type_text(page, "ada")
    expect(page.get_by_role("option", name="Ada Quill")).to_be_visible()
    press(page, "ArrowDown")
    expect(page.get_by_role("option", name="Ada Quill", selected=True)).to_be_visible()
    press(page, "Enter")
    expect(page.locator("#id_weight")).to_be_focused()


def test_a_repeat_customers_label_is_printed_in_seven_keystrokes(form):
    choose_ada(form)
    press(form, "Enter")
    expect(form.locator("#print")).to_be_focused()
    press(form, "Enter")

    expect(form.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    assert form.evaluate("sessionStorage.keys") == "7"
    answer_in_browser(form)
    old, new = Package.objects.order_by("pk")
    assert (new.recipient, new.weight_g, new.length_mm, new.height_mm) == (old.recipient, 1500, 305, 102)
    assert new.printed_at


def test_a_suggestion_is_forgotten_from_the_keyboard(form):
    type_text(form, "ada")
    press(form, "ArrowDown")
    expect(form.get_by_role("option", name="Ada Quill", selected=True)).to_be_visible()
    press(form, "Shift+Delete")

    expect(form.locator("#forgotten")).to_be_visible()
    assert "Ada" not in form.request.get(form.url.replace("register/", "address-book/?name=ada")).text()


def test_paste_weigh_register_and_next_and_print_the_last_without_leaving_the_form(form):
    text = "Ana Souza\nAv. Paulista, 1578\nBela Vista\nSão Paulo - SP\n01310-200\nCPF 529.982.247-25"
    form.evaluate("text => navigator.clipboard.writeText(text)", text)
    press(form, "Control+V")
    expect(form.locator("#id_weight")).to_be_focused()
    expect(form.locator("#id_district")).to_have_value("Bela Vista")
    type_text(form, "2")
    press(form, "Shift+Enter")

    expect(form.locator("#last")).to_contain_text("Ana Souza")
    press(form, "Alt+P")
    expect(form.locator("#did-print")).to_be_visible()
    press(form, "Alt+Y")
    expect(form.locator("#last .badge")).to_have_text("Printed")
    expect(form.locator("#id_name")).to_be_focused()
    new = Package.objects.last()
    assert (new.weight_g, new.recipient.country, new.recipient.tax_id) == (907, "BR", "529.982.247-25")


def test_three_boxes_are_registered_and_printed_together(form):
    choose_ada(form)
    for weight in ("2", "3"):
        press(form, "Alt+B")
        type_text(form, weight)
    press(form, "Enter")
    expect(form.locator("#print-boxes")).to_be_focused()
    press(form, "Enter")

    expect(form.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    answer_in_browser(form)
    printed = Package.objects.exclude(printed_at=None).order_by("piece")
    assert list(printed.values_list("piece", "weight_g")) == [(1, 1500), (2, 907), (3, 1361)]


def test_a_return_label_takes_two_keys_from_its_package(form, live_server):
    form.goto(live_server.url + Package.objects.get().get_absolute_url())
    press(form, "r")
    expect(form.locator("#id_weight")).to_be_focused()
    press(form, "Enter")

    expect(form.get_by_text("This is a return label.")).to_be_visible()
    assert Package.objects.filter(is_return=True, status="ready").count() == 1


def test_the_last_packages_ticket_is_printed_from_the_next_form(form, make_provider, sandbox):
    sick = make_provider("sick", sandbox)
    sandbox.stop()
    form.reload()
    form.select_option("#id_provider", str(sick.pk))
    form.focus("#id_name")
    choose_ada(form)
    press(form, "Shift+Enter")
    expect(form.locator("#last .badge")).to_have_text("Pending")
    type_text(form, "Bo")
    press(form, "Alt+P")

    expect(form.locator("#print-frame")).to_have_attribute("data-printed", "yes")
    expect(form.locator("#last-ticket")).to_be_hidden()
    expect(form.locator("#id_name")).to_have_value("Bo")


def test_boxes_that_were_printed_since_their_page_was_drawn_are_not_printed_again(form, operator, live_server):
    first = register(ShipmentInput.from_json(details("TWO") | {"more_boxes": [{"weight_g": 900}]}))
    form.goto(f"{live_server.url}{first.get_absolute_url()}#print-boxes")
    operator.post("/scan/", {"code": "TWO"}, headers={"X-Print-Frame": "1"})
    assert first.printouts.count() == 1
    form.locator("#print-boxes").press("Enter")

    expect(form.get_by_text("No label is waiting to be printed")).to_be_visible()
    assert first.printouts.count() == 1
